"""Summaries of selections and of their coverage."""

from typing import Final, NotRequired

from typing_extensions import TypedDict

from copylab_schemas.summaries.corpus import CorpusSummary

MEASURES: Final = ("scov", "tcov")  # the coverage of the source and of the target
Shares = list[float | None]  # for n = 1, 2, ...; None if the test set has no such n-gram


class DecayParameters(TypedDict):
    idf_exponent: float
    length_exponent: float
    decay: float
    decay_exponent: float
    sentence_exponent: float
    target_decay: float


class DecaySettings(DecayParameters):
    order: int


class Trial(DecayParameters):
    tcov_2: float  # of the development set, by the data that is selected for its source


class Search(TypedDict):
    """What --tune did."""

    searched: list[str]  # the other parameters were fixed
    best_trial: int  # from 1
    default_tcov_2: float  # that of the first trial
    best_tcov_2: float
    pool_lines_left_out: int  # since the development set contains them
    dev_lines_left_out: int  # since the text to select for contains them
    trials: list[Trial]


class NamedSearch(Search):
    corpus: str


class FeatureDecay(TypedDict, total=False):
    """Only the methods fda and parfda give these keys."""

    shards: int
    features: int
    pool_words: int
    settings: DecaySettings


class Overlap(TypedDict):
    side: str
    sentences: int  # held-out sentences that the pool contains
    in_pool: int  # lines of the pool that are such a sentence
    selected: int


class NamedOverlap(Overlap):
    corpus: str


class FlaggedLines(TypedDict):
    """The lines that --for-findings selected for."""

    lines: int
    of_lines: int
    kinds: dict[str, int]  # lines with each kind that was found
    references: bool  # whether the checks used them


class NamedFlaggedLines(FlaggedLines):
    translation: str
    corpus: str


class ForFindings(TypedDict, total=False):
    for_findings: FlaggedLines


class Tuned(TypedDict, total=False):
    search: Search


class ComputedSelection(CorpusSummary, FeatureDecay, ForFindings, Tuned):
    method: str
    overlap: list[Overlap]


class SelectionSummary(CorpusSummary, FeatureDecay):
    for_findings: NotRequired[NamedFlaggedLines]
    search: NotRequired[NamedSearch]
    method: str
    overlap: list[NamedOverlap]
    excluded: bool
    transductive: bool


class NgramCounts(TypedDict):
    covered: list[int]
    total: list[int]


class Curve(TypedDict):
    """`scov[n - 1][i]` is the coverage of n-grams by the first `lines[i]` training lines."""

    lines: list[int]
    words: list[int]
    scov: NotRequired[list[list[float]]]
    tcov: NotRequired[list[list[float]]]


class BleuBound(TypedDict):
    basis: str  # "types" or "tokens"
    orders: str  # "each" n alone, or the geometric mean "up to" n
    n: int
    tcov: float
    bleu: float
    range: list[float]


class SystemBleu(TypedDict):
    bleu: float


class NamedSystemBleu(SystemBleu):
    translation: str


class CoverageFigures(TypedDict):
    """A side's keys are None or absent if the training text is not in that side's language."""

    scov: Shares | None
    scov_by_tokens: Shares | None
    tcov: Shares | None
    tcov_by_tokens: Shares | None
    train_lines: int
    source_words: int | None
    target_words: int | None
    source_ngrams: NotRequired[NgramCounts]
    target_ngrams: NotRequired[NgramCounts]
    curve: Curve
    bounds: NotRequired[list[BleuBound]]


class ComputedCoverage(CoverageFigures):
    systems: NotRequired[list[SystemBleu]]


class CoverageSummary(CoverageFigures):
    systems: NotRequired[list[NamedSystemBleu]]
    train: str
    test: str
    transductive: bool


class FeatureValue(TypedDict):
    feature: str
    occurrences: int
    in_pool: int
    taken_before: int
    share: float | None  # of the sentence's score


class Explanation(TypedDict):
    """What `why --json` prints. It is computed on request, and is not stored."""

    selection: str
    rank: int
    line: int
    shard: int
    source: str
    target: str | None
    log_score: float
    shards: int
    log_source_score: float
    log_target_factor: float | None
    features: list[FeatureValue]
