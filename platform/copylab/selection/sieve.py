"""Ruling out the sentences whose scores are below a floor, much more quickly than scoring them.

The sieve adds up whole numbers that stand for the features' values, rounded up. It also leaves out
the features that have decayed to almost nothing, which soon are most. So it may let a sentence
through that is just below the floor, but it never stops one that reaches it.
"""

import math
from collections.abc import Sequence

import numpy as np

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.selection import scores
from copylab.selection.scores import Scorer

_UNIT = 2.0**12  # the sum of weights that the shortest sentence needs
_RANGE = 13.8  # as a log, what fits in the other 20 bits
_MARGIN = 1e-4  # far more than the error of single precision
_SLACK = 1 / 8  # the features that are left out give a sentence at most this share of the floor
_ROUNDS = 24  # that should hold for so many rounds, since mending it takes a pass over all features
_WORTH_PRUNING = 0.55  # the share of the features that would remain
_SAMPLE, _BLOCK = 512, 2_048
_ONE = np.uint64(1)


class Sieve:
    """Threads may sift different parts at once, between two calls of `lower`."""

    def __init__(self, scorer: Scorer, parts: Sequence[range]) -> None:
        self._scorer = scorer
        self._whole = {
            part: Ragged(scorer.features, scorer.offsets[part.start : part.stop + 1])
            for part in parts
        }
        self._lists, self._floors = dict(self._whole), list[float]()
        self._largest_scale = float(scorer.log_scale.max())
        self._needs = np.concatenate(
            [self._need(scorer.log_scale[p.start : p.stop]) for p in parts]
        )
        # No sentence has more features for each unit of its need.
        self._density = max(
            float((lists.lengths / self._needs[part.start : part.stop]).max())
            for part, lists in self._whole.items()
        )
        self._cut = math.inf  # features whose log values are below it may be left out

    def lower(self, floor: float) -> None:
        """Set the next floor, with the values that the features have by now."""
        self._floors.append(floor)
        highest_cut = floor - self._largest_scale + math.log(_SLACK / (self._density * _UNIT))
        if self._cut > highest_cut:
            fall = (self._floors[0] - floor) / max(len(self._floors) - 1, 1)
            self._lists, self._cut = dict(self._whole), highest_cut - _ROUNDS * fall
        logs = scores.log_values(self._scorer)
        self._matters = logs >= self._cut
        rest = floor + math.log1p(-_SLACK * math.exp(self._cut - highest_cut))
        self._weights = _whole_numbers(logs + (self._largest_scale - rest), +1)

    def sift(self, part: range) -> Array:
        """The part's sentences that may reach the floor."""
        lists = self._lists[part] = self._pruned(self._lists[part])
        found, sums = np.empty(len(part), np.uint32), np.empty(_BLOCK + 1, np.uint64)
        needs = self._needs[part.start : part.stop]
        count = _sift(lists.values, lists.offsets, self._weights, needs, sums, found)
        return found[:count] + np.uint32(part.start)

    def note_novelty(self, sentences: Array) -> None:
        """A sentence whose target has decayed needs more from its source."""
        logs = self._scorer.log_scale[sentences] + self._scorer.log_novelty[sentences]
        self._needs[sentences] = self._need(logs)

    def _need(self, log_factors: Array) -> Array:
        """The sum of weights at which a sentence reaches the floor, rounded down."""
        return _whole_numbers(self._largest_scale - log_factors, -1)

    def _pruned(self, lists: Ragged) -> Ragged:
        features = lists.values[lists.offsets[0] : lists.offsets[-1]]
        sample = self._matters[features[:: len(features) // _SAMPLE + 1]]
        if len(self._floors) == 1 or sample.sum() >= _WORTH_PRUNING * len(sample):
            return lists
        if lists.values is not self._scorer.features:  # our own copy is pruned in place
            _prune(lists.values, lists.offsets, self._matters, lists.values, lists.offsets)
            return lists
        kept, ends = np.empty(len(features) + 1, np.uint32), np.zeros_like(lists.offsets)
        _prune(lists.values, lists.offsets, self._matters, kept, ends)
        kept.resize(int(ends[-1]), refcheck=False)
        return Ragged(kept, ends)


def _whole_numbers(logs: Array, rounding: int) -> Array:
    """Round up if `rounding` is 1, and down if it is -1."""
    numbers = np.exp(logs.clip(-_RANGE, _RANGE).astype(np.float32))
    numbers *= _UNIT * (1 + rounding * _MARGIN)
    numbers += max(rounding, 0)
    return numbers.astype(np.uint32)


@compiled_in_place
def _sift(
    features: Array, offsets: Array, weights: Array, needs: Array, sums: Array, found: Array
) -> int:
    """A sentence's sum is the difference of two running sums, so its length causes no branch."""
    total = before = sentence = count = np.uint64(0)
    for start in range(offsets[0], offsets[-1], np.uint64(_BLOCK)):
        end, sums[0] = min(start + np.uint64(_BLOCK), offsets[-1]), total
        for at in range(start, end):
            total += weights[features[at]]
            sums[at - start + _ONE] = total
        while sentence < np.uint64(len(needs)) and offsets[sentence + _ONE] <= end:
            after, found[count] = sums[offsets[sentence + _ONE] - start], sentence
            count += np.uint64(after - before >= needs[sentence])
            before, sentence = after, sentence + _ONE
    return int(count)


@compiled_in_place
def _prune(features: Array, offsets: Array, matters: Array, kept: Array, ends: Array) -> None:
    count, start = np.uint64(0), offsets[0]
    for sentence in range(1, len(offsets)):
        end = offsets[sentence]
        for at in range(start, end):
            feature = kept[count] = features[at]
            count += np.uint64(matters[feature])
        ends[sentence], start = count, end
