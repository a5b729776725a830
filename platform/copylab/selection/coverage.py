"""SCOV and TCOV: the share of a test set's distinct n-grams that occur in the training text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from copylab.ragged import Ragged
from copylab.selection.ngrams import Ngrams

ORDER = 5


@dataclass(frozen=True)
class Coverage:
    """Counts of distinct n-grams, for n = 1 to ORDER."""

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
        np.bincount(orders, minlength=ORDER + 1)[1:].tolist()
        for orders in (test.orders[seen], test.orders)
    )
    return Coverage(covered, total)
