"""The n-grams that an output shares with its reference, which chrF and BLEU are made of."""

import numpy as np

from copylab.compiled import compiled
from copylab.ragged import Array, Ragged

_FREE = -1


def matches(output: Ragged, reference: Ragged, order: int) -> Array:
    """For each pair of rows and each n, clipped. Items are any numbers from 0."""
    return _matches(output.values, output.offsets, reference.values, reference.offsets, order)


@compiled
def _matches(
    one: Array, one_offsets: Array, other: Array, other_offsets: Array, order: int
) -> Array:
    """An n-gram is known by its slot in a table. Its key is its prefix's slot and its last item."""
    shared = np.zeros((len(one_offsets) - 1, order), np.int64)
    for row in range(len(shared)):
        first = one[one_offsets[row] : one_offsets[row + 1]]
        items = np.concatenate((first, other[other_offsets[row] : other_offsets[row + 1]]))
        size = 1
        while size < 2 * len(items):
            size *= 2
        slots, keys = np.zeros(len(items), np.int64), np.empty(size, np.int64)
        unmatched = np.empty(size, np.int32)
        for n in range(order):
            keys[:], unmatched[:] = _FREE, 0
            for start in range(len(items) - n):
                if start < len(first) <= start + n:
                    continue
                key = slots[start] << 32 | items[start + n]
                slot = (key * 0x2545F4914F6CDD1D >> 32) & (size - 1)
                while keys[slot] != key and keys[slot] != _FREE:
                    slot = (slot + 1) & (size - 1)
                keys[slot], slots[start] = key, slot
                if start < len(first):
                    unmatched[slot] += 1
                elif unmatched[slot]:
                    unmatched[slot] -= 1
                    shared[row, n] += 1
    return shared
