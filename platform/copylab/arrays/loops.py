"""Compiled loops over ragged rows, for what NumPy does slowly or while holding the GIL."""

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged


def take(rows: Ragged, chosen: Array) -> Ragged:
    starts = rows.offsets[chosen]
    lengths = rows.offsets[chosen + 1] - starts
    return Ragged.from_lengths(_gathered(rows.values, starts, lengths), lengths)


def mapped(rows: Ragged, table: Array) -> Ragged:
    return rows.with_values(_looked_up(rows.values, table))


@compiled
def counted(values: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)
    for value in values:
        counts[np.uint32(value)] += 1
    return counts


@compiled
def _looked_up(values: Array, table: Array) -> Array:
    found = np.empty(len(values), table.dtype)
    for at, value in enumerate(values):
        found[at] = table[value]
    return found


@compiled
def _gathered(values: Array, starts: Array, lengths: Array) -> Array:
    gathered, count = np.empty(lengths.sum(), values.dtype), 0
    for row, start in enumerate(starts):
        for value in values[start : start + lengths[row]]:
            gathered[count] = value
            count += 1
    return gathered
