"""Counts of copied tokens: by side, word, sentence and origin."""

from collections.abc import Sequence

import numpy as np

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import SIDES
from copylab_schemas.summaries.copies import CopyRates, OriginRates, PairRates

_COUNTED = ("tokens", "eligible", "copied")


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def rates(tokens: int, eligible: int, copied: int) -> CopyRates:
    """The rate over eligible tokens is the one in Knowles and Koehn's Table 1."""
    return {
        "tokens": tokens,
        "eligible": eligible,
        "copied": copied,
        "rate": share(copied, eligible),
        "rate_of_all": share(copied, tokens),
    }


def _pair_rates(pairs: int, counts: Array) -> PairRates:
    source, target = counts.tolist()
    return {"pairs": pairs, "source": rates(*source), "target": rates(*target)}


class Tally:
    def __init__(self, eligible: Array, origins: int) -> None:
        self.eligible = eligible
        self.seen = np.zeros((len(SIDES), len(eligible)), np.int64)  # by side and token id
        self.copied = np.zeros_like(self.seen)
        self._by_origin = np.zeros((len(SIDES), origins, len(_COUNTED)), np.int64)
        self._pairs_by_origin = np.zeros(origins, np.int64)
        self.pairs_by_copies = np.zeros(1, np.int64)

    def add(
        self, ids: tuple[Ragged, Ragged], labels: tuple[Ragged, Ragged], origins: Array
    ) -> None:
        copies = np.empty((len(SIDES), len(origins)), np.int64)
        for side, (tokens, copied) in enumerate(zip(ids, labels, strict=True)):
            counts = self.seen[side], self.copied[side], self._by_origin[side], copies[side]
            _add(tokens.values, tokens.offsets, copied.values, origins, self.eligible, *counts)
        self._pairs_by_origin += np.bincount(origins, minlength=len(self._pairs_by_origin))
        histogram = np.bincount(copies[0], minlength=len(self.pairs_by_copies))
        histogram[: len(self.pairs_by_copies)] += self.pairs_by_copies
        self.pairs_by_copies = histogram

    def totals(self) -> PairRates:
        return _pair_rates(int(self._pairs_by_origin.sum()), self._by_origin.sum(axis=1))

    def origins(self, names: Sequence[str]) -> list[OriginRates]:
        rows = zip(
            names, self._pairs_by_origin.tolist(), self._by_origin.swapaxes(0, 1), strict=True
        )
        return [{**_pair_rates(pairs, counts), "origin": name} for name, pairs, counts in rows]


@compiled_in_place
def _add(
    ids: Array,
    offsets: Array,
    labels: Array,
    origins: Array,
    eligible: Array,
    seen: Array,
    copied: Array,
    by_origin: Array,
    copies_by_pair: Array,
) -> None:
    for pair, origin in enumerate(origins):
        eligible_tokens = copies = 0
        for at in range(np.uint64(offsets[pair]), np.uint64(offsets[pair + 1])):
            token = np.uint32(ids[at])  # numba checks the sign of any other index at each use
            seen[token] += 1
            eligible_tokens += eligible[token]
            if labels[at]:
                copied[token] += 1
                copies += 1
        tokens, copies_by_pair[pair] = offsets[pair + 1] - offsets[pair], copies
        for column, count in enumerate((tokens, eligible_tokens, copies)):
            by_origin[origin, column] += count
