"""One parameter model a step.

A model is its step's Python signature, its command's arguments and help, its reuse key and its
MLflow parameters. Fields before KW_ONLY are positional in Python and on the command line.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import KW_ONLY
from pathlib import Path
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    TypeVar,
    cast,
    dataclass_transform,
    get_type_hints,
)

import pydantic
from pydantic import BeforeValidator, Field

from copylab_schemas.fields import Encoding, Input, Languages, Mark, Name, Replace, Seed, Workers

_Model = TypeVar("_Model")


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def _model(cls: type[_Model]) -> type[_Model]:
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    return cast(type[_Model], pydantic.dataclasses.dataclass(cls, frozen=True, config=config))


def _doc(text: str, **limits: float) -> object:
    return Field(description=text, **limits)  # type: ignore[call-overload]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | Path) else value


File = Annotated[Path | None, Mark.INCIDENTAL]
NewName = Annotated[Name, _doc("Name of the result.")]
Corpus = Annotated[Input, _doc("A corpus or selection.")]
FileEncoding = Annotated[Encoding, _doc("Encoding of files that have no byte order mark.")]
Tokenized = Annotated[bool, _doc("The text is tokenised already: split it at spaces only.")]
UndoBpe = Annotated[bool, _doc("Join subwords that are marked with @@.")]
Unescape = Annotated[bool, _doc("Undo Moses escapes such as &apos; and &#91;.")]
MarianOptions = Annotated[
    str, _doc("Marian's own flags, as in '--after 20e --dim-emb 256'. They override copylab's.")
]
Devices = Annotated[
    str | None, _doc("GPUs to run on, as in '0 1'. Without it, CPUs are used."), Mark.INCIDENTAL
]


@_model
class Params:
    step: ClassVar[str]

    def given(self) -> dict[str, Any]:
        """Every parameter, as JSON."""
        values = pydantic.TypeAdapter(type(self)).dump_python(self, mode="json")
        return {name.rstrip("_"): value for name, value in values.items()}

    def essential(self) -> dict[str, Any]:
        """The parameters that shape the result."""
        hints = get_type_hints(type(self), include_extras=True)
        incidental = {
            name.rstrip("_")
            for name, hint in hints.items()
            if Mark.INCIDENTAL in getattr(hint, "__metadata__", ())
        }
        return {name: value for name, value in self.given().items() if name not in incidental}


@_model
class ImportCorpus(Params):
    """Import aligned text files, a TSV file or monolingual text.

    Files may be compressed or pipes. Give --target several times for several references.
    """

    step = "corpus import"
    name: NewName
    file: Annotated[File, _doc("A TSV file of pairs, or text in one language.")] = None
    _: KW_ONLY
    langs: Annotated[Languages, _doc("Languages, as en-de, or de for monolingual text.")]
    source: Annotated[File, _doc("Source text, one segment a line.")] = None
    target: Annotated[
        Sequence[Path],
        BeforeValidator(_listed),
        _doc("Target text or a reference, aligned with the source."),
        Mark.INCIDENTAL,
    ] = ()
    columns: Annotated[
        str | None, _doc("TSV columns of the source and targets, as 2,3 or by header as en,de.")
    ] = None
    header: Annotated[
        bool | None, _doc("Whether the TSV file has a header; by default, if it names the sides.")
    ] = None
    tokenized: Tokenized = False
    undo_bpe: UndoBpe = False
    unescape: Unescape = False
    encoding: FileEncoding = "utf-8"
    target_encoding: Annotated[
        Encoding | None, _doc("Encoding of the target files, if it differs.")
    ] = None
    origin: Annotated[Name | None, _doc("Origin to record; by default NAME."), Mark.INCIDENTAL] = (
        None
    )
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.file is None) == (self.source is None) or (self.file and self.target):
            raise ValueError("give either one FILE, or --source with any --target files")
        if self.target and "-" not in self.langs:
            raise ValueError("--target needs two languages, as in --langs en-de")
        if (self.columns or self.header is not None) and self.file is None:
            raise ValueError("--columns and --header are for a TSV FILE")


@_model
class MergeCorpora(Params):
    """Join corpora one after another. Each pair keeps its origin."""

    step = "corpus merge"
    name: NewName
    corpora: Annotated[
        Sequence[str], _doc("Corpora or selections, in order.", min_length=1), Mark.INCIDENTAL
    ]
    _: KW_ONLY
    replace: Replace = False


@_model
class ReverseCorpus(Params):
    """Swap the source and the target of a corpus."""

    step = "corpus reverse"
    name: NewName
    corpus: Corpus
    _: KW_ONLY
    replace: Replace = False


@_model
class CleanCorpus(Params):
    """Drop pairs that are empty, too short or long, unbalanced, untranslated or repeated."""

    step = "corpus clean"
    name: NewName
    corpus: Corpus
    _: KW_ONLY
    min_length: Annotated[int, _doc("Fewest tokens on a side.", ge=1)] = 1
    max_length: Annotated[int, _doc("Most tokens on a side.", ge=1)] = 126
    max_ratio: Annotated[float, _doc("Largest ratio of the two sides' tokens.", ge=1)] = 3.0
    keep_untranslated: Annotated[bool, _doc("Keep pairs whose sides are the same words.")] = False
    keep_duplicates: Annotated[bool, _doc("Keep repeats of an earlier pair.")] = False
    replace: Replace = False

    def __post_init__(self) -> None:
        if self.min_length > self.max_length:
            raise ValueError("--min-length is above --max-length")


@_model
class LabelCopies(Params):
    """Label every token of both sides as copied or not, in place of any earlier labels."""

    step = "copies label"
    corpus: Corpus
    _: KW_ONLY
    min_characters: Annotated[int, _doc("Fewest characters of a copied token.", ge=1)] = 3
    exclude: Annotated[
        Sequence[str], BeforeValidator(_listed), _doc("A homograph that is no copy, such as was.")
    ] = ()


@_model
class Select(Params):
    """Select training data from a pool, for the source side of another corpus."""

    step = "select"
    name: NewName
    _: KW_ONLY
    pool: Annotated[Input, _doc("The corpus to select from.")]
    for_: Annotated[
        str | None, _doc("The corpus to select for. Only its source is read."), Mark.INCIDENTAL
    ] = None
    method: Annotated[Literal["fda", "random"], _doc("Feature decay, or a random sample.")] = "fda"
    words: Annotated[int | None, _doc("Budget in source tokens.", ge=1, lt=2**62)] = None
    sentences: Annotated[int | None, _doc("Budget in sentences.", ge=1, lt=2**62)] = None
    all: Annotated[bool, _doc("Rank the whole pool.")] = False
    order: Annotated[int, _doc("Longest n-gram feature.", ge=1, le=10)] = 3
    idf_exponent: Annotated[float, _doc("i: favours rare features.", ge=0, le=100)] = 1.0
    length_exponent: Annotated[float, _doc("l: favours long features.", ge=-100, le=100)] = 1.0
    decay: Annotated[float, _doc("d: factor for each time a feature is taken.", gt=0, le=1)] = 0.5
    decay_exponent: Annotated[float, _doc("c: polynomial decay.", ge=0, le=100)] = 0.0
    sentence_exponent: Annotated[float, _doc("s: favours short sentences.", ge=-100, le=100)] = 1.0
    seed: Seed = 1
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.words is not None) + (self.sentences is not None) + self.all != 1:
            raise ValueError("give one budget: --words N, --sentences N or --all")
        if self.method == "fda" and self.for_ is None:
            raise ValueError("--method fda needs --for CORPUS, the text to select for")


@_model
class Coverage(Params):
    """Measure the share of a test set's distinct n-grams that occur in the training text."""

    step = "coverage"
    train: Annotated[Input, _doc("The training corpus or selection.")]
    test: Annotated[Input, _doc("The test corpus.")]


