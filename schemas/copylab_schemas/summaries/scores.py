"""Summaries of scores, rankings and test suites.

A score is stored under its metric's name. So the types that allow extra keys have one for each
metric, which `score_in` reads.
"""

from collections.abc import Mapping
from typing import NotRequired, TypeVar, cast

from typing_extensions import TypedDict

from copylab_schemas.summaries.slices import Exclusions, Slice

_Row = TypeVar("_Row", bound=Mapping[str, object])
_Keys = TypeVar("_Keys", bound=type)

# A summary holds the titles of its added metrics, but not these.
DEFAULT_TITLES = {"bleu": "BLEU", "chrf": "chrF", "chrfpp": "chrF++", "ter": "TER"}
AUDIT_MEASURES = {
    "copy_ratio": "copy ratio",
    "copy_error_rate": "copy error rate",
    "copy_recall": "copy recall",
    "name_recall": "name recall",
    "sentence_copies": "untranslated lines",
}


def _with_more_keys(summary: _Keys) -> _Keys:
    """Pydantic's `with_config(extra="allow")`, without the cost of importing pydantic."""
    summary.__pydantic_config__ = {"extra": "allow"}  # type: ignore[attr-defined]
    return summary


def score_in(row: Mapping[str, object], metric: str) -> float:
    return cast(float, row[metric])


def interval_in(row: Mapping[str, object], metric: str) -> list[float]:
    return cast(list[float], row[f"{metric}_interval"])


def with_metrics(row: _Row, by_metric: Mapping[str, object]) -> _Row:
    """Add keys that are named after metrics, which a TypedDict cannot declare."""
    return cast(_Row, {**row, **by_metric})


def signature_key(default_metric: str) -> str:
    return f"{default_metric}_signature".removeprefix("bleu_")


class AddedMetric(TypedDict):
    """All that a report needs to know of a metric, whose plug-in may be gone by then."""

    title: str
    signature: str
    lower_is_better: bool


class Signatures(TypedDict, total=False):
    """The four default metrics are absent if the corpus has no reference."""

    signature: str  # of BLEU
    chrf_signature: str
    chrfpp_signature: str
    ter_signature: str
    added_metrics: dict[str, AddedMetric]  # those that were computed besides the default ones
    wordless_metrics: list[str]  # those that cannot find the words of the target language


class DefaultScores(TypedDict, total=False):
    bleu: float
    chrf: float
    chrfpp: float
    ter: float


class BleuDetails(TypedDict, total=False):
    brevity_penalty: float
    length_ratio: float
    bleu_orders: list[float]  # for n-grams up to 1, 2, 3 and 4
    f1_orders: list[float]
    bleu_orders_lc: list[float]
    f1_orders_lc: list[float]


class ScoreOptions(TypedDict):
    tokenize: str | None
    lowercase: bool
    cased_ter: bool


class ComputedScore(DefaultScores, BleuDetails, Signatures):
    tokenized: bool
    options: ScoreOptions


@_with_more_keys
class ScoreSummary(ComputedScore):
    translation: str
    corpus: str
    transductive: bool


class ComputedMetric(TypedDict):
    """Only `metric compute` gives the last three keys."""

    metric: str
    mean: float  # of the sentence scores
    lower_is_better: bool
    score: NotRequired[float]  # of the whole translation
    title: NotRequired[str]
    signature: NotRequired[str]


class MetricSummary(ComputedMetric):
    translation: str


class PairedTest(TypedDict):
    difference: float
    interval: list[float]
    p: float
    p_corrected: float


class ComputedPair(PairedTest):
    metric: str
    places: list[int]


class RankedPair(ComputedPair):
    translation: str
    other: str


class NgramMatches(TypedDict):
    ngram: str
    matches: int
    other_matches: int


class Differences(TypedDict, total=False):
    """The first three have one value for each of the ranking's bands."""

    f1_by_frequency: list[float | None]
    recall_by_tag: list[float | None]
    bleu_by_length: list[float | None]
    better_ngrams: list[NgramMatches]
    worse_ngrams: list[NgramMatches]


