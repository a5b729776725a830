"""Counting the n-grams that an output shares with its references, for BLEU and chrF."""

from collections.abc import Sequence

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged

_FREE = -1


def totals(texts: Ragged, order: int) -> Array:
    """Count the n-grams of each row, for each n."""
    counts: Array = np.maximum(texts.lengths[:, None] - np.arange(order), 0)
    return counts


def matches(output: Ragged, references: Sequence[Ragged], order: int) -> Array:
    """Count the matches of each row, for each n. Tokens are integers from 0.

    An n-gram's count is clipped to its highest count in any one reference.
    """
    texts = Ragged.concatenate([output, *references])
    return _matches(texts.values, texts.offsets, len(output), order)


@compiled
def _matches(values: Array, offsets: Array, rows: int, order: int) -> Array:
    """N-grams go in a hash table. An n-gram's key is its prefix's slot and its last token."""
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
