"""The baseline: a seeded random sample of the sentences that are not empty."""

import numpy as np

from copylab.arrays.ragged import Array
from copylab.selection.budget import Budget, Ranking


def rank(lengths: Array, budget: Budget, seed: int) -> Ranking:
    # RandomState, unlike Generator, promises the same stream in every NumPy version.
    order = np.random.RandomState(seed).permutation(np.flatnonzero(lengths))
    return Ranking(order[: budget.reached_after(lengths[order])], None)
