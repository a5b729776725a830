"""The steps that select data and measure coverage."""

from dataclasses import KW_ONLY
from typing import Annotated, Literal

from copylab_schemas.fields import Input, Mark, Replace, Seed
from copylab_schemas.params.base import NewName, Params, doc, model


@model
class Select(Params):
    """Select training data from a pool, for the source side of another corpus."""

    step = "select"
    name: NewName
    _: KW_ONLY
    pool: Annotated[Input, doc("The corpus to select from.")]
    for_: Annotated[
        str | None, doc("The corpus to select for. Only its source is read."), Mark.INCIDENTAL
    ] = None
    method: Annotated[Literal["fda", "random"], doc("Feature decay, or a random sample.")] = "fda"
    words: Annotated[int | None, doc("Budget in source tokens.", ge=1, lt=2**62)] = None
    sentences: Annotated[int | None, doc("Budget in sentences.", ge=1, lt=2**62)] = None
    all: Annotated[bool, doc("Rank the whole pool.")] = False
    order: Annotated[int, doc("Longest n-gram feature.", ge=1, le=10)] = 3
    idf_exponent: Annotated[float, doc("i: favours rare features.", ge=0, le=100)] = 1.0
    length_exponent: Annotated[float, doc("l: favours long features.", ge=-100, le=100)] = 1.0
    decay: Annotated[float, doc("d: factor for each time a feature is taken.", gt=0, le=1)] = 0.5
    decay_exponent: Annotated[float, doc("c: polynomial decay.", ge=0, le=100)] = 0.0
    sentence_exponent: Annotated[float, doc("s: favours short sentences.", ge=-100, le=100)] = 1.0
    seed: Seed = 1
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.words is not None) + (self.sentences is not None) + self.all != 1:
            raise ValueError("give one budget: --words N, --sentences N or --all")
        if self.method == "fda" and self.for_ is None:
            raise ValueError("--method fda needs --for CORPUS, the text to select for")


@model
class Coverage(Params):
    """Measure the share of a test set's distinct n-grams that occur in the training text."""

    step = "coverage"
    train: Annotated[Input, doc("The training corpus or selection.")]
    test: Annotated[Input, doc("The test corpus.")]
