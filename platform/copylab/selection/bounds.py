"""The BLEU bounds of Biçici (2018, Section 3). They are a heuristic, not true bounds.

Draw 500 references. In each, replace round((1 − TCOV) · length) random tokens with an unknown one,
and score them against the originals. Repeat 10 times.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from copylab.arrays import loops
from copylab.arrays.ragged import Ragged

DRAWN, REPEATS = 500, 10


class Bound(NamedTuple):
    """The mean and the range of BLEU over the repeats."""

    mean: float
    least: float
    most: float


def combined(coverages: Sequence[float]) -> list[float]:
    """For each n, the geometric mean of the coverages up to n (our reading)."""
    return [prod(coverages[:n]) ** (1 / n) for n in range(1, len(coverages) + 1)]


def bounds(
    references: Ragged,
    coverages: Sequence[float],
    bleu: Callable[[Ragged, Ragged], float],
    seed: int,
) -> list[Bound]:
    """All coverages get the same draws, so that a higher one never has a lower bound."""
    chance, unknown = np.random.RandomState(seed), int(references.values.max(initial=0)) + 1
    scores = np.empty((len(coverages), REPEATS))
    for repeat in range(REPEATS):
        drawn = loops.take(
            references, chance.permutation(np.flatnonzero(references.lengths))[:DRAWN]
        )
        turns = np.concatenate([chance.permutation(length) for length in drawn.lengths])
        for at, coverage in enumerate(coverages):
            lost = np.repeat(np.floor((1 - coverage) * drawn.lengths + 0.5), drawn.lengths)
            masked = np.where(turns < lost, unknown, drawn.values).astype(np.int32)
            scores[at, repeat] = bleu(drawn.with_values(masked), drawn)
    return [Bound(float(row.mean()), float(row.min()), float(row.max())) for row in scores]
