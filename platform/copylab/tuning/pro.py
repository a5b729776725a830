"""Pairwise ranking optimisation (Hopkins and May 2011).

For each sentence, draw 5,000 pairs of hypotheses, keep those whose sentence BLEU differs by 0.05 or
more, and take the 50 largest. A logistic regression on the differences of their features then
learns to say which of two is better.
"""

from itertools import pairwise

import numpy as np
from sklearn.linear_model import LogisticRegression

from copylab.arrays.ragged import Array
from copylab.scoring.formulas import BLEU_ORDER
from copylab.tuning.lists import Lists, normalized

DRAWN, LEAST_DIFFERENCE, TAKEN = 5_000, 0.05, 50
STEP = 0.7  # the share of the new weights when they are interpolated with the old


def sentence_bleu(statistics: Array) -> Array:
    """BLEU+1 (Lin and Och 2004), from 0 to 1.

    The reference is taken as a word longer, or the smoothing would favour short outputs (Nakov,
    Guzmán and Vogel 2012).
    """
    written, wanted = statistics[:, 0].clip(min=1), statistics[:, 1] + 1
    added = np.arange(BLEU_ORDER) > 0
    matched, ngrams = (statistics[:, at : at + BLEU_ORDER] + added for at in (2, 2 + BLEU_ORDER))
    precision = (matched / ngrams.clip(min=1)).prod(axis=1) ** (1 / BLEU_ORDER)
    bleu: Array = precision * np.exp(np.minimum(1 - wanted / written, 0))
    return bleu


def sample(lists: Lists, random: np.random.Generator) -> Array:
    """Sample pairs. Each row is the better hypothesis's features minus the worse one's."""
    bleu, differences = sentence_bleu(lists.statistics), []
    for start, end in pairwise(lists.offsets):
        one, other = random.integers(start, end, (2, DRAWN))
        gaps = bleu[one] - bleu[other]
        widest = np.argsort(-np.abs(gaps), kind="stable")[:TAKEN]
        widest = widest[np.abs(gaps[widest]) >= LEAST_DIFFERENCE]
        ahead = lists.features[one[widest]] - lists.features[other[widest]]
        differences.append(ahead * np.sign(gaps[widest, None]))
    return np.concatenate(differences)


def optimize(lists: Lists, weights: Array, random: np.random.Generator) -> Array:
    ahead = sample(lists, random)
    if not len(ahead):
        return weights
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(np.concatenate([ahead, -ahead]), np.repeat([1, 0], len(ahead)))
    return normalized(STEP * normalized(model.coef_[0]) + (1 - STEP) * normalized(weights))
