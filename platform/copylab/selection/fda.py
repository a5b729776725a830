"""Feature decay (FDA5; Biçici 2018).

With W source tokens in the pool, C(f) occurrences of a feature f there, and k in what is taken:

    initial(f) = ln(W / C(f))^i · |f|^l
    value(f)   = initial(f) · d^k · (1 + k)^(−c)
    score(S)   = |S|^(−s) · Σ value(f)     over every occurrence of a feature in S

The best sentence is taken, k is updated, and so on. Ties go to the lower line. Scores only fall,
so a stale score is an upper bound, and it is enough to re-score the top of a heap.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from copylab.compiled import compiled
from copylab.ragged import Array, Ragged
from copylab.selection.budget import Budget, Ranking
from copylab.work import Progress, no_progress

# d^k leaves the range of a double in long selections. Sums outside these are redone in logs.
_SMALLEST_SUM, _LARGEST_SUM = 1e-280, 1e280
# Log scores are rounded to 1e-12, so that the order of a sum's terms does not decide a tie.
_GRID = 2.0**40
_RESCORINGS_A_CALL = 500_000  # between calls, progress is shown and Ctrl-C is heard


@dataclass(frozen=True)
class Settings:
    idf_exponent: float = 1.0  # i
    length_exponent: float = 1.0  # l
    decay: float = 0.5  # d
    decay_exponent: float = 0.0  # c
    sentence_exponent: float = 1.0  # s


class _Pool(NamedTuple):
    features: Array
    offsets: Array
    log_scale: Array  # ln |S|^(−s)
    costs: Array


class _Values(NamedTuple):
    log_initial: Array
    taken: Array  # k
    logs: Array
    plain: Array
    log_decay: float
    decay_exponent: float


def rank(
    occurrences: Ragged,
    lengths: Array,
    feature_lengths: Array,
    budget: Budget,
    settings: Settings,
    progress: Progress = no_progress,
) -> Ranking:
    """Rank a pool, given each sentence's feature occurrences and its length in tokens."""
    counts = np.bincount(occurrences.values, minlength=len(feature_lengths))
    log_initial = _log_initial(counts, feature_lengths, int(lengths.sum()), settings)
    with np.errstate(over="ignore"):
        values = _Values(
            log_initial,
            np.zeros(len(counts), np.int64),
            log_initial.copy(),
            np.exp(log_initial),
            math.log(settings.decay),
            float(settings.decay_exponent),
        )
    log_scale = -settings.sentence_exponent * np.log(np.maximum(lengths, 1))
    pool = _Pool(occurrences.values, occurrences.offsets, log_scale, budget.costs(lengths))

    candidates = np.flatnonzero(occurrences.lengths)
    scores = _score_all(pool, values, candidates)
    best_first = np.argsort(-scores, kind="stable")  # a sorted array is a heap
    heap, scores = candidates[best_first], scores[best_first]
    available = int(pool.costs[candidates].sum())
    limit = min(budget.limit or available, available)
    size, spent = len(heap), 0
    while spent < limit:
        size, spent = _take(pool, values, heap, scores, size, spent, limit)
        progress("Selecting", min(spent, limit), limit)
    return Ranking(heap[size:][::-1].copy(), scores[size:][::-1].copy())


def _log_initial(counts: Array, feature_lengths: Array, words: int, settings: Settings) -> Array:
    logs: Array = settings.length_exponent * np.log(feature_lengths)
    if settings.idf_exponent:
        with np.errstate(divide="ignore"):
            logs += settings.idf_exponent * np.log(np.log(max(words, 1) / np.maximum(counts, 1)))
    return logs


@compiled
def _log_score(pool: _Pool, values: _Values, sentence: int) -> float:
    start, end = pool.offsets[sentence], pool.offsets[sentence + 1]
    total, shift = 0.0, 0.0
    for at in range(start, end):
        total += values.plain[pool.features[at]]
    if not _SMALLEST_SUM < total < _LARGEST_SUM:
        total, shift = 0.0, -math.inf
        for at in range(start, end):
            shift = max(shift, values.logs[pool.features[at]])
        if shift == -math.inf:
            return shift
        for at in range(start, end):
            total += math.exp(values.logs[pool.features[at]] - shift)
    return float(np.rint((shift + math.log(total) + pool.log_scale[sentence]) * _GRID) / _GRID)


@compiled
def _score_all(pool: _Pool, values: _Values, sentences: Array) -> Array:
    scores = np.empty(len(sentences))
    for index, sentence in enumerate(sentences):
        scores[index] = _log_score(pool, values, sentence)
    return scores


@compiled
def _decay(pool: _Pool, values: _Values, sentence: int) -> None:
    for at in range(pool.offsets[sentence], pool.offsets[sentence + 1]):
        feature = pool.features[at]
        values.taken[feature] += 1
        k = values.taken[feature]
        values.logs[feature] = (
            values.log_initial[feature]
            + k * values.log_decay
            - values.decay_exponent * math.log1p(k)
        )
        values.plain[feature] = math.exp(values.logs[feature])


@compiled
def _precedes(score: float, sentence: int, other_score: float, other: int) -> bool:
    return score > other_score or (score == other_score and sentence < other)


@compiled
def _sink(heap: Array, scores: Array, size: int, sentence: int, score: float) -> int:
    """Put a sentence at the top of the heap and let it sink. Returns where it rests."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _precedes(
            scores[child + 1], heap[child + 1], scores[child], heap[child]
        ):
            child += 1
        if _precedes(score, sentence, scores[child], heap[child]):
            break
        heap[at], scores[at] = heap[child], scores[child]
        at = child
    heap[at], scores[at] = sentence, score
    return at


@compiled
def _take(
    pool: _Pool, values: _Values, heap: Array, scores: Array, size: int, spent: int, limit: int
) -> tuple[int, int]:
    """Take some sentences. As in heapsort, each goes to the slot that the heap gives up."""
    for _ in range(_RESCORINGS_A_CALL):
        if spent >= limit:
            break
        sentence = heap[0]
        score = _log_score(pool, values, sentence)
        if _sink(heap, scores, size, sentence, score) == 0:
            size -= 1
            _sink(heap, scores, size, heap[size], scores[size])
            heap[size], scores[size] = sentence, score
            _decay(pool, values, sentence)
            spent += pool.costs[sentence]
    return size, spent
