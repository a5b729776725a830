"""Sentence chrF (Popović 2015), equal to sacrebleu's with its defaults, and compiled.

Precision and recall of character n-grams, spaces apart, are averaged over the orders up to 6 that
both sides have. Recall weighs twice as much. Of several references, the best counts.
"""

from collections.abc import Sequence

import numpy as np

from copylab.ragged import Array, Ragged
from copylab.scoring.matches import matches

ORDER, BETA = 6, 2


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
    shared = matches(output, reference, ORDER)
    written, wanted = (side.lengths[:, None] - np.arange(ORDER) for side in (output, reference))
    orders = np.maximum(((written > 0) & (wanted > 0)).sum(axis=1), 1)
    precision, recall = (
        (shared / np.maximum(total, 1)).sum(axis=1) / orders for total in (written, wanted)
    )
    weighted = BETA**2 * precision + recall
    scores: Array = 100 * ((1 + BETA**2) * precision * recall / np.where(weighted, weighted, 1))
    return scores
