"""Taking the best sentence again and again, without scoring them all each time.

A round sets a threshold, the floor, and finds the sentences that reach it, on all cores. Scores
only fall, so no other sentence can be the best until these are used up. For the same reason, a
stale score is an upper bound, and the top of a heap can be taken once its own score is fresh. So
the ranking is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array
from copylab.runtime.work import Executor, Progress
from copylab.selection import heap, novelty, scores
from copylab.selection.budget import Ranking
from copylab.selection.novelty import Targets
from copylab.selection.scores import Scorer
from copylab.selection.sieve import Sieve

_SHARE, _AT_LEAST = 1 / 80, 2_048  # of the sentences should reach a round's floor
_IN_SAMPLE = 32  # the floor is the score that so many sentences of a sample reach
_PART_LINES = 250_000  # a thread searches this many at a time
_SIEVE_FEATURES = 1_000_000  # with more, the sieve's weights do not fit in the CPU's cache
_AHEAD = 8  # features are prefetched this many sentences ahead
_RESCORINGS_A_CALL = 200_000  # between calls, progress is shown and Ctrl-C is handled


class _Round(NamedTuple):
    floor: float
    waiting: Array  # sentences, with the highest bound first. Each joins the heap in its turn.
    heap: Array
    keys: Array


class _Taken(NamedTuple):
    sentences: Array
    log_scores: Array
    costs: Array  # of every sentence
    limit: int


def best_first(
    scorer: Scorer,
    targets: Targets,
    costs: Array,
    limit: int,
    threads: Executor,
    progress: Progress,
) -> Ranking:
    """Take sentences until their costs reach the limit."""
    search = _Search(scorer, threads)
    taken = _Taken(np.empty(len(costs), np.int64), np.empty(len(costs)), costs, limit)
    count = spent = 0
    while spent < limit:
        round_, joined, size = search.next_round(targets), 0, 0
        while (size or joined < len(round_.waiting)) and spent < limit:
            targets = novelty.with_room(targets)
            joined, size, count, spent = _take(
                scorer, targets, round_, taken, joined, size, count, spent
            )
            progress("Selecting", min(spent, limit), limit)
    return Ranking(taken.sentences[:count].copy(), taken.log_scores[:count].copy())


class _Search:
    def __init__(self, scorer: Scorer, threads: Executor) -> None:
        self._scorer, self._threads, lines = scorer, threads, len(scorer.bounds)
        self._parts = [range(n, min(n + _PART_LINES, lines)) for n in range(0, lines, _PART_LINES)]
        step = max(int(lines * _SHARE), _AT_LEAST) // _IN_SAMPLE
        self._sample = np.arange(0, lines, step, dtype=np.uint32)
        self._sieve: Sieve | None = None

    def next_round(self, targets: Targets) -> _Round:
        scorer, floor = self._scorer, self._floor(targets)
        sieve = self._sieve_for(floor)

        def search(part: range) -> Array:
            found = sieve.sift(part) if sieve else np.arange(part.start, part.stop, dtype=np.uint32)
            above = _reaching(scorer, targets, floor, found)
            if sieve and scorer.target_decay:
                sieve.note_novelty(found)
            return above

        found = np.concatenate(list(self._threads.map(search, self._parts)))
        waiting = found[np.argsort(-scorer.bounds[found])]
        return _Round(floor, waiting, np.empty_like(waiting), np.empty(len(waiting)))

    def _floor(self, targets: Targets) -> float:
        left = _reaching(self._scorer, targets, -math.inf, self._sample)
        if len(left) <= _IN_SAMPLE:
            return -math.inf
        return float(np.partition(self._scorer.bounds[left], -_IN_SAMPLE)[-_IN_SAMPLE])

    def _sieve_for(self, floor: float) -> Sieve | None:
        if not math.isfinite(floor) or len(self._scorer.values) > _SIEVE_FEATURES:
            return None
        self._sieve = self._sieve or Sieve(self._scorer, self._parts)
        self._sieve.lower(floor)
        return self._sieve


def _reaching(scorer: Scorer, targets: Targets, floor: float, sentences: Array) -> Array:
    found = np.empty_like(sentences)
    return found[: _rescore(scorer, targets, floor, sentences, found)]


@compiled_in_place
def _rescore(scorer: Scorer, targets: Targets, floor: float, sentences: Array, found: Array) -> int:
    """Re-score the sentences whose bounds reach the floor. List those that still do."""
    stale = kept = 0
    for sentence in sentences:
        found[np.uint64(stale)] = sentence
        stale += scorer.bounds[sentence] >= floor
    for at in range(stale):
        _prefetch(scorer, found[at:stale])
        sentence = found[np.uint64(kept)] = found[at]
        kept += scores.rescore(scorer, targets, sentence, floor) >= floor
    return kept


@compiled_in_place
def _prefetch(scorer: Scorer, coming: Array) -> None:
    if len(coming) > 2 * _AHEAD:
        scores.prefetch_place(scorer, coming[2 * _AHEAD])
        scores.prefetch_features(scorer, coming[_AHEAD])


@compiled_in_place
def _take(
    scorer: Scorer,
    targets: Targets,
    round_: _Round,
    taken: _Taken,
    joined: int,
    size: int,
    count: int,
    spent: int,
) -> tuple[int, int, int, int]:
    """Go on with a round. A sentence that falls below the floor is left for a later one."""
    floor, waiting, sentences, keys = round_
    for _ in range(_RESCORINGS_A_CALL):
        joins = joined < len(waiting) and (not size or scorer.bounds[waiting[joined]] >= keys[0])
        if not (joins or size) or spent >= taken.limit or novelty.is_full(targets):
            break
        sentence = waiting[joined] if joins else sentences[0]
        score = scores.rescore(scorer, targets, sentence, floor)
        if joins:
            _prefetch(scorer, waiting[joined:])
            joined += 1
            if score >= floor:
                heap.rise(sentences, keys, size, sentence, score)
                size += 1
            continue
        if score >= keys[0]:
            taken.sentences[count], taken.log_scores[count] = sentence, score
            count, spent = count + 1, spent + taken.costs[sentence]
            scores.take(scorer, targets, sentence)
        elif score >= floor:
            heap.sink(sentences, keys, size, sentence, score)
            continue
        size -= 1
        heap.sink(sentences, keys, size, sentences[size], keys[size])
    return joined, size, count, spent