class ComputedSystem(DefaultScores, Differences):
    """Each metric also has a key such as `bleu_interval`, which `interval_in` reads."""

    place: int  # among the ranking's translations, from 0
    rank: int
    rank_range: list[int] | None
    copy_ratio: NotRequired[float | None]
    copy_error_rate: NotRequired[float | None]
    copy_recall: NotRequired[float | None]
    name_recall: NotRequired[float | None]
    sentence_copies: NotRequired[int]


class SystemDetails(TypedDict):
    translation: str
    transductive: NotRequired[bool]
    tokenized: NotRequired[bool]
    score_run: NotRequired[int]
    audit_run: NotRequired[int]
    few_tokens: NotRequired[dict[str, int]]  # as in its audit
    flagged: NotRequired[int]  # these two are as in its check
    kinds: NotRequired[dict[str, int | None]]
    findings_run: NotRequired[int]


@_with_more_keys
class RankedSystem(ComputedSystem, SystemDetails):
    pass


class Spread(TypedDict):
    mean: float
    sd: float
    min: float
    max: float


@_with_more_keys
class SeedGroup(TypedDict):
    """Each metric has a key with its `Spread`, which `spread_in` reads."""

    group: str
    translations: list[str]


def spread_in(group: Mapping[str, object], metric: str) -> Spread:
    return cast(Spread, group[metric])


Bands = dict[str, list[tuple[str, int]]]  # for frequency, tag and length: each band and its size


@_with_more_keys
class SlicedSystem(TypedDict):
    """Each metric and audit measure has its key and its interval, as in the whole ranking.

    A share without a denominator is None. So is the interval of a single line or document.
    """

    place: int
    rank: int
    rank_range: list[int] | None
    translation: NotRequired[str]  # always there once the ranking is stored
    flagged: NotRequired[int]
    kinds: NotRequired[dict[str, int | None]]
    few_tokens: NotRequired[dict[str, int]]


class RankedSlice(Slice):
    documents: NotRequired[int]  # their number, if documents were resampled
    systems: list[SlicedSystem]  # best first
    pairs: list[ComputedPair]  # against the baseline, or else against the slice's best system


class RankingFacts(Exclusions):
    metric: str
    metrics: list[str]
    lower_is_better: list[str]
    lines: int  # without the excluded ones
    samples: int
    seed: int
    documents: NotRequired[int]  # their number, if documents were resampled instead of lines
    measures: NotRequired[list[str]]  # those of the audit that have intervals and tests
    slices: NotRequired[list[RankedSlice]]
    bands: NotRequired[Bands]
    tagger: NotRequired[str]


class ComputedRanking(RankingFacts):
    systems: list[ComputedSystem]
    pairs: list[ComputedPair]


class RankingSummary(RankingFacts, Signatures):
    systems: list[RankedSystem]  # best first
    pairs: list[RankedPair]
    corpus: str
    train: str | None
    baseline: str | None
    unreferenced: bool
    estimate: bool
    groups: list[SeedGroup]


class PhraseCounts(TypedDict):
    f1: float | None
    output: int
    expected: int


class PhraseRow(PhraseCounts):
    term: str | None
    phrase: str
    matched: int
    missing_in: list[int]


class PhraseTotals(PhraseCounts):
    clipped_f1: float | None


class ComputedPhrases(PhraseTotals):
    line_f1: float | None
    phrases: list[PhraseRow]


class PhrasesSummary(ComputedPhrases):
    translation: str
    corpus: str


class UntranslatedWord(TypedDict):
    word: str
    count: int
    best: str  # its best entry in the lexical table


class ComputedUntranslated(TypedDict):
    clean_share: float | None
    non_translations: int
    non_translation_share: float | None
    not_in_table: int
    oov: int
    oov_share: float | None
    table_entries: int
    self_entry_share: float | None
    words: list[UntranslatedWord]


class UntranslatedSummary(ComputedUntranslated):
    translation: str
    corpus: str
    train: str
