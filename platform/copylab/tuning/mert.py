"""Minimum error rate training (Och 2003).

Along one weight, each hypothesis's score is a line, and a sentence's best changes only at the
corners of their upper envelope. So the corpus BLEU of every value is known exactly. The search
changes the weight that gains most until none gains. It starts from the old and from random weights.
"""

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged
from copylab.scoring import formulas
from copylab.tuning.lists import Lists, normalized

RESTARTS = 20
_LEAST_GAIN, _NARROWEST, _PAST_THE_END = 1e-3, 1e-6, 0.1


@compiled
def _envelopes(
    scores: Array, slopes: Array, by_slope: Array, offsets: Array
) -> tuple[Array, Array]:
    """The rows that are ever best, sentence by sentence, and the step from which each is."""
    rows, since, top = np.empty(len(scores), np.int64), np.empty(len(scores)), 0
    for sentence in range(len(offsets) - 1):
        bottom = top
        for row in by_slope[offsets[sentence] : offsets[sentence + 1]]:
            if top > bottom and slopes[row] == slopes[rows[top - 1]]:
                if scores[row] <= scores[rows[top - 1]]:
                    continue
                top -= 1
            crossing = -np.inf
            while top > bottom:
                last = rows[top - 1]
                crossing = (scores[last] - scores[row]) / (slopes[row] - slopes[last])
                if crossing > since[top - 1]:
                    break
                top -= 1
            rows[top], since[top] = row, crossing
            top += 1
    return rows[:top], since[:top]


class Search:
    def __init__(self, lists: Lists) -> None:
        self._lists = lists
        self._slopes = np.ascontiguousarray(lists.features.T)
        lengths = Ragged(lists.features, lists.offsets).lengths
        sentences = np.repeat(np.arange(len(lengths)), lengths)
        self._by_slope = [np.lexsort((slopes, sentences)) for slopes in self._slopes]

    def along(self, feature: int, scores: Array) -> tuple[float, float]:
        """The best BLEU that a change of this weight gives, and that change."""
        statistics = self._lists.statistics
        rows, since = _envelopes(
            scores, self._slopes[feature], self._by_slope[feature], self._lists.offsets
        )
        corners = np.flatnonzero(since > -np.inf)
        corners = corners[np.argsort(since[corners], kind="stable")]
        first = statistics[rows[since == -np.inf]].sum(axis=0)
        changes = statistics[rows[corners]] - statistics[rows[corners - 1]]
        bleu = formulas.bleu(np.vstack([first, changes]).cumsum(axis=0))
        if not len(corners):
            return float(bleu[0]), 0.0
        ends = since[corners]
        ends = np.array([ends[0] - _PAST_THE_END, *ends, ends[-1] + _PAST_THE_END])
        best = np.where(np.diff(ends) > _NARROWEST, bleu, -1).argmax()
        return float(bleu[best]), float(ends[best : best + 2].mean())

    def climb(self, weights: Array) -> tuple[float, Array]:
        reached = self._lists.bleu(weights)
        while True:
            weights = normalized(weights)
            scores = self._lists.features @ weights
            moves = [self.along(feature, scores) for feature in range(len(weights))]
            best = int(np.argmax([bleu for bleu, _ in moves]))
            if moves[best][0] < reached + _LEAST_GAIN:
                return reached, weights
            reached, weights[best] = moves[best][0], weights[best] + moves[best][1]


def optimize(lists: Lists, weights: Array, random: np.random.Generator) -> Array:
    starts = [weights, *random.uniform(-1, 1, (RESTARTS, len(weights)))]
    return max(map(Search(lists).climb, starts), key=lambda found: found[0])[1]
