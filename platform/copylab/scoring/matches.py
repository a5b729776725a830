"""The n-grams that an output shares with its references, which chrF and BLEU are made of."""

from collections.abc import Sequence

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged

_FREE = -1


def totals(texts: Ragged, order: int) -> Array:
    """The n-grams of each row, for each n."""
    counts: Array = np.maximum(texts.lengths[:, None] - np.arange(order), 0)
    return counts


def matches(output: Ragged, references: Sequence[Ragged], order: int) -> Array:
    """For each row and each n, clipped to the most that any one reference has.

    Items are any numbers from 0.
    """
    texts = Ragged.concatenate([output, *references])
    return _matches(texts.values, texts.offsets, len(output), order)


@compiled
def _matches(values: Array, offsets: Array, rows: int, order: int) -> Array:
    """An n-gram is known by its slot in a table. Its key is its prefix's slot and its last item."""
    shared, prefixes = np.zeros((rows, order), np.int64), np.zeros(len(values), np.int64)
    for row in range(rows):
        items, size = 0, 1
        for text in range(row, len(offsets) - 1, rows):
            items += offsets[text + 1] - offsets[text]
        while size < 2 * items:
            size *= 2
        keys, written = np.empty(size, np.int64), np.empty(size, np.int32)
        here, most = np.empty(size, np.int32), np.empty(size, np.int32)
        for n in range(order):
            keys[:], written[:], most[:] = _FREE, 0, 0
            for text in range(row, len(offsets) - 1, rows):
                here[:] = 0
                for start in range(offsets[text], offsets[text + 1] - n):
                    key = prefixes[start] << 32 | values[start + n]
                    slot = (key * 0x2545F4914F6CDD1D >> 32) & (size - 1)
                    while keys[slot] != key and keys[slot] != _FREE:
                        slot = (slot + 1) & (size - 1)
                    keys[slot], prefixes[start] = key, slot
                    here[slot] += 1
                    if text == row:
                        written[slot] += 1
                    elif most[slot] < here[slot] <= written[slot]:
                        most[slot] += 1
                        shared[row, n] += 1
    return shared
