"""Feature decay (FDA5; Biçici 2018).

With W source tokens in the pool, C(f) occurrences of a feature f there, and k in the selection:

    initial(f) = ln(W / C(f))^i · |f|^l
    value(f)   = initial(f) · d^k · (1 + k)^(−c)
    score(S)   = |S|^(−s) · Σ value(f)     over every occurrence of a feature in S

With target decay, the score is multiplied by the factor of `novelty`, to the power β.

The best sentence is selected, k is updated, and so on. Ties go to the lower line. `scores` has the
formulas as compiled loops, and `greedy` finds the best sentence without scoring them all.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.runtime.work import SERIAL, Executor, Progress, no_progress
from copylab.selection import greedy, novelty, scores
from copylab.selection.budget import Budget, Ranking


@dataclass(frozen=True)
class Settings:
    idf_exponent: float = 1.0  # i
    length_exponent: float = 1.0  # l
    decay: float = 0.5  # d
    decay_exponent: float = 0.0  # c
    sentence_exponent: float = 1.0  # s
    target_decay: float = 0.0  # β

    def log_initial(self, counts: Array, feature_lengths: Array, words: int) -> Array:
        logs: Array = self.length_exponent * np.log(feature_lengths)
        if self.idf_exponent:
            with np.errstate(divide="ignore"):
                logs += self.idf_exponent * np.log(np.log(max(words, 1) / np.maximum(counts, 1)))
        return logs

    def log_decayed(self, taken: Array) -> Array:
        logs: Array = taken * math.log(self.decay) - self.decay_exponent * np.log1p(taken)
        return logs


class Sentences(NamedTuple):
    occurrences: Ragged  # of features
    lengths: Array  # in source tokens
    targets: Ragged | None = None  # token ids, which only target decay needs


def rank(
    sentences: Sentences,
    log_initial: Array,
    budget: Budget,
    settings: Settings,
    threads: Executor = SERIAL,
    progress: Progress = no_progress,
) -> Ranking:
    occurrences, lengths, targets = sentences
    targets = targets if settings.target_decay else None
    scorer = scores.start(
        occurrences,
        log_initial,
        log_scale=-settings.sentence_exponent * np.log(np.maximum(lengths, 1)),
        log_decay=math.log(settings.decay),
        decay_exponent=settings.decay_exponent,
        target_decay=settings.target_decay if targets else 0,
    )
    costs = budget.costs(lengths)
    available = int(costs.sum(where=occurrences.are_filled))
    limit = min(budget.limit or available, available)
    seen = novelty.start(targets, settings.decay)
    return greedy.best_first(scorer, seen, costs, limit, threads, progress)
