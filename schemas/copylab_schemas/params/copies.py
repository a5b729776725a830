"""The steps of the copying study."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Literal

from pydantic import BeforeValidator

from copylab_schemas.fields import (
    CorpusName,
    Names,
    Seed,
    TranslationName,
)
from copylab_schemas.params.base import (
    Corpus,
    File,
    FileEncoding,
    Params,
    doc,
    listed,
    model,
)

Preset = Annotated[
    Literal["scaled", "paper"], doc("The paper's thresholds, scaled to the corpus or as they are.")
]
Tags = Annotated[
    Sequence[str], BeforeValidator(listed), doc("A tag to study; by default PROPN, NOUN and NUM.")
]
MinSeen = Annotated[int | None, doc("Fewest occurrences of a context.", ge=1)]
MinSeenOther = Annotated[
    int | None, doc("The same for tags other than PROPN, if it differs.", ge=1)
]
MinTypes = Annotated[int | None, doc("Fewest distinct words after a context.", ge=1)]
PerContext = Annotated[int, doc("Templates to draw for each context.", ge=1, le=10_000)]
TemplateLength = Annotated[int, doc("Most tokens in a template.", ge=3)]
NearDuplicate = Annotated[
    float, doc("Share of words that near-duplicates have in common.", gt=0, le=1)
]
MinObserved = Annotated[int | None, doc("Fewest occurrences of an observed word.", ge=1)]
CopyFrom = Annotated[float, doc("Lowest copy rate of a copy word.", ge=0, le=1)]
NonCopyTo = Annotated[float, doc("Highest copy rate of a non-copy word.", ge=0, le=1)]
Similarity = Annotated[
    float, doc("Without subwords, the character similarity that makes a change.", gt=0, le=1)
]
Support = Annotated[
    float, doc("Share of a word's links in training that makes a translation.", gt=0, le=1)
]
Train = Annotated[CorpusName, doc("The training corpus, or one that stands in for it.")]


def require_ordered(non_copy_to: float, copy_from: float) -> None:
    if non_copy_to >= copy_from:
        raise ValueError("--non-copy-to must be below --copy-from")


@model
class LabelCopies(Params):
    """Label every token of both sides as copied or not, in place of any earlier labels."""

    step = "copies label"
    corpus: Corpus
    _: KW_ONLY
    min_characters: Annotated[int, doc("Fewest characters of a copied token.", ge=1)] = 3
    exclude: Annotated[
        Sequence[str], BeforeValidator(listed), doc("A homograph that is no copy, such as was.")
    ] = ()


@model
class CountTags(Params):
    """Count copied tokens by part of speech."""

    step = "copies tags"
    corpus: Corpus
    _: KW_ONLY
    side: Annotated[Literal["source", "target"], doc("The side.")] = "source"


@model
class FindContexts(Params):
    """Find the frequent left contexts and their copy rates, and draw templates for them.

    This gives Tables 4 and 5 of Knowles and Koehn.
    """

    step = "copies contexts"
    corpus: Corpus
    _: KW_ONLY
    side: Annotated[Literal["source", "target"], doc("The side.")] = "source"
    pos: Tags = ()
    preset: Preset = "scaled"
    min_seen: MinSeen = None
    min_seen_other: MinSeenOther = None
    min_types: MinTypes = None
    per_context: PerContext = 50
    template_length: TemplateLength = 100
    near_duplicate: NearDuplicate = 0.7
    seed: Seed = 1


@model
class CategorizeWords(Params):
    """Sort a test set's words into novel or observed, and copy or non-copy.

    This gives Table 6 of Knowles and Koehn.
    """

    step = "copies categories"
    train: Train
    test: Annotated[CorpusName, doc("The test corpus.")]
    _: KW_ONLY
    pos: Tags = ()
    preset: Preset = "scaled"
    min_observed: MinObserved = None
    copy_from: CopyFrom = 0.7
    non_copy_to: NonCopyTo = 0.3

    def __post_init__(self) -> None:
        require_ordered(self.non_copy_to, self.copy_from)


@model
class Audit(Params):
    """Measure what a translation copies, what it should have, and what became of the rest.

    `copies list` opens any count into its sentences, and `copies names` lists the names.
    """

    step = "copies audit"
    translation: Annotated[TranslationName, doc("The translation.")]
    _: KW_ONLY
    train: Annotated[
        str | None, doc("Training data, to slice by and to give evidence from."), Names.CORPUS
    ] = None
    expect: Annotated[File, doc("The words that must be copied, one a line.")] = None
    encoding: FileEncoding = "utf-8"
    sentence_copy: Annotated[
        float, doc("An output with more than this share of copies is a sentence copy.", ge=0, lt=1)
    ] = 0.5
    length_ratio: Annotated[
        float, doc("Flag outputs this many times longer or shorter than the source.", gt=1)
    ] = 2.0
    similarity: Similarity = 0.7
    support: Support = 0.05
    preset: Preset = "scaled"
    min_observed: MinObserved = None
    min_seen: Annotated[int, doc("Fewest occurrences of a context that has a rate.", ge=1)] = 10
    copy_from: CopyFrom = 0.7
    non_copy_to: NonCopyTo = 0.3
    worst: Annotated[int, doc("How many of the worst words to explain.", ge=0, le=1000)] = 10

    def __post_init__(self) -> None:
        require_ordered(self.non_copy_to, self.copy_from)
