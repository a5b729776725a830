"""The steps that make and annotate corpora."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Literal

from copylab_schemas.fields import (
    CorpusName,
    Encoding,
    Languages,
    Mark,
    Name,
    Names,
    Replace,
    Seed,
    Workers,
)
from copylab_schemas.params import base, checks
from copylab_schemas.params.base import Corpus, NewName, Params, Texts, doc, model
from copylab_schemas.params.texts import NO_FILE, NO_FILES, Holds, TextFile, TextFiles


@model
class ImportCorpus(Params):
    """Import a corpus from aligned text files, from monolingual text, or from one file of pairs.

    --format lists the formats. Files may be compressed, or pipes. Repeat --target for more
    references.
    """

    step = "corpus import"
    spreads = True
    makes = "corpus"
    name: NewName
    file: Annotated[
        base.OptionalText, doc("A file of pairs, or text in one language."), Holds.TABLE
    ] = NO_FILE
    _: KW_ONLY
    langs: Annotated[Languages, doc("The languages, such as en-de, or de for monolingual text.")]
    source: Annotated[base.OptionalText, doc("Source text, one segment a line.")] = NO_FILE
    target: Annotated[
        TextFiles, doc("Target text or a reference, aligned with the source."), Mark.INCIDENTAL
    ] = NO_FILES
    num_refs: Annotated[
        int | None,
        doc("The number of tab-separated references in each line of --target.", ge=1, le=1000),
    ] = None
    documents: base.Documents = NO_FILE
    format: Annotated[str | None, doc("The format of FILE. By default, its ending decides.")] = None
    columns: Annotated[
        str | None,
        doc("The source and target columns, by number (2,3) or by heading, key or tag (en,de)."),
    ] = None
    header: Annotated[
        bool | None,
        doc("Whether the table has a header. By default, yes if a row names the sides."),
    ] = None
    delimiter: Annotated[
        Literal["comma", "semicolon", "tab"] | None,
        doc("The delimiter of a CSV file. By default, it is detected."),
    ] = None
    sheet: Annotated[str | None, doc("The sheet of an Excel workbook that has several.")] = None
    translator: Annotated[
        Texts, doc("Take only this translator's reference from a WMT file. By default, take all.")
    ] = ()
    test_suites: Annotated[
        bool | None,
        doc(
            "Keep the test suites of a WMT XML file. By default, leave them out as sacrebleu does."
        ),
    ] = None
    tokenized: base.Tokenized = False
    undo_bpe: base.UndoBpe = False
    unescape: base.Unescape = False
    encoding: base.FileEncoding = "utf-8"
    target_encoding: Annotated[
        Encoding | None, doc("Encoding of the target files, if it differs.")
    ] = None
    origin: Annotated[
        Name | None, doc("The origin to record. By default, NAME."), Mark.INCIDENTAL
    ] = None
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.file is None) == (self.source is None) or (self.file and self.target):
            raise ValueError("give either one FILE, or --source with any --target files")
        if self.target and "-" not in self.langs:
            raise ValueError("--target needs two languages, as in --langs en-de")
        layout = self.columns or self.header is not None or self.format or self.delimiter
        if layout and self.source:
            raise ValueError("--format, --columns, --header and --delimiter are for one FILE")
        if self.num_refs and (not self.target or (self.num_refs > 1 and len(self.target) > 1)):
            raise ValueError("--num-refs is for one --target file that holds all the references")
        if self.documents and self.file:
            raise ValueError("--documents goes with --source")


@model
class DownloadCorpus(Params):
    """Download and import a test set from sacrebleu, or a corpus from mtdata.

    `sacrebleu --list` and `mtdata list -l en-de` list the names. To get mtdata, install copylab
    with the extra `download`.
    """

    step = "corpus download"
    spreads = True
    makes = "corpus"
    dataset: Annotated[str, doc("Such as wmt18 or Statmt-news_commentary-14-deu-eng.")]
    _: KW_ONLY
    langs: Annotated[Languages, doc("The languages, such as en-de.")]
    name: Annotated[Name | None, doc("The corpus's name. By default, DATASET.LANGS.")] = None
    workers: Workers = None
    replace: Replace = False


@model
class GenerateCorpus(Params):
    """Make a synthetic English–German corpus, to try copylab with.

    Names and numbers are copied. A word such as June is copied only after a title, as in Mr June.
    """

    step = "corpus generate"
    makes = "corpus"
    name: NewName
    _: KW_ONLY
    pairs: Annotated[int, doc("The number of pairs.", ge=1, le=10_000_000)]
    domain: Annotated[
        Literal["news", "mixed"], doc("`mixed` has equal parts of news, trade and everyday life.")
    ] = "news"
    part: Annotated[
        Literal["train", "dev", "test"], doc("Two parts never share a sentence, whatever the seed.")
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
        Languages | None, doc("Make a monolingual corpus from the sides in this language.")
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
    """Drop pairs that are empty, too short or long, unbalanced, untranslated or repeated.

    With --drop-findings, also drop those that `check --corpus` flags. A finding that you have
    marked as false does not drop its pair.
    """

    step = "corpus clean"
    spreads = True
    makes = "corpus"
    name: NewName
    corpus: Corpus
    _: KW_ONLY
    min_length: Annotated[int, doc("The minimum number of tokens on each side.", ge=1)] = 1
    max_length: Annotated[int, doc("The maximum number of tokens on each side.", ge=1)] = 126
    max_ratio: Annotated[float, doc("The maximum ratio of the two sides' lengths.", ge=1)] = 3.0
    keep_untranslated: Annotated[bool, doc("Keep pairs whose sides are the same words.")] = False
    keep_duplicates: Annotated[bool, doc("Keep repeats of an earlier pair.")] = False
    drop_findings: Annotated[
        checks.Kinds, doc("Drop pairs with a finding of these kinds, such as number,name or 'any'.")
    ] = ()
    terms: checks.Terms = NO_FILE
    pattern: checks.Patterns = ()
    encoder: checks.Encoder = None
    encoding: base.FileEncoding = "utf-8"
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.terms or self.pattern or self.encoder) and not self.drop_findings:
            raise ValueError("--terms, --pattern and --encoder need --drop-findings")
        if self.min_length > self.max_length:
            raise ValueError("--min-length is above --max-length")


@model
class AugmentCorpus(Params):
    """Make new pairs that teach a system to copy names, numbers or literals.

    Each is a pair of CORPUS with the same edit on both sides. The result has only the new pairs.
    """

    step = "corpus augment"
    makes = "corpus"
    spreads = True
    name: NewName
    corpus: Corpus
    _: KW_ONLY
    method: Annotated[
        Literal["names", "numbers", "literals", "casing"],
        doc(
            "Replace copied names; replace numbers, amounts and dates; put in URLs, handles, "
            "emoji, tags and placeholders; or vary the casing."
        ),
    ]
    pairs: Annotated[int, doc("How many pairs to make.", ge=1, le=10_000_000)]
    held_out: Annotated[
        Texts, doc("Use no name or sentence of this test or development set."), Names.CORPUS
    ] = ()
    held_out_probe: Annotated[
        Texts, doc("Use no word or template of this probe."), Names.PROBE
    ] = ()
    probe: Annotated[
        str | None, doc("Favour the contexts or classes that this probe found weak."), Names.PROBE
    ] = None
    seed: Seed = 1
    workers: Workers = None
    replace: Replace = False


@model
class TagCorpus(Params):
    """Give each token of one side a part-of-speech tag. This replaces any earlier tags.

    Commands that need tags make them automatically. Use this one to choose the tagger, or to
    import tags.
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
    model: Annotated[str | None, doc("A spaCy model's name or folder, such as en_core_web_sm.")] = (
        None
    )
    conllu: Annotated[
        base.OptionalText, doc("Import tags from a CoNLL-U file with the same text.")
    ] = NO_FILE
    encoding: base.FileEncoding = "utf-8"
    min_seen: Annotated[
        int | None, doc("Tag only sentences with a context that occurs at least this often.", ge=1)
    ] = None
    min_types: Annotated[
        int, doc("With --min-seen, the context must also precede this many distinct words.", ge=1)
    ] = 1
    context: Annotated[
        Texts, doc("Tag only sentences with these two tokens, or with a context of --min-seen.")
    ] = ()
    workers: Workers = None

    def __post_init__(self) -> None:
        if self.conllu and (self.tagger or self.model or self.min_seen or self.context):
            raise ValueError("--conllu cannot go with --tagger, --model, --min-seen or --context")
        if (self.tagger == "spacy") != bool(self.model) and self.tagger is not None:
            raise ValueError("--tagger spacy and --model go together")


@model
class AlignCorpus(Params):
    """Train the word aligner on a corpus, and store its lexicon. This replaces any earlier one.

    Audits and probes do this automatically when they need a lexicon.
    """

    step = "corpus align"
    spreads = True
    corpus: Corpus
    _: KW_ONLY
    max_pairs: Annotated[int, doc("Learn from at most this many evenly spaced pairs.", ge=1)] = (
        300_000
    )
    seed: Seed = 1
    workers: Workers = None


@model
class AnnotateCorpus(Params):
    """Add metadata to a corpus, for --by and --exclude. It replaces any that was added earlier.

    The file has a row for each line: a document id, WMT's domain and document with a tab between
    them, cells under a header, or a JSON object. Stored scores and findings stay valid.
    """

    step = "corpus annotate"
    corpus: Annotated[CorpusName, doc("The corpus.")]
    file: Annotated[TextFile, doc("The metadata."), Mark.INCIDENTAL, Holds.TABLE]
    _: KW_ONLY
    encoding: base.FileEncoding = "utf-8"
