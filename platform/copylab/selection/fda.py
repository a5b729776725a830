"""Feature decay (FDA5; Biçici 2018).

With W source tokens in the pool, C(f) occurrences of a feature f there, and k in the selection:

    initial(f) = ln(W / C(f))^i · |f|^l
    value(f)   = initial(f) · d^k · (1 + k)^(−c)
    score(S)   = |S|^(−s) · Σ value(f)     over every occurrence of a feature in S

With target decay, the score is multiplied by the factor of `novelty`, to the power β.

The best sentence is selected, k is updated, and so on. Ties go to the lower line. Scores only fall,
so a stale score is an upper bound. Each round re-scores the sentences whose bounds reach a
threshold, the floor, in memory order and on all cores. Those still above the floor go into a heap.
The heap's top is selected once its score is fresh. No other sentence can be better, so the ranking
is exact.
"""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from copylab.arrays.compiled import compiled_in_place, prefetch
from copylab.arrays.ragged import Array, Ragged
from copylab.runtime.work import SERIAL, Executor, Progress, no_progress
from copylab.selection import novelty
from copylab.selection.budget import Budget, Ranking
from copylab.selection.novelty import Targets

# d^k leaves the range of a double in long selections. Sums outside this range use logs.
_SMALLEST_SUM, _LARGEST_SUM = 1e-280, 1e280
_LOG_OF_NOTHING = -700.0  # a smaller value is lost in any such sum, and slow to add
# Log scores are rounded to 1e-12, so that the order of a sum's terms does not decide a tie.
_GRID = 2.0**40
_GONE = math.nan  # the bound of a sentence that is taken or has no feature; it reaches no floor
_BAND, _SAMPLE = 1 / 16, 4_096  # a floor is set to let this share of a sample of bounds through
_PART_LINES = 500_000  # a thread re-scores this many at a time
_AHEAD = 8  # features are prefetched this many sentences ahead
_RESCORINGS_A_CALL = 200_000  # between calls, progress is shown and Ctrl-C is handled


@dataclass(frozen=True)
class Settings:
    idf_exponent: float = 1.0  # i
    length_exponent: float = 1.0  # l
    decay: float = 0.5  # d
    decay_exponent: float = 0.0  # c
    sentence_exponent: float = 1.0  # s
    target_decay: float = 0.0  # β

    def log_initial(self, counts: Array, feature_lengths: Array, words: int) -> Array:
        logs: Array = self.length_exponent * np.log(feature_lengths)
        if self.idf_exponent:
            with np.errstate(divide="ignore"):
                logs += self.idf_exponent * np.log(np.log(max(words, 1) / np.maximum(counts, 1)))
        return logs

    def log_decayed(self, taken: Array) -> Array:
        logs: Array = taken * math.log(self.decay) - self.decay_exponent * np.log1p(taken)
        return logs


class Sentences(NamedTuple):
    occurrences: Ragged  # of features
    lengths: Array  # in source tokens
    targets: Ragged | None = None  # token ids, which only target decay needs


class _Pool(NamedTuple):
    features: Array
    offsets: Array
    log_scale: Array  # ln |S|^(−s)
    costs: Array
    bounds: Array
    log_novelty: Array  # β · ln of the target's factor, as it was last computed


class _Values(NamedTuple):
    log_initial: Array
    taken: Array  # k
    logs: Array
    plain: Array
    log_decay: float
    decay_exponent: float
    target_decay: float


def rank(
    sentences: Sentences,
    log_initial: Array,
    budget: Budget,
    settings: Settings,
    threads: Executor = SERIAL,
    progress: Progress = no_progress,
) -> Ranking:
    occurrences, lengths, target_ids = sentences
    targets = novelty.start(target_ids if settings.target_decay else None, settings.decay)
    with np.errstate(over="ignore"):
        values = _Values(
            log_initial,
            np.zeros(len(log_initial), np.int64),
            log_initial.copy(),
            np.exp(log_initial),
            math.log(settings.decay),
            float(settings.decay_exponent),
            float(settings.target_decay if target_ids else 0),
        )
    pool = _Pool(
        occurrences.values.view(np.uint32),  # an unsigned index needs no check of its sign
        occurrences.offsets,
        -settings.sentence_exponent * np.log(np.maximum(lengths, 1)),
        budget.costs(lengths).astype(np.int64),
        np.where(occurrences.lengths, math.inf, _GONE),
        np.zeros(len(lengths)),
    )
    available = int(pool.costs[occurrences.lengths > 0].sum())
    limit = min(budget.limit or available, available)
    band, taken, scores = (np.empty(len(lengths), kind) for kind in (np.int64, np.int64, float))
    parts = list(pairwise([*range(0, len(lengths), _PART_LINES), len(lengths)]))
    count = spent = 0
    while spent < limit:
        floor = _floor(pool.bounds)
        refresh = partial(_refreshed, pool, values, targets, floor, band)
        heap = np.concatenate(list(threads.map(refresh, parts)))
        heap = heap[np.argsort(-pool.bounds[heap], kind="stable")]  # a sorted array is a heap
        keys, size = pool.bounds[heap], len(heap)
        while size and spent < limit:
            targets = novelty.with_room(targets)
            size, count, spent = _take(
                pool, values, targets, floor, heap, keys, size, taken, scores, count, spent, limit
            )
            progress("Selecting", min(spent, limit), limit)
    return Ranking(taken[:count].copy(), scores[:count].copy())


