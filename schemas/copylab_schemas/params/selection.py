"""The steps that select data and measure coverage."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Annotated, Any, Literal

from copylab_schemas.fields import KEEPS_UNSET, CorpusName, Names, Replace, Seed, Unset, Workers
from copylab_schemas.params import base, checks
from copylab_schemas.params.base import NewName, Params, Texts, doc, model
from copylab_schemas.params.texts import NO_FILE

_TUNABLE = (
    "idf_exponent",
    "length_exponent",
    "decay",
    "decay_exponent",
    "sentence_exponent",
    "target_decay",
)
_TRIALS = 60
_ZERO, _HALF, _ONE = Unset(0), Unset(0.5), Unset(1)


@model
class Select(Params):
    """Select the training data in a pool that best fits the source side of another corpus."""

    step = "select"
    spreads = True
    makes = "corpus"
    name: NewName
    _: KW_ONLY
    pool: Annotated[CorpusName, doc("The corpus to select from.")]
    for_: Annotated[
        str | None, doc("The corpus to select for. Only its source is read."), Names.CORPUS
    ] = None
    for_findings: Annotated[
        str | None,
        doc("Select for the source lines on which this translation has findings."),
        Names.TRANSLATION,
    ] = None
    kinds: Annotated[
        checks.Kinds, doc("With --for-findings: only findings of these kinds, such as name,term.")
    ] = ()
    ignore_references: Annotated[bool, doc("With --for-findings: judge by the source alone.")] = (
        False
    )
    terms: checks.Terms = NO_FILE
    encoding: base.FileEncoding = "utf-8"
    lm_for: Annotated[
        str | None,
        doc("Select language model data from a monolingual pool, to fit this corpus's target."),
        Names.CORPUS,
    ] = None
    method: Annotated[
        Literal["parfda", "fda", "random", "cross-entropy"],
        doc("`fda` is feature decay, and `parfda` adds shards and target decay to it."),
    ] = "parfda"
    words: Annotated[int | None, doc("Budget in source tokens.", ge=1, lt=2**62)] = None
    sentences: Annotated[int | None, doc("Budget in sentences.", ge=1, lt=2**62)] = None
    all: Annotated[bool, doc("Rank the whole pool.")] = False
    order: Annotated[
        int | None, doc("The longest n-gram. By default 3, or 2 with --lm-for.", ge=1, le=10)
    ] = None
    idf_exponent: Annotated[
        float, doc("Raise to favour rare features (i).", ge=0, le=100), KEEPS_UNSET
    ] = _ONE
    length_exponent: Annotated[
        float, doc("Raise to favour long features (l).", ge=-100, le=100), KEEPS_UNSET
    ] = _ONE
    decay: Annotated[
        float,
        doc("Multiply a feature's value by this each time it is selected (d).", gt=0, le=1),
        KEEPS_UNSET,
    ] = _HALF
    decay_exponent: Annotated[
        float, doc("Exponent of polynomial decay (c).", ge=0, le=100), KEEPS_UNSET
    ] = _ZERO
    sentence_exponent: Annotated[
        float, doc("Raise to favour short sentences (s).", ge=-100, le=100), KEEPS_UNSET
    ] = _ONE
    target_decay: Annotated[
        float | None,
        doc("Raise to favour new target words (β). Default: 1 in parfda, 0 in fda.", ge=0, le=100),
    ] = None
    tune: Annotated[
        str | None,
        doc(
            "Search i, l, d, c, s and β for the best target coverage of this development set. "
            "Those that you give stay fixed."
        ),
        Names.CORPUS,
    ] = None
    trials: Annotated[
        int | None, doc(f"How many settings --tune tries. Default: {_TRIALS}.", ge=1, le=1000)
    ] = None
    shards: Annotated[
        int | None, doc("Shards for parfda. By default, one per 2.5 million lines.", ge=1, le=1000)
    ] = None
    held_out: Annotated[
        Texts,
        doc("Report the pool's overlap with this test or development set, as is done for --for."),
        Names.CORPUS,
    ] = ()
    exclude_overlap: Annotated[bool, doc("Never select a sentence of --for or --held-out.")] = False
    seed: Seed = 1
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if (self.words is not None) + (self.sentences is not None) + self.all != 1:
            raise ValueError("give one budget: --words N, --sentences N or --all")
        if self.for_ is not None and self.lm_for is not None:
            raise ValueError("give --for or --lm-for, not both")
        is_for_text = self.for_ is not None or self.lm_for is not None
        if self.for_findings is not None and (is_for_text or self.method == "random"):
            raise ValueError("--for-findings cannot go with --for, --lm-for or --method random")
        if (self.kinds or self.terms or self.ignore_references) and self.for_findings is None:
            raise ValueError("--kinds, --terms and --ignore-references need --for-findings")
        if self.method != "random" and not is_for_text and self.for_findings is None:
            raise ValueError(f"--method {self.method} needs --for CORPUS, the text to select for")
        if self.method == "random" and self.lm_for is not None:
            raise ValueError("--method random does not take --lm-for")
        if self.method != "parfda" and self.shards not in (None, 1):
            raise ValueError("--shards needs --method parfda")
        if self.method not in ("fda", "parfda") and self.target_decay:
            raise ValueError("--target-decay needs --method parfda or fda")
        if self.exclude_overlap and not (self.for_ or self.for_findings or self.held_out):
            raise ValueError("--exclude-overlap needs --for or --held-out")
        if self.tune is not None:
            self._check_tuning()
        elif self.trials is not None:
            raise ValueError("--trials needs --tune")

    def _check_tuning(self) -> None:
        if self.method not in ("fda", "parfda"):
            raise ValueError(
                f"--tune needs --method parfda or fda, since {self.method} has no decay parameters"
            )
        if self.all:
            raise ValueError("--tune needs --words or --sentences: with --all, coverage is fixed")
        if self.lm_for is not None:
            raise ValueError("--tune selects pairs, so it cannot go with --lm-for")
        if not self.searched:
            raise ValueError("--tune has nothing to search, since all six parameters are given")

    @property
    def searched(self) -> list[str]:
        """The parameters that are left to --tune."""
        unset = (name for name in _TUNABLE if isinstance(getattr(self, name), Unset | None))
        return [] if self.tune is None else [*unset]

    @property
    def trial_count(self) -> int:
        return self.trials or _TRIALS

    def given(self) -> dict[str, Any]:
        return super().given() | dict.fromkeys(self.searched)

    @classmethod
    def without_defaults(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """With --tune, a parameter that was given stays fixed, even at its default."""
        kept = super().without_defaults(values)
        if values.get("tune") is not None:
            kept |= {name: values[name] for name in _TUNABLE if name in values}
            return {name: value for name, value in kept.items() if value is not None}
        return kept


@model
class Coverage(Params):
    """Measure the share of a test set's distinct n-grams that occur in the training text."""

    step = "coverage"
    train: Annotated[CorpusName, doc("A training corpus or selection. Give several to compare.")]
    test: Annotated[CorpusName, doc("The test corpus.")]
    _: KW_ONLY
    bounds: Annotated[
        bool, doc("Add Biçici's BLEU bounds, and the BLEU of the test set's translations.")
    ] = False
    seed: Seed = 1