@_model
class TrainSystem(Params):
    """Train a system, with validation and early stopping.

    After an interruption, the same command resumes from the last checkpoint.
    """

    step = "system train"
    name: NewName
    _: KW_ONLY
    train: Annotated[Input, _doc("The training corpus or selection.")]
    dev: Annotated[Input, _doc("The corpus to validate on.")]
    engine: Annotated[Literal["marian"], _doc("The toolkit.")] = "marian"
    preset: Annotated[
        Literal["cpu", "tiny", "transformer-base", "rnn"] | None,
        _doc("Model and schedule; by default cpu, or that of the --init system."),
    ] = None
    init: Annotated[
        str | None, _doc("A system to fine-tune; its subwords and casing stay."), Mark.INCIDENTAL
    ] = None
    merges: Annotated[int | None, _doc("Joint BPE merges; by default the preset's.", ge=1)] = None
    updates: Annotated[
        int | None, _doc("Stop after this many updates at the latest.", ge=1, lt=2**31)
    ] = None
    guided_alignment: Annotated[
        bool | None, _doc("Teach attention a word alignment; by default, transformers only.")
    ] = None
    marian_options: MarianOptions = ""
    devices: Devices = None
    seed: Seed = 1
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if self.init is not None and self.merges is not None:
            raise ValueError("--merges cannot go with --init, which keeps that system's subwords")


