"""Sentence chrF (Popović 2015), equal to sacrebleu's with its defaults, and compiled.

Precision and recall of character n-grams, spaces apart, are averaged over the orders up to 6 that
both sides have. Recall weighs twice as much. Of several references, the best counts.
"""

from collections.abc import Sequence

import numpy as np

from copylab.compiled import compiled
from copylab.ragged import Array, Ragged

ORDER, BETA = 6, 2
_FREE = -1


def sentence_chrf(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Array:
    """From 0 to 100 for each output. `references` has one list of segments a reference."""
    output = _characters(outputs)
    best: Array = np.max([_scores(output, _characters(texts)) for texts in references], axis=0)
    return best


def _characters(texts: Sequence[str]) -> Ragged:
    bare = ["".join(text.split()) for text in texts]
    codes = np.frombuffer("".join(bare).encode("utf-32-le", "surrogatepass"), np.int32)
    return Ragged.from_lengths(codes, np.fromiter(map(len, bare), np.int64))


def _scores(output: Ragged, reference: Ragged) -> Array:
    matches = _matches(output.values, output.offsets, reference.values, reference.offsets, ORDER)
    written, wanted = (side.lengths[:, None] - np.arange(ORDER) for side in (output, reference))
    orders = np.maximum(((written > 0) & (wanted > 0)).sum(axis=1), 1)
    precision, recall = (
        (matches / np.maximum(total, 1)).sum(axis=1) / orders for total in (written, wanted)
    )
    weighted = BETA**2 * precision + recall
    scores: Array = 100 * ((1 + BETA**2) * precision * recall / np.where(weighted, weighted, 1))
    return scores


@compiled
def _matches(
    one: Array, one_offsets: Array, other: Array, other_offsets: Array, order: int
) -> Array:
    """For each pair of rows and each n, the n-grams that they share, clipped.

    An n-gram is known by its slot in a hash table. Its key is its prefix's slot and its last item.
    """
    matches = np.zeros((len(one_offsets) - 1, order), np.int64)
    for row in range(len(matches)):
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
                    matches[row, n] += 1
    return matches
