"""The steps that make and annotate corpora."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator

from copylab_schemas.fields import (
    Encoding,
    Languages,
    Mark,
    Name,
    Names,
    Replace,
    Seed,
    Workers,
)
from copylab_schemas.params.base import (
    Corpus,
    File,
    FileEncoding,
    NewName,
    Params,
    Tokenized,
    UndoBpe,
    Unescape,
    doc,
    listed,
    model,
)

Format = Literal["text", "tsv", "csv", "tmx", "xml", "sgml", "jsonl", "parquet"]


@model
class ImportCorpus(Params):
    """Import aligned text, monolingual text, or TSV, CSV, TMX, WMT, JSON Lines or Parquet files.

    Files may be compressed or pipes. Give --target several times for several references.
    """

    step = "corpus import"
    spreads = True
    makes = "corpus"
    name: NewName
    file: Annotated[File, doc("A file of pairs, or text in one language.")] = None
    _: KW_ONLY
    langs: Annotated[Languages, doc("Languages, as en-de, or de for monolingual text.")]
    source: Annotated[File, doc("Source text, one segment a line.")] = None
    target: Annotated[
        Sequence[Path],
        BeforeValidator(listed),
        doc("Target text or a reference, aligned with the source."),
        Mark.INCIDENTAL,
    ] = ()
    documents: Annotated[File, doc("The document id of each line, aligned with the source.")] = None
    format: Annotated[Format | None, doc("The format of FILE; by default, by its ending.")] = None
    columns: Annotated[
        str | None,
        doc("The source and each target, as 2,3, or by heading, key or TMX language as en,de."),
    ] = None
    header: Annotated[
        bool | None, doc("Whether TSV or CSV has a header; by default, if it names the sides.")
    ] = None
    delimiter: Annotated[
        Literal["comma", "semicolon", "tab"] | None,
        doc("Of a CSV file; by default, the one that fits."),
    ] = None
    translator: Annotated[
        Sequence[str],
        BeforeValidator(listed),
        doc("Of a WMT file's references, take this translator's; by default, all."),
    ] = ()
    tokenized: Tokenized = False
    undo_bpe: UndoBpe = False
    unescape: Unescape = False
    encoding: FileEncoding = "utf-8"
    target_encoding: Annotated[
        Encoding | None, doc("Encoding of the target files, if it differs.")
    ] = None
    origin: Annotated[Name | None, doc("Origin to record; by default NAME."), Mark.INCIDENTAL] = (
        None
    )
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.file is None) == (self.source is None) or (self.file and self.target):
            raise ValueError("give either one FILE, or --source with any --target files")
        if self.target and "-" not in self.langs:
            raise ValueError("--target needs two languages, as in --langs en-de")
        if (
            self.columns or self.header is not None or self.format or self.delimiter
        ) and self.source:
            raise ValueError("--format, --columns, --header and --delimiter are for one FILE")
        if self.documents and self.file:
            raise ValueError("--documents goes with --source")


@model
class DownloadCorpus(Params):
    """Download and import a test set of sacrebleu's, or a corpus of mtdata's.

    `sacrebleu --list` and `mtdata list -l en-de` give the names. mtdata is the extra `download`.
    """

    step = "corpus download"
    spreads = True
    makes = "corpus"
    dataset: Annotated[str, doc("As wmt18, or as Statmt-news_commentary-14-deu-eng.")]
    _: KW_ONLY
    langs: Annotated[Languages, doc("Languages, as en-de.")]
    name: Annotated[Name | None, doc("Name of the corpus; by default DATASET.LANGS.")] = None
    workers: Workers = None
    replace: Replace = False


@model
class GenerateCorpus(Params):
    """Make a synthetic English–German corpus, to try things on.

    Names and numbers are copied, and words such as June only after a title.
    """

    step = "corpus generate"
    makes = "corpus"
    name: NewName
    _: KW_ONLY
    pairs: Annotated[int, doc("How many.", ge=1, le=10_000_000)]
    domain: Annotated[
        Literal["news", "mixed"], doc("News alone, or with trade and everyday life in equal parts.")
    ] = "news"
    part: Annotated[
        Literal["train", "dev", "test"], doc("No sentence is in two parts, whatever the seeds.")
    ] = "train"
    seed: Seed = 1
    replace: Replace = False


@model
class MergeCorpora(Params):
    """Join corpora one after another. Each pair keeps its origin."""

    step = "corpus merge"
    makes = "corpus"
    name: NewName
    corpora: Annotated[
        Sequence[str], doc("Corpora or selections, in order.", min_length=1), Names.CORPUS
    ]
    _: KW_ONLY
    language: Annotated[
        Languages | None, doc("Take only each one's side in this language, as monolingual text.")
    ] = None
    replace: Replace = False


@model
class ReverseCorpus(Params):
    """Swap the source and the target of a corpus."""

    step = "corpus reverse"
    makes = "corpus"
    name: NewName
    corpus: Corpus
    _: KW_ONLY
    replace: Replace = False


@model
class CleanCorpus(Params):
    """Drop pairs that are empty, too short or long, unbalanced, untranslated or repeated."""

    step = "corpus clean"
    makes = "corpus"
    name: NewName
    corpus: Corpus
    _: KW_ONLY
    min_length: Annotated[int, doc("Fewest tokens on a side.", ge=1)] = 1
    max_length: Annotated[int, doc("Most tokens on a side.", ge=1)] = 126
    max_ratio: Annotated[float, doc("Largest ratio of the two sides' tokens.", ge=1)] = 3.0
    keep_untranslated: Annotated[bool, doc("Keep pairs whose sides are the same words.")] = False
    keep_duplicates: Annotated[bool, doc("Keep repeats of an earlier pair.")] = False
    replace: Replace = False

    def __post_init__(self) -> None:
        if self.min_length > self.max_length:
            raise ValueError("--min-length is above --max-length")


@model
class TagCorpus(Params):
    """Give each token of one side a part-of-speech tag, in place of any earlier tags.

    Commands that need tags make them, so this is for choosing the tagger or importing tags.
    """

    step = "corpus tag"
    spreads = True
    corpus: Corpus
    _: KW_ONLY
    side: Annotated[Literal["source", "target"], doc("The side to tag.")] = "source"
    tagger: Annotated[
        Literal["hanta", "spacy", "shapes"] | None,
        doc("By default HanTa for English and German, and word shapes for other languages."),
    ] = None
    model: Annotated[str | None, doc("A spaCy model's name or folder, as en_core_web_sm.")] = None
    conllu: Annotated[File, doc("Import the tags of this CoNLL-U file of the same text.")] = None
    encoding: FileEncoding = "utf-8"
    min_seen: Annotated[
        int | None, doc("Tag only the sentences that hold a context seen this often.", ge=1)
    ] = None
    min_types: Annotated[
        int, doc("With --min-seen: and seen before this many distinct words.", ge=1)
    ] = 1
    context: Annotated[
        Sequence[str],
        BeforeValidator(listed),
        doc("Tag only the sentences that hold these two tokens, or any of --min-seen's."),
    ] = ()
    workers: Workers = None

    def __post_init__(self) -> None:
        if self.conllu and (self.tagger or self.model or self.min_seen or self.context):
            raise ValueError("--conllu brings its own tags, so it takes no tagger and no limit")
        if (self.tagger == "spacy") != bool(self.model) and self.tagger is not None:
            raise ValueError("--tagger spacy and --model go together")


@model
class AlignCorpus(Params):
    """Train the word aligner on a corpus, and store its lexicon in place of any earlier one.

    Audits and probes do this when they need it.
    """

    step = "corpus align"
    corpus: Corpus
    _: KW_ONLY
    max_pairs: Annotated[int, doc("Learn from at most this many evenly spaced pairs.", ge=1)] = (
        300_000
    )
    seed: Seed = 1
    workers: Workers = None
