"""Decoding and optimising in turn, for any decoder that gives n-best lists with their features."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.work import Progress
from copylab.scoring import formulas
from copylab.systems.interface import Decode
from copylab.tuning.lists import Accumulator, normalized

Words = Sequence[str]


class Iteration(NamedTuple):
    weights: list[float]
    bleu: float  # on the development set, with these weights
    length_ratio: float


def nbest_size(iteration: int) -> int:
    """The n-best list sizes of Biçici (2018)."""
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
    """In each iteration, decode with the current weights and then optimise them."""
    optimize = resolve_name(f"{__package__}.{tuner}:optimize")  # each has slow imports
    random, weights = np.random.default_rng(seed), normalized(np.array(start, float))
    seen = Accumulator([reference for _, reference in pairs])
    for number in range(1, iterations + 1):
        size, statistics = nbest_size(number) if number < iterations else 1, list[Array]()
        progress("Tuning", (number - 1) * len(pairs), iterations * len(pairs))
        with closing(decode([source for source, _ in pairs], weights.tolist(), size)) as lists:
            for at, found in enumerate(lists):
                statistics.append(seen.add(at, found))
                progress("Tuning", (number - 1) * len(pairs) + at, iterations * len(pairs))
        total = np.sum(statistics, axis=0)
        yield Iteration(weights.tolist(), float(formulas.bleu(total)), float(total[0] / total[1]))
        if number < iterations:
            weights = optimize(seen.lists(), weights, random)