def _floor(bounds: Array) -> float:
    sample = bounds[:: len(bounds) // _SAMPLE + 1]
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return -math.inf
    place = len(sample) - 1 - int(len(sample) * _BAND)
    return float(np.partition(sample, place)[place])


def _refreshed(
    pool: _Pool, values: _Values, targets: Targets, floor: float, band: Array, part: tuple[int, int]
) -> Array:
    first, stop = part
    own = band[first:stop]
    return own[: _refresh(pool, values, targets, floor, own, first)]


@compiled_in_place
def _refresh(
    pool: _Pool, values: _Values, targets: Targets, floor: float, band: Array, first: int
) -> int:
    """Re-score a part's sentences that reach the floor. List in `band` those that still do."""
    stale = kept = 0
    bounds = pool.bounds[first : first + len(band)]
    for at in range(len(band)):
        band[np.uint64(stale)] = first + at
        stale += bounds[at] >= floor
    for at in range(stale):
        if at + 2 * _AHEAD < stale:
            far, near = band[at + 2 * _AHEAD], band[at + _AHEAD]
            prefetch(pool.offsets, far)
            prefetch(pool.log_scale, far)
            prefetch(pool.log_novelty, far)
            for place in range(pool.offsets[near], pool.offsets[near + 1] + 15, 16):
                prefetch(pool.features, place)
        band[kept] = band[at]
        kept += _rescored(pool, values, targets, band[at], floor) >= floor
    return kept


@compiled_in_place
def _rescored(pool: _Pool, values: _Values, targets: Targets, sentence: int, floor: float) -> float:
    """Return a sentence's log score. Below the floor, skip the slow target part: it is a bound."""
    source = _log_sum(pool, values, sentence) + pool.log_scale[sentence]
    score = np.rint((source + pool.log_novelty[sentence]) * _GRID) / _GRID
    if values.target_decay and score >= floor:
        pool.log_novelty[sentence] = values.target_decay * novelty.log_factor(targets, sentence)
        score = np.rint((source + pool.log_novelty[sentence]) * _GRID) / _GRID
    pool.bounds[sentence] = score
    return float(score)


@compiled_in_place
def _log_sum(pool: _Pool, values: _Values, sentence: int) -> float:
    features = pool.features[pool.offsets[sentence] : pool.offsets[sentence + 1]]
    total = other = 0.0  # two sums, so that neither waits for the other
    for pair in range(len(features) // 2):
        total += values.plain[features[np.uint64(2 * pair)]]
        other += values.plain[features[np.uint64(2 * pair + 1)]]
    total += other + (values.plain[features[-1]] if len(features) % 2 else 0.0)
    if _SMALLEST_SUM < total < _LARGEST_SUM:
        return math.log(total)
    total, shift = 0.0, -math.inf
    for feature in features:
        shift = max(shift, values.logs[feature])
    if shift == -math.inf:
        return shift
    for feature in features:
        total += math.exp(values.logs[feature] - shift)
    return shift + math.log(total)


@compiled_in_place
def _decay(pool: _Pool, values: _Values, sentence: int) -> None:
    for at in range(pool.offsets[sentence], pool.offsets[sentence + 1]):
        feature = pool.features[at]
        values.taken[feature] += 1
        k = values.taken[feature]
        log = values.log_initial[feature] + k * values.log_decay
        if values.decay_exponent:
            log -= values.decay_exponent * math.log1p(k)
        values.logs[feature] = log
        values.plain[feature] = math.exp(log) if log > _LOG_OF_NOTHING else 0.0


@compiled_in_place
def _precedes(score: float, sentence: int, other_score: float, other: int) -> bool:
    return score > other_score or (score == other_score and sentence < other)


@compiled_in_place
def _sink(heap: Array, keys: Array, size: int, sentence: int, score: float) -> int:
    """Put a sentence at the top of the heap and let it sink. Return its final position."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _precedes(keys[child + 1], heap[child + 1], keys[child], heap[child])
        if _precedes(score, sentence, keys[child], heap[child]):
            break
        heap[at], keys[at] = heap[child], keys[child]
        at = child
    heap[at], keys[at] = sentence, score
    return at


@compiled_in_place
def _take(
    pool: _Pool,
    values: _Values,
    targets: Targets,
    floor: float,
    heap: Array,
    keys: Array,
    size: int,
    taken: Array,
    scores: Array,
    count: int,
    spent: int,
    limit: int,
) -> tuple[int, int, int]:
    """Select sentences from the heap. One that falls below the floor waits for a later round."""
    for _ in range(_RESCORINGS_A_CALL):
        if not size or spent >= limit or novelty.is_full(targets):
            break
        sentence = heap[0]
        for runner_up in heap[1 : min(size, 3)]:
            prefetch(pool.features, pool.offsets[runner_up])
        score = _rescored(pool, values, targets, sentence, floor)
        if score >= floor:
            if _sink(heap, keys, size, sentence, score):
                continue
            taken[count], scores[count], pool.bounds[sentence] = sentence, score, _GONE
            count, spent = count + 1, spent + pool.costs[sentence]
            _decay(pool, values, sentence)
            if values.target_decay:
                novelty.take(targets, sentence)
        size -= 1
        _sink(heap, keys, size, heap[size], keys[size])
    return size, count, spent
