"""The scores of `fda`, and the decay of its features, as compiled loops."""

import math
from typing import NamedTuple

import numpy as np

from copylab.arrays.compiled import compiled_in_place, prefetch
from copylab.arrays.ragged import Array, Ragged
from copylab.selection import novelty
from copylab.selection.novelty import Targets

GONE = math.nan  # the bound of a sentence that is taken or has no feature; it reaches no floor
# d^k leaves the range of a double in long selections. Sums outside this range use logs.
_SMALLEST_SUM, _LARGEST_SUM = 1e-280, 1e280
_LOG_OF_NOTHING = -700.0  # a smaller value is lost in any such sum, and slow to add
# Log scores are rounded to 1e-12, so that the order of a sum's terms does not decide a tie.
_GRID = 2.0**40
_ONE, _TWO = np.uint64(1), np.uint64(2)


class Scorer(NamedTuple):
    """Indexes are unsigned, since numba checks the sign of any other at each use."""

    features: Array
    offsets: Array
    # By sentence:
    log_scale: Array  # ln |S|^(−s)
    log_novelty: Array  # β · ln of the target's factor, as it was last computed
    bounds: Array  # the log score, as it was last computed
    # By feature:
    log_initial: Array
    taken: Array  # k
    values: Array
    log_decay: float
    decay_exponent: float
    target_decay: float


def start(
    occurrences: Ragged,
    log_initial: Array,
    *,
    log_scale: Array,
    log_decay: float,
    decay_exponent: float,
    target_decay: float,
) -> Scorer:
    with np.errstate(over="ignore"):
        values = np.exp(log_initial)
    return Scorer(
        occurrences.values.view(np.uint32),
        occurrences.offsets.view(np.uint64),
        log_scale,
        np.zeros(len(occurrences) if target_decay else 0),
        np.where(occurrences.are_filled, math.inf, GONE),
        log_initial,
        np.zeros(len(log_initial), np.int64),
        values,
        log_decay,
        float(decay_exponent),
        float(target_decay),
    )


@compiled_in_place
def rescore(scorer: Scorer, targets: Targets, sentence: int, floor: float) -> float:
    """Return a sentence's log score. Below the floor, skip the slow target part: it is a bound."""
    source = _log_sum(scorer, sentence) + scorer.log_scale[sentence]
    if scorer.target_decay:
        if _rounded(source + scorer.log_novelty[sentence]) >= floor:
            factor = novelty.log_factor(targets, sentence)
            scorer.log_novelty[sentence] = scorer.target_decay * factor
        source += scorer.log_novelty[sentence]
    score = scorer.bounds[sentence] = _rounded(source)
    return score


@compiled_in_place
def take(scorer: Scorer, targets: Targets, sentence: int) -> None:
    scorer.bounds[sentence] = GONE
    for feature in scorer.features[scorer.offsets[sentence] : scorer.offsets[sentence + _ONE]]:
        scorer.taken[feature] += 1
        if scorer.values[feature]:
            log = _log_value(scorer, feature)
            scorer.values[feature] = math.exp(log) if log > _LOG_OF_NOTHING else 0.0
    if scorer.target_decay:
        novelty.take(targets, sentence)


def log_values(scorer: Scorer) -> Array:
    logs = np.empty_like(scorer.values)
    _log_values(scorer, logs)
    return logs


@compiled_in_place
def _log_values(scorer: Scorer, logs: Array) -> None:
    for feature in range(len(logs)):
        logs[feature] = _log_value(scorer, feature)


@compiled_in_place
def _log_value(scorer: Scorer, feature: int) -> float:
    k = scorer.taken[feature]
    log: float = scorer.log_initial[feature] + k * scorer.log_decay
    return log - scorer.decay_exponent * math.log1p(k) if scorer.decay_exponent else log


@compiled_in_place
def _log_sum(scorer: Scorer, sentence: int) -> float:
    features, values = scorer.features, scorer.values
    at, end = scorer.offsets[sentence], scorer.offsets[sentence + _ONE]
    total = other = 0.0  # two sums, so that neither waits for the other
    while at + _ONE < end:
        total += values[features[at]]
        other += values[features[at + _ONE]]
        at += _TWO
    last = values[features[end - _ONE]]
    total += other + (last if at < end else 0.0)
    if _SMALLEST_SUM < total < _LARGEST_SUM:
        return math.log(total)
    return _log_sum_of_logs(scorer, features[scorer.offsets[sentence] : end])


@compiled_in_place
def _log_sum_of_logs(scorer: Scorer, features: Array) -> float:
    total, shift = 0.0, -math.inf
    for feature in features:
        shift = max(shift, _log_value(scorer, feature))
    if shift == -math.inf:
        return shift
    for feature in features:
        total += math.exp(_log_value(scorer, feature) - shift)
    return shift + math.log(total)


@compiled_in_place
def _rounded(log_score: float) -> float:
    return float(np.rint(log_score * _GRID) / _GRID)


@compiled_in_place
def prefetch_place(scorer: Scorer, sentence: int) -> None:
    """Start to load where a sentence's features are. `prefetch_features` follows a little later."""
    prefetch(scorer.offsets, sentence)
    prefetch(scorer.log_scale, sentence)
    prefetch(scorer.bounds, sentence)
    if scorer.target_decay:
        prefetch(scorer.log_novelty, sentence)


@compiled_in_place
def prefetch_features(scorer: Scorer, sentence: int) -> None:
    first, last = scorer.offsets[sentence], scorer.offsets[sentence + _ONE] - _ONE
    for line in range(0, 64, 16):  # of the CPU's cache. A loop of fixed length needs no branch.
        prefetch(scorer.features, min(first + np.uint64(line), last))
