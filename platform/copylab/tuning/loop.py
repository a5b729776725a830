"""Decoding and optimising in turn, for any decoder that gives n-best lists with their features."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.saving import replacing
from copylab.runtime.work import Progress
from copylab.scoring import formulas
from copylab.systems.interface import Decode
from copylab.tuning.lists import Accumulator, Lists, normalized

log = logging.getLogger(__name__)

Words = Sequence[str]


class Iteration(NamedTuple):
    weights: list[float]
    bleu: float  # on the development set, with these weights
    length_ratio: float


@dataclass
class _State:
    """All that the next iteration depends on."""

    history: list[Iteration]
    weights: Array
    random: np.random.Generator
    seen: Accumulator

    def save(self, path: Path) -> None:
        plain = json.dumps([self.history, self.weights.tolist(), self.random.bit_generator.state])
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            np.savez(draft, *self.seen.lists(), keys=self.seen.keys(), plain=plain)

    def load(self, path: Path) -> None:
        with np.load(path) as saved:
            history, weights, self.random.bit_generator.state = json.loads(str(saved["plain"]))
            self.history, self.weights = [Iteration(*one) for one in history], np.array(weights)
            self.seen.restore(Lists(*(saved[f"arr_{at}"] for at in range(3))), saved["keys"])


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
    checkpoint: Path,
) -> Iterator[Iteration]:
    """In each iteration, decode with the current weights and then optimise them.

    The iterations that `checkpoint` holds are yielded again, without any work.
    """
    optimize = resolve_name(f"{__package__}.{tuner}:optimize")  # each has slow imports
    seen = Accumulator([reference for _, reference in pairs])
    state = _State([], normalized(np.array(start, float)), np.random.default_rng(seed), seen)
    if checkpoint.exists():
        state.load(checkpoint)
        log.info("Resuming the tuning after iteration %d.", len(state.history))
    yield from [*state.history]
    for number in range(len(state.history) + 1, iterations + 1):
        size, statistics = nbest_size(number) if number < iterations else 1, list[Array]()
        weights = state.weights.tolist()
        progress("Tuning", (number - 1) * len(pairs), iterations * len(pairs))
        with closing(decode([source for source, _ in pairs], weights, size)) as lists:
            for at, found in enumerate(lists):
                statistics.append(seen.add(at, found))
                progress("Tuning", (number - 1) * len(pairs) + at, iterations * len(pairs))
        total = np.sum(statistics, axis=0)
        bleu, length_ratio = float(formulas.bleu(total)), float(total[0] / total[1])
        state.history.append(Iteration(weights, bleu, length_ratio))
        if number < iterations:
            state.weights = optimize(seen.lists(), state.weights, state.random)
        state.save(checkpoint)
        yield state.history[-1]
