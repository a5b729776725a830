"""Compiled loops over ragged rows, for what NumPy does slowly or while holding the GIL."""

import numpy as np

from copylab.arrays.compiled import compiled, compiled_in_place
from copylab.arrays.ragged import Array, Ragged


def take(rows: Ragged, chosen: Array) -> Ragged:
    starts = rows.offsets[chosen]
    lengths = rows.offsets[chosen + 1] - starts
    return Ragged.from_lengths(_gathered(rows.values, starts, lengths), lengths)


def mapped(rows: Ragged, table: Array) -> Ragged:
    found = np.empty(len(rows.values), table.dtype)
    _look_up(rows.values, table, found)
    return rows.with_values(found)


def counted(values: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)
    _count(values, counts)
    return counts


@compiled_in_place
def _look_up(values: Array, table: Array, found: Array) -> None:
    for at in range(len(values)):
        found[at] = table[values[at]]


@compiled_in_place
def _count(values: Array, counts: Array) -> None:
    for value in values:
        counts[np.uint32(value)] += 1


@compiled
def _gathered(values: Array, starts: Array, lengths: Array) -> Array:
    gathered, count = np.empty(lengths.sum(), values.dtype), 0
    for row, start in enumerate(starts):
        for value in values[start : start + lengths[row]]:
            gathered[count] = value
            count += 1
    return gathered
