"""Why feature decay selected a sentence: the value of each of its features at that moment."""

import math
from collections.abc import Mapping

import numpy as np

from copylab.arrays.ragged import Array
from copylab.selection.fda import Settings
from copylab.selection.ngrams import Ngrams
from copylab_schemas.summaries.selection import FeatureValue


def _log_sum(logs: Array) -> float:
    return float(np.logaddexp.reduce(logs))


def feature_values(
    ngrams: Ngrams, taken: Array, in_pool: Mapping[str, int], pool_words: int, settings: Settings
) -> tuple[float, list[FeatureValue]]:
    """The sentence's log score before target decay, and its features, the most valuable first.

    `ngrams` are those of the sentence. `taken` counts them in the sentences selected before it.
    `in_pool` has C(f) for each one that is a feature.
    """
    spelt = ngrams.spelt(np.arange(len(ngrams))).to_pylist()
    features = np.flatnonzero([ngram in in_pool for ngram in spelt])
    counts = np.array([in_pool[spelt[feature]] for feature in features])
    logs = settings.log_initial(counts, ngrams.orders[features], pool_words)
    logs += settings.log_decayed(taken[features]) + np.log(ngrams.counts[features])
    total = _log_sum(logs)
    rows: list[FeatureValue] = [
        {
            "feature": spelt[feature],
            "occurrences": int(ngrams.counts[feature]),
            "in_pool": int(count),
            "taken_before": int(taken[feature]),
            "share": math.exp(log - total) if total > -math.inf else None,
        }
        for feature, count, log in zip(features, counts, logs, strict=True)
    ]
    rows.sort(key=lambda row: (-(row["share"] or 0), row["feature"]))
    return total - settings.sentence_exponent * math.log(len(ngrams.text.values)), rows


def log_novelty(ngrams: Ngrams, taken: Array, settings: Settings) -> float:
    """The log of the target decay factor, given the target's 1-grams and 2-grams."""
    if not len(ngrams):
        return 0.0
    total = _log_sum(taken * math.log(settings.decay) + np.log(ngrams.counts))
    return settings.target_decay * (total - math.log(ngrams.counts.sum()))
