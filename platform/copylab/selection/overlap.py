"""Finding a test or development set's sentences in a pool, however they are tokenised."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged


class HeldOut:
    def __init__(
        self, texts: Sequence[tuple[Ragged, Sequence[str]]], pool_words: Sequence[str]
    ) -> None:
        """Each text comes with its own vocabulary."""
        self._words, self._weights = pool_words, _weights(pool_words if texts else ())
        self._places: dict[str, dict[int, int]] = defaultdict(dict)
        hashes = [np.zeros(0, np.int64)]
        for number, (text, vocabulary) in enumerate(texts):
            hashes.append(_sums(_weights(vocabulary), text.values, text.offsets))
            for line, tokens in enumerate(text, 1):
                if len(tokens):
                    self._places[_joined(tokens, vocabulary)].setdefault(number, line)
        self._hashes = np.unique(np.concatenate(hashes))

    def found_in(self, batch: Ragged) -> Iterator[tuple[int, int, int]]:
        """Give each match as its index in the batch, the held-out text, and the line there."""
        if not self._places:
            return
        hashes = _sums(self._weights, batch.values, batch.offsets)
        nearest = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        for index in np.flatnonzero(self._hashes[nearest] == hashes).tolist():
            tokens = batch.values[batch.offsets[index] : batch.offsets[index + 1]]
            for text, line in self._places.get(_joined(tokens, self._words), {}).items():
                yield index, text, line


def _joined(tokens: Array, vocabulary: Sequence[str]) -> str:
    return "".join(map(vocabulary.__getitem__, tokens.tolist()))


def _weights(words: Sequence[str]) -> Array:
    """Hash each word as a sum over its bytes, so a sentence's hash ignores token boundaries."""
    letters = np.frombuffer("".join(words).encode(), np.uint8).astype(np.int32)
    spelt = Ragged.from_lengths(letters, np.array([len(w.encode()) for w in words], np.int64))
    return _sums(np.random.default_rng(0).integers(1 << 40, size=256), letters, spelt.offsets)


@compiled
def _sums(weights: Array, values: Array, offsets: Array) -> Array:
    sums = np.zeros(len(offsets) - 1, np.int64)
    for row in range(len(sums)):
        for value in values[offsets[row] : offsets[row + 1]]:
            sums[row] += weights[value]
    return sums
