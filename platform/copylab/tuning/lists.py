"""The n-best lists of a development set, accumulated over the iterations."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.scoring import formulas, tokens
from copylab.systems.interface import Hypothesis


class Lists(NamedTuple):
    """Sentence i has the rows from `offsets[i]` up to `offsets[i + 1]`."""

    features: Array
    statistics: Array  # of BLEU
    offsets: Array

    def bleu(self, weights: Array) -> float:
        """The BLEU of the hypotheses that these weights rank first."""
        scores = Ragged(self.features @ weights, self.offsets)
        best = self.offsets[:-1] + [row.argmax() for row in scores]
        return float(formulas.bleu(self.statistics[best].sum(axis=0)))


def normalized(weights: Array) -> Array:
    """Scale weights so that their absolute values sum to 1. Only their ratios matter."""
    scaled: Array = weights / (np.abs(weights).sum() or 1)
    return scaled


def _digest(words: Sequence[str], features: Sequence[int]) -> int:
    """Python's own hash of a string differs between processes, so it cannot be saved."""
    digest = hashlib.blake2b(f"{' '.join(words)}\n{features}".encode(), digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)


class Accumulator:
    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        self._references = references
        self._rows: list[dict[int, Array]] = [{} for _ in references]  # features, then statistics
        self._features = 0

    def add(self, sentence: int, found: Sequence[Hypothesis]) -> Array:
        """Add a sentence's hypotheses, and return the BLEU statistics of the best one."""
        outputs, references = tokens.numbered(
            [[h.words for h in found], [self._references[sentence]]]
        )
        repeated = Ragged.concatenate([references] * len(found))
        statistics = tokens.bleu_statistics(outputs, [repeated])
        features = np.array([hypothesis.features for hypothesis in found])
        self._features = features.shape[1]
        # The same derivation's features differ a little with the weights, by rounding.
        keys = np.rint(features * 100).astype(np.int64).tolist()
        for hypothesis, key, row in zip(
            found, keys, np.hstack([features, statistics]), strict=True
        ):
            self._rows[sentence].setdefault(_digest(hypothesis.words, key), row)
        first: Array = statistics[0]
        return first

    def lists(self) -> Lists:
        rows = np.array([row for found in self._rows for row in found.values()])
        features, statistics = np.hsplit(rows, [self._features])
        offsets = np.cumsum([0, *map(len, self._rows)])
        return Lists(np.ascontiguousarray(features), statistics.astype(np.int64), offsets)

    def keys(self) -> Array:
        """What identifies each row of `lists`."""
        return np.array([key for found in self._rows for key in found], np.int64)

    def restore(self, lists: Lists, keys: Array) -> None:
        rows, self._features = np.hstack(lists[:2]), lists.features.shape[1]
        self._rows = [
            dict(zip(keys[start:end].tolist(), rows[start:end], strict=True))
            for start, end in pairwise(lists.offsets)
        ]
