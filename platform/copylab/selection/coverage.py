"""SCOV and TCOV: the share of a test set's distinct n-grams that occur in the training text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from copylab.arrays import loops
from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.selection.ngrams import Ngrams

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Coverage:
    """Lists have an entry for each n. A share is None if the test set has no such n-gram."""

    test: Ngrams
    first_lines: Array  # for each n-gram, the first line of the training text that holds it
    words: list[int]  # the training words up to each size that was asked for

    def _sums(self, weights: Array) -> list[int]:
        sums = np.bincount(self.test.orders, weights, self.test.order + 1)
        return [int(total) for total in sums[1:]]

    def _shares(self, weights: Array) -> list[float | None]:
        pairs = zip(self._sums(weights * self._found), self._sums(weights), strict=True)
        return [covered / total if total else None for covered, total in pairs]

    @property
    def _found(self) -> Array:
        found: Array = self.first_lines != _NEVER
        return found

    @property
    def covered(self) -> list[int]:
        return self._sums(self._found)

    @property
    def total(self) -> list[int]:
        return self._sums(np.ones(len(self.test)))

    @property
    def shares(self) -> list[float | None]:
        return self._shares(np.ones(len(self.test)))

    @property
    def token_shares(self) -> list[float | None]:
        """The covered share of all n-gram occurrences, rather than of distinct n-grams."""
        return self._shares(self.test.counts)

    @property
    def uncovered(self) -> Array:
        return np.flatnonzero(~self._found)

    def curves(self, sizes: Sequence[int]) -> list[list[float]]:
        """For each n and each size, the share that the first `size` training lines cover."""
        orders = range(1, self.test.order + 1)
        firsts = (np.sort(self.first_lines[self.test.orders == order]) for order in orders)
        return [(np.searchsorted(f, sizes, "right") / max(len(f), 1)).tolist() for f in firsts]


def measure(
    test: Ngrams, training: Iterable[Ragged], vocabulary: Sequence[str], sizes: Sequence[int] = ()
) -> Coverage:
    word_ids, first_lines = test.word_ids(vocabulary), np.full(len(test), _NEVER)
    words: list[int] = []
    lines_before = words_before = 0
    for batch in training:
        found = test.occurrences(loops.mapped(batch, word_ids))
        _note_first_lines(found.values, found.offsets, lines_before, first_lines)
        ends = [size - lines_before for size in sizes if 0 < size - lines_before <= len(batch)]
        words += (words_before + batch.offsets[ends]).tolist()
        lines_before, words_before = lines_before + len(batch), words_before + len(batch.values)
    return Coverage(test, first_lines, words)


@compiled_in_place
def _note_first_lines(
    features: Array, offsets: Array, lines_before: int, first_lines: Array
) -> None:
    for row in range(len(offsets) - 1):
        for feature in features[offsets[row] : offsets[row + 1]]:
            first_lines[feature] = min(first_lines[feature], lines_before + row + 1)
