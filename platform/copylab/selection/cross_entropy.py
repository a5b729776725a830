"""Cross-entropy difference (Moore and Lewis 2010).

    log_score(S) = H_general(S) − H_wanted(S)      in nats per token, counting </s>

One n-gram model is learnt from the text to select for, and one from an equally large sample of the
pool. Their vocabulary is the words that occur twice or more in the first text. Both models are
interpolated with absolute discounting:

    p(w | h) = (max(c(h w) − D, 0) + D · N(h •) · p(w | h without its first word)) / c(h •)
"""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.selection.ngrams import Ngrams

DISCOUNT = 0.7
_START, _END, _UNKNOWN = _SYMBOLS = range(3)


def _with_boundaries(text: Ragged) -> Ragged:
    framed = Ragged.from_lengths(
        np.empty(len(text.values) + 2 * len(text), np.int32), text.lengths + 2
    )
    starts, ends = framed.offsets[:-1], framed.offsets[1:] - 1
    inside = np.ones(len(framed.values), bool)
    inside[starts] = inside[ends] = False
    framed.values[starts], framed.values[ends], framed.values[inside] = _START, _END, text.values
    return framed


class _Model:
    def __init__(self, text: Ragged, words: int, order: int) -> None:
        names = list(map(str, range(words)))
        self._ngrams = ngrams = Ngrams(_with_boundaries(text), names, order)
        self._word_ids, self._uniform = ngrams.word_ids(names), 1 / (words - 1)
        counts, prefixes = ngrams.counts.copy(), ngrams.links[0]
        counts[self._word_ids[_START]] = 0  # it is never predicted
        # The last entry is for an unseen n-gram. The one before it is for the empty history.
        histories = np.where(prefixes < 0, len(ngrams), prefixes)
        totals = np.bincount(histories, counts, len(ngrams) + 2)
        followers = np.bincount(histories, counts > 0, len(ngrams) + 2)
        self._kept = np.append(np.maximum(counts - DISCOUNT, 0) / totals[histories], 0)
        self._left = np.where(totals, DISCOUNT * followers / np.maximum(totals, 1), 1)

    def log_probabilities(self, framed: Ragged) -> Array:
        ending = self._ngrams.ending_at(framed.mapped(self._word_ids))
        probabilities = self._kept[ending[1:, 0]] + self._left[-2] * self._uniform
        for n in range(1, self._ngrams.order):
            probabilities = (
                self._kept[ending[1:, n]] + self._left[ending[:-1, n - 1]] * probabilities
            )
        logs = np.concatenate([[0], np.log(probabilities)])
        logs[framed.offsets[:-1]] = 0
        sums: Array = np.add.reduceat(logs, framed.offsets[:-1])
        return sums


class Scorer:
    def __init__(
        self,
        wanted: Ragged,
        wanted_words: Sequence[str],
        sample: Ragged,
        pool_words: Sequence[str],
        order: int,
    ) -> None:
        known = np.flatnonzero(np.bincount(wanted.values) > 1).tolist()
        ids = {wanted_words[token]: at for at, token in enumerate(known, len(_SYMBOLS))}
        own, self._ids = (
            np.fromiter(map(ids.get, words, repeat(_UNKNOWN)), np.int32)
            for words in (wanted_words, pool_words)
        )
        self._wanted, self._general = (
            _Model(text, len(ids) + len(_SYMBOLS), order)
            for text in (wanted.mapped(own), sample.mapped(self._ids))
        )

    def __call__(self, batch: Ragged) -> Array:
        framed = _with_boundaries(batch.mapped(self._ids))
        gain = self._wanted.log_probabilities(framed) - self._general.log_probabilities(framed)
        scores: Array = gain / (batch.lengths + 1)
        return scores
