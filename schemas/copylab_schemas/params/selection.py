"""The steps that select data and measure coverage."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Literal

from pydantic import BeforeValidator

from copylab_schemas.fields import (
    CorpusName,
    Names,
    Replace,
    Seed,
    Workers,
)
from copylab_schemas.params.base import NewName, Params, doc, listed, model


@model
class Select(Params):
    """Select training data from a pool, for the source side of another corpus."""

    step = "select"
    spreads = True
    makes = "corpus"
    name: NewName
    _: KW_ONLY
    pool: Annotated[CorpusName, doc("The corpus to select from.")]
    for_: Annotated[
        str | None, doc("The corpus to select for. Only its source is read."), Names.CORPUS
    ] = None
    lm_for: Annotated[
        str | None,
        doc("Select language-model data from a monolingual pool, for this training data's target."),
        Names.CORPUS,
    ] = None
    method: Annotated[
        Literal["parfda", "fda", "random", "cross-entropy"],
        doc("Feature decay with shards and target decay, or without; or a baseline."),
    ] = "parfda"
    words: Annotated[int | None, doc("Budget in source tokens.", ge=1, lt=2**62)] = None
    sentences: Annotated[int | None, doc("Budget in sentences.", ge=1, lt=2**62)] = None
    all: Annotated[bool, doc("Rank the whole pool.")] = False
    order: Annotated[int | None, doc("Longest n-gram: 3, or with --lm-for 2.", ge=1, le=10)] = None
    idf_exponent: Annotated[float, doc("i: favours rare features.", ge=0, le=100)] = 1.0
    length_exponent: Annotated[float, doc("l: favours long features.", ge=-100, le=100)] = 1.0
    decay: Annotated[float, doc("d: factor for each time a feature is taken.", gt=0, le=1)] = 0.5
    decay_exponent: Annotated[float, doc("c: polynomial decay.", ge=0, le=100)] = 0.0
    sentence_exponent: Annotated[float, doc("s: favours short sentences.", ge=-100, le=100)] = 1.0
    target_decay: Annotated[
        float | None, doc("β: favours new target words. 1 for parfda, 0 for fda.", ge=0, le=100)
    ] = None
    shards: Annotated[
        int | None, doc("K, for parfda: by default one for each 2.5 million lines.", ge=1, le=1000)
    ] = None
    held_out: Annotated[
        Sequence[str],
        BeforeValidator(listed),
        doc("A test or development set whose sentences in the pool are reported, as --for's are."),
        Names.CORPUS,
    ] = ()
    exclude_overlap: Annotated[bool, doc("Select as if the pool lacked those sentences.")] = False
    seed: Seed = 1
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.words is not None) + (self.sentences is not None) + self.all != 1:
            raise ValueError("give one budget: --words N, --sentences N or --all")
        if self.for_ is not None and self.lm_for is not None:
            raise ValueError("give --for or --lm-for, not both")
        if self.method != "random" and self.for_ is None and self.lm_for is None:
            raise ValueError(f"--method {self.method} needs --for CORPUS, the text to select for")
        if self.method == "random" and self.lm_for is not None:
            raise ValueError("--method random has no use for --lm-for")
        if self.method != "parfda" and self.shards not in (None, 1):
            raise ValueError("--shards needs --method parfda")
        if self.method not in ("fda", "parfda") and self.target_decay:
            raise ValueError("--target-decay needs --method parfda or fda")
        if self.exclude_overlap and self.for_ is None and not self.held_out:
            raise ValueError("--exclude-overlap needs --for or --held-out")


@model
class Coverage(Params):
    """Measure the share of a test set's distinct n-grams that occur in the training text."""

    step = "coverage"
    train: Annotated[CorpusName, doc("The training corpus or selection; several are compared.")]
    test: Annotated[CorpusName, doc("The test corpus.")]
    _: KW_ONLY
    bounds: Annotated[
        bool, doc("Add Biçici's BLEU bounds, beside the scores of the test set's translations.")
    ] = False
    seed: Seed = 1
