"""Rows of unequal length, stored in two flat arrays. The algorithms get sentences in this form."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def from_lengths(cls, values: Array, lengths: Array) -> Self:
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(values, offsets)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]], dtype: DTypeLike = np.int32) -> Self:
        values = np.fromiter(chain.from_iterable(rows), dtype)
        return cls.from_lengths(values, np.fromiter(map(len, rows), np.int64))

    @classmethod
    def concatenate(cls, parts: Iterable["Ragged"]) -> Self:
        parts = list(parts)
        return cls.from_lengths(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Array]:
        return (self.values[start:end] for start, end in pairwise(self.offsets.tolist()))

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def are_filled(self) -> Array:
        """Whether each row has a value."""
        return self.offsets[1:] > self.offsets[:-1]

    def with_values(self, values: Array) -> "Ragged":
        return Ragged(values, self.offsets)

    def mapped(self, table: Array) -> "Ragged":
        """Each value v becomes `table[v]`."""
        return self.with_values(table[self.values])

    def where(self, keep: Array) -> "Ragged":
        """The rows at which `keep` is true."""
        lengths = self.lengths
        return Ragged.from_lengths(self.values[np.repeat(keep, lengths)], lengths[keep])

    def emptied(self, drop: Array) -> "Ragged":
        """Keep all rows, but empty those at which `drop` is true."""
        return Ragged.from_lengths(self.where(~drop).values, self.lengths * ~drop)

    def sums(self) -> Array:
        """The sum of each row."""
        running = np.concatenate([[0], np.cumsum(self.values, dtype=np.int64)])
        return np.diff(running[self.offsets])
