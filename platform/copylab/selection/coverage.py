"""SCOV and TCOV: the share of a test set's distinct n-grams that occur in the training text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from copylab.pairs import SideName
from copylab.ragged import Ragged
from copylab.records import COVERAGE_ORDER
from copylab.selection.ngrams import Ngrams

NAMES: dict[SideName, str] = {"source": "scov", "target": "tcov"}


@dataclass(frozen=True)
class Coverage:
    """Counts of distinct n-grams, for n = 1 to COVERAGE_ORDER."""

    covered: list[int]
    total: list[int]

    @property
    def shares(self) -> list[float | None]:
        """None where the test set has no n-gram of that length."""
        pairs = zip(self.covered, self.total, strict=True)
        return [covered / total if total else None for covered, total in pairs]


def measure(test: Ngrams, training: Iterable[Ragged], vocabulary: Sequence[str]) -> Coverage:
    word_ids = test.word_ids(vocabulary)
    seen = np.zeros(len(test), bool)
    for batch in training:
        seen[test.occurrences(batch.mapped(word_ids)).values] = True
    covered, total = (
        np.bincount(orders, minlength=COVERAGE_ORDER + 1)[1:].tolist()
        for orders in (test.orders[seen], test.orders)
    )
    return Coverage(covered, total)


def grow(
    test: Ngrams, training: Iterable[Ragged], vocabulary: Sequence[str], sizes: Sequence[int]
) -> tuple[list[int], list[list[float]]]:
    """The words in the first so many lines, and for each n the shares that those lines cover."""
    word_ids, first_line = test.word_ids(vocabulary), np.full(len(test), np.iinfo(np.int64).max)
    words: list[int] = []
    lines_before = words_before = 0
    for batch in training:
        found = test.occurrences(batch.mapped(word_ids))
        lines = np.repeat(np.arange(len(batch)) + lines_before + 1, found.lengths)
        np.minimum.at(first_line, found.values, lines)
        ends = [size - lines_before for size in sizes if 0 < size - lines_before <= len(batch)]
        words += (words_before + batch.offsets[ends]).tolist()
        lines_before, words_before = lines_before + len(batch), words_before + len(batch.values)
    firsts = [np.sort(first_line[test.orders == order]) for order in range(1, COVERAGE_ORDER + 1)]
    return words, [(np.searchsorted(f, sizes, "right") / max(len(f), 1)).tolist() for f in firsts]