@_model
class AddSystem(Params):
    """Add a Marian model that was trained elsewhere, and show a trial translation.

    Its files are copied into the lab.
    """

    step = "system add"
    name: NewName
    _: KW_ONLY
    langs: Annotated[Languages, _doc("Its languages, as en-de.")]
    marian: Annotated[Path, _doc("Decoder configuration with models and vocabs."), Mark.INCIDENTAL]
    sentencepiece: Annotated[
        File, _doc("Source SentencePiece model; by default a source.spm beside the configuration.")
    ] = None
    target_sentencepiece: Annotated[
        File, _doc("Target SentencePiece model, if it differs. Only fine-tuning needs it.")
    ] = None
    bpe: Annotated[File, _doc("BPE codes of subword-nmt.")] = None
    truecaser: Annotated[File, _doc("Moses truecasing model of the source language.")] = None
    target_truecaser: Annotated[
        File, _doc("Truecasing model of the target language. Only fine-tuning needs it.")
    ] = None
    tokenize: Annotated[
        bool | None, _doc("Whether it reads Moses tokens; by default, unless SentencePiece.")
    ] = None
    escape: Annotated[
        bool | None, _doc("Whether it reads Moses escapes; by default, if its vocabulary has any.")
    ] = None
    trial: Annotated[str | None, _doc("The sentence to try it on.")] = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if "-" not in self.langs:
            raise ValueError("a system needs two languages, as in --langs en-de")
        if self.bpe and self.sentencepiece:
            raise ValueError("give --bpe or --sentencepiece, not both")


@_model
class Translate(Params):
    """Translate a corpus, and store each output with its subwords and attention."""

    step = "translate"
    system: Annotated[Input, _doc("The system.")]
    corpus: Corpus
    _: KW_ONLY
    name: Annotated[
        Name | None, _doc("Name of the translation; by default SYSTEM.CORPUS."), Mark.INCIDENTAL
    ] = None
    beam: Annotated[int, _doc("Beam size.", ge=1, le=1000)] = 6
    normalize: Annotated[float, _doc("Length normalisation.", ge=0)] = 0.6
    max_length: Annotated[int, _doc("Crop longer sources to this many subwords.", ge=1)] = 250
    marian_options: MarianOptions = ""
    devices: Devices = None
    workers: Workers = None
    replace: Replace = False


@_model
class ImportTranslation(Params):
    """Import a system's output, one line for each line of a corpus."""

    step = "translation import"
    corpus: Corpus
    file: Annotated[Path, _doc("The output."), Mark.INCIDENTAL]
    _: KW_ONLY
    name: Annotated[
        Name | None, _doc("Name of the translation; by default the file's name."), Mark.INCIDENTAL
    ] = None
    tokenized: Tokenized = False
    undo_bpe: UndoBpe = False
    unescape: Unescape = False
    encoding: FileEncoding = "utf-8"
    replace: Replace = False


@_model
class Score(Params):
    """Score a translation against all references, with sacrebleu's BLEU and chrF."""

    step = "score"
    translation: Annotated[Input, _doc("The translation.")]
