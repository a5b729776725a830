"""Examples by feature decay: FDA5, with one sentence's n-grams as the features.

The formula is that of `selection.fda`, with s = 0.5, and a feature counts once in a candidate.

An inverted index gives every candidate's score, and those above a floor make a shortlist. Scores
only fall, so while the shortlist's best is above the floor, no other candidate can beat it. In the
same way, one is scored again only if its old score beats the best so far. The choice is exact.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.selection import fda
from copylab.selection.examples.method import Choices, Query, mapped, save
from copylab.selection.ngrams import Ngrams

ORDER = 3
# The budget counts pairs, not words. With s = 1 it would be spent on very short ones.
SETTINGS = fda.Settings(sentence_exponent=0.5)
_WORDS = "words.json"
_ID_BITS = 32
_SAMPLE_STEP = 64  # the floor is set from a sample of the scores
_IN_SAMPLE = 2  # so many of those reach it, for each example that is still wanted
_TIE = 1 + 1e-12  # so that the order of a sum's terms does not decide a tie


class FeatureDecay:
    libraries: ClassVar[tuple[str, ...]] = ()

    @staticmethod
    def build(folder: Path, sources: Ragged, words: Sequence[str]) -> None:
        ngrams = Ngrams(sources, words, ORDER)
        found = ngrams.occurrences(ngrams.text)
        counts = np.bincount(found.values, minlength=len(ngrams))
        rows = np.repeat(np.arange(len(sources)), found.lengths)
        features = _grouped(rows, found.values)
        rows_of = _grouped(found.values, rows)
        prefixes, last_words = ngrams.links
        keys = _key(prefixes, last_words)
        by_key = np.argsort(keys)
        (folder / _WORDS).write_text(json.dumps(ngrams.words), encoding="utf-8")
        save(
            folder,
            keys=keys[by_key],
            key_features=by_key.astype(np.int32),
            initial=np.exp(SETTINGS.log_initial(counts, ngrams.orders, len(sources.values))),
            scales=sources.lengths ** -float(SETTINGS.sentence_exponent),
            features=features.values,
            feature_offsets=features.offsets,
            rows=rows_of.values,
            row_offsets=rows_of.offsets,
        )

    def __init__(self, folder: Path, rows: int) -> None:
        words = json.loads((folder / _WORDS).read_bytes())
        self._word_ids = dict(zip(words, range(len(words)), strict=True))
        self._keys, self._key_features = mapped(folder, "keys"), mapped(folder, "key_features")
        self._initial, self._scales = mapped(folder, "initial"), mapped(folder, "scales")
        self._features = Ragged(mapped(folder, "features"), mapped(folder, "feature_offsets"))
        self._rows = Ragged(mapped(folder, "rows"), mapped(folder, "row_offsets"))

    def __call__(self, query: Query) -> Choices:
        wanted = self._ngrams_of(query.words)
        values, scales = self._initial[wanted], self._scales
        features, offsets = self._features.values, self._features.offsets
        barred = [] if query.own_row is None else [query.own_row]
        chosen: Choices = []
        while len(chosen) < query.wanted:
            sums = np.zeros(len(scales))
            _add_values(self._rows.values, self._rows.offsets, wanted, values, sums)
            sums[barred + [row for row, _ in chosen]] = 0
            floor = _floor(
                sums[::_SAMPLE_STEP] * scales[::_SAMPLE_STEP], query.wanted - len(chosen)
            )
            rows = np.empty(len(sums), np.uint32)
            rows = rows[: _list_above(sums, scales, floor, rows)]
            bounds, before = sums[rows] * scales[rows], len(chosen)
            while len(chosen) < query.wanted:
                at = _best(features, offsets, scales, wanted, values, rows, bounds, floor)
                if at < 0:
                    break
                row = int(rows[at])
                chosen.append((row, math.log(bounds[at])))
                bounds[at] = 0
                shown = features[offsets[row] : offsets[row + 1]]
                values[shown.take(shown.searchsorted(wanted), mode="clip") == wanted] *= (
                    SETTINGS.decay
                )
            if len(chosen) == before:
                break
        return chosen

    def _ngrams_of(self, tokens: list[str]) -> Array:
        """The sentence's distinct n-grams that the pool has, as features in ascending order."""
        words = np.array([self._word_ids.get(token, -1) for token in tokens], np.int64)
        found = [words]  # for each n, the feature that starts at each token, or -1
        for n in range(1, ORDER):
            prefixes, last_words = found[-1][:-1], words[n:]
            keys = _key(prefixes, last_words)
            at = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
            known = (prefixes >= 0) & (last_words >= 0) & (self._keys[at] == keys)
            found.append(np.where(known, self._key_features[at], -1))
        features = np.unique(np.concatenate(found))
        return features[features >= 0]


def _key(firsts: Array, seconds: Array) -> Array:
    """Two ids as one number, which sorts by the first."""
    keys: Array = firsts.astype(np.int64) << _ID_BITS | seconds
    return keys


def _grouped(owners: Array, members: Array) -> Ragged:
    """For each owner, its distinct members in ascending order."""
    keys = np.sort(_key(owners, members))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return Ragged.from_lengths(keys.astype(np.uint32), np.bincount(keys >> _ID_BITS))


def _floor(sample: Array, examples: int) -> float:
    """Just below a score, so that all which tie with that one are above the floor."""
    place = len(sample) - _IN_SAMPLE * examples
    return float(np.partition(sample, place)[place]) * (1 - 1e-9) if place > 0 else 0.0


@compiled_in_place
def _add_values(rows: Array, offsets: Array, wanted: Array, values: Array, sums: Array) -> None:
    for at in range(len(wanted)):
        value = values[at]
        for row in rows[offsets[wanted[at]] : offsets[wanted[at] + 1]]:
            sums[row] += value


@compiled_in_place
def _list_above(sums: Array, scales: Array, floor: float, rows: Array) -> int:
    count = 0
    for row in range(len(sums)):
        if sums[row] * scales[row] > floor:
            rows[count], count = row, count + 1
    return count


@compiled_in_place
def _best(
    features: Array,
    offsets: Array,
    scales: Array,
    wanted: Array,
    values: Array,
    rows: Array,
    bounds: Array,
    floor: float,
) -> int:
    """The place in `rows` of the first with the highest score, or -1 if none is above the floor."""
    best, to_beat = -1, floor
    for at, row in enumerate(rows):
        if bounds[at] > to_beat:
            own = features[offsets[row] : offsets[row + 1]]
            bounds[at] = scales[row] * _shared_value(own, wanted, values)
            if bounds[at] > to_beat:
                best, to_beat = at, bounds[at] * _TIE
    return best


@compiled_in_place
def _shared_value(own: Array, wanted: Array, values: Array) -> float:
    """Sum the values of the features that are in both ascending lists."""
    total, at = 0.0, 0
    for feature in own:
        while at < len(wanted) and wanted[at] < feature:
            at += 1
        if at == len(wanted):
            break
        if wanted[at] == feature:
            total += values[at]
    return total
