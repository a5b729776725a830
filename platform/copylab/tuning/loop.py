"""Decoding and optimising in turn, for any decoder that gives n-best lists with their features."""

from collections.abc import Callable, Iterator, Sequence
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from copylab.ragged import Array
from copylab.scoring import formulas
from copylab.systems.interface import Hypothesis
from copylab.tuning.lists import Accumulator, normalized
from copylab.work import Progress, batched

Words = Sequence[str]
Decode = Callable[[Sequence[Words], Sequence[float], int], list[list[Hypothesis]]]

_BATCH = 50


class Iteration(NamedTuple):
    weights: list[float]
    bleu: float  # of their translation of the development set
    length_ratio: float


def nbest_size(iteration: int) -> int:
    """Biçici's schedule."""
    if iteration <= 8:
        return 50 * iteration
    return 350 if iteration % 10 == 0 else 150


def tune(
    decode: Decode,
    pairs: Sequence[tuple[Words, Words]],
    start: Sequence[float],
    *,
    tuner: str,
    iterations: int,
    seed: int,
    progress: Progress,
) -> Iterator[Iteration]:
    """Each iteration decodes, the first with the starting weights, and then optimises."""
    optimize = resolve_name(f"{__package__}.{tuner}:optimize")  # each has slow imports
    random, weights = np.random.default_rng(seed), normalized(np.array(start, float))
    seen = Accumulator([reference for _, reference in pairs])
    for number in range(1, iterations + 1):
        size, statistics = nbest_size(number) if number < iterations else 1, list[Array]()
        for batch in batched(range(len(pairs)), _BATCH):
            progress("Tuning", (number - 1) * len(pairs) + batch[0], iterations * len(pairs))
            found = decode([pairs[at][0] for at in batch], weights.tolist(), size)
            statistics += map(seen.add, batch, found)
        total = np.sum(statistics, axis=0)
        yield Iteration(weights.tolist(), float(formulas.bleu(total)), float(total[0] / total[1]))
        if number < iterations:
            weights = optimize(seen.lists(), weights, random)
