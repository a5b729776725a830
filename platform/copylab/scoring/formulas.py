"""Scores from statistics, which are counts that can be summed over sentences.

Each formula takes an array whose last axis holds the statistics, so that it scores every sentence,
or every bootstrap sample, at once. Scores run from 0 to 100, and equal sacrebleu's.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array

BLEU_ORDER, CHRF_BETA = 4, 2


def _ratio(part: Array, whole: Array) -> Array:
    ratio: Array = part / np.where(whole > 0, whole, 1)
    return ratio


def brevity_penalty(statistics: Array) -> Array:
    written, wanted = statistics[..., 0], statistics[..., 1]
    return np.where(written < wanted, (written > 0) * np.exp(1 - _ratio(wanted, written)), 1)


def bleu(statistics: Array, order: int = BLEU_ORDER, *, of_sentences: bool = False) -> Array:
    """Of the output's length, the reference's, the matches for each n, and the n-grams for each n.

    Each order without a match counts half the matches of the one before, as in NIST's script. A
    sentence is scored on the orders that it has.
    """
    matched, written = (statistics[..., at : at + order] for at in (2, 2 + BLEU_ORDER))
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=-1))
    logs = np.log(np.where(written > 0, _ratio(smoothed, written), 1))
    orders = (written > 0).sum(axis=-1)
    defined = (matched[..., 0] > 0) & (of_sentences | (orders == order))
    mean = np.exp(_ratio(logs.sum(axis=-1), orders))
    return np.where(defined, 100 * brevity_penalty(statistics) * mean, 0)


def chrf(statistics: Array) -> Array:
    """Of the output's n-grams, the reference's and the matches, for one order after another.

    Precision and recall are averaged over the orders that both sides have (Popović 2015).
    """
    written, wanted, matched = (statistics[..., at::3] for at in range(3))
    orders = ((written > 0) & (wanted > 0)).sum(axis=-1)
    precision, recall = (_ratio(_ratio(matched, n).sum(axis=-1), orders) for n in (written, wanted))
    return 100 * _ratio((1 + CHRF_BETA**2) * precision * recall, CHRF_BETA**2 * precision + recall)


def f1(statistics: Array, order: int) -> Array:
    """Of statistics like chrF's. Precision and recall are pooled over the orders 1 to `order`."""
    written, wanted, matched = (statistics[..., at : 3 * order : 3].sum(axis=-1) for at in range(3))
    return 100 * _ratio(2 * matched, written + wanted)


def ter(statistics: Array) -> Array:
    """Of the edits and the reference's length."""
    edits, wanted = statistics[..., 0], statistics[..., 1]
    return 100 * np.where(wanted > 0, _ratio(edits, wanted), edits > 0)


def mean(statistics: Array) -> Array:
    """Of a sentence's score, and 1."""
    return _ratio(statistics[..., 0], statistics[..., 1])


class Metric(NamedTuple):
    formula: Callable[[Array], Array]
    columns: slice  # of a sentence's stored statistics
    lower_is_better: bool = False


METRICS = {
    "bleu": Metric(bleu, slice(0, 10)),
    "chrf": Metric(chrf, slice(10, 28)),
    "chrfpp": Metric(chrf, slice(28, 52)),
    "ter": Metric(ter, slice(52, 54), lower_is_better=True),
}
