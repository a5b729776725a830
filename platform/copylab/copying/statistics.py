"""Counts of copied tokens: by side, word, sentence and origin."""

from typing import Any

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import SIDES

_COUNTED = ("tokens", "eligible", "copied")


def rates(tokens: int, eligible: int, copied: int) -> dict[str, Any]:
    """The rate over eligible tokens is the one in Knowles and Koehn's Table 1."""
    return {
        "tokens": tokens,
        "eligible": eligible,
        "copied": copied,
        "rate": copied / eligible if eligible else None,
        "rate_of_all": copied / tokens if tokens else None,
    }


class Tally:
    def __init__(self, eligible: Array, origins: int) -> None:
        self._eligible = eligible
        self.seen = np.zeros((len(SIDES), len(eligible)), np.int64)  # by side and token id
        self.copied = np.zeros_like(self.seen)
        self._by_origin = np.zeros((origins, len(SIDES), len(_COUNTED)), np.int64)
        self._pairs_by_origin = np.zeros(origins, np.int64)
        self._pairs_by_copies = np.zeros(1, np.int64)

    def add(
        self, ids: tuple[Ragged, Ragged], labels: tuple[Ragged, Ragged], origins: Array
    ) -> None:
        for side, (tokens, copied) in enumerate(zip(ids, labels, strict=True)):
            counts = self.seen[side], self.copied[side], self._by_origin[:, side]
            _add(tokens.values, tokens.offsets, copied.values, origins, self._eligible, *counts)
        self._pairs_by_origin += np.bincount(origins, minlength=len(self._pairs_by_origin))
        histogram = np.bincount(labels[0].sums(), minlength=len(self._pairs_by_copies))
        histogram[: len(self._pairs_by_copies)] += self._pairs_by_copies
        self._pairs_by_copies = histogram

    def summary(self) -> dict[str, Any]:
        def sides(counts: Array) -> dict[str, Any]:
            return {side: rates(*row) for side, row in zip(SIDES, counts.tolist(), strict=True)}

        by_origin = zip(self._pairs_by_origin.tolist(), self._by_origin, strict=True)
        return {
            "pairs": int(self._pairs_by_origin.sum()),
            **sides(self._by_origin.sum(axis=0)),
            "pairs_by_copies": self._pairs_by_copies.tolist(),
            "origins": [{"pairs": pairs, **sides(counts)} for pairs, counts in by_origin],
        }


@compiled
def _add(
    ids: Array,
    offsets: Array,
    labels: Array,
    origins: Array,
    eligible: Array,
    seen: Array,
    copied: Array,
    by_origin: Array,
) -> None:
    for pair, origin in enumerate(origins):
        can = did = 0
        for at in range(offsets[pair], offsets[pair + 1]):
            seen[ids[at]] += 1
            copied[ids[at]] += labels[at]
            can, did = can + eligible[ids[at]], did + labels[at]
        for counted, count in enumerate((offsets[pair + 1] - offsets[pair], can, did)):
            by_origin[origin, counted] += count
