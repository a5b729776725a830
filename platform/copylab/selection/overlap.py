"""Finding a test or development set's sentences in a pool, however they are tokenised."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from copylab.arrays import arrow
from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged

_BYTE_WEIGHTS = np.frombuffer(hashlib.shake_128().digest(256 * 4), np.uint32).copy()  # random
_LOW_BITS = (1 << 20) - 1


class HeldOut:
    def __init__(
        self, texts: Sequence[tuple[Ragged, Sequence[str]]], pool_words: Sequence[str]
    ) -> None:
        """Each text comes with its own vocabulary."""
        self._words, self._weights = pool_words, _weights(pool_words if texts else ())
        self._places: dict[str, dict[int, int]] = defaultdict(dict)
        hashes = [np.zeros(0, np.uint32)]
        for number, (text, vocabulary) in enumerate(texts):
            hashes.append(_sums(_weights(vocabulary), text))
            for line, tokens in enumerate(text, 1):
                if len(tokens):
                    self._places[_joined(tokens, vocabulary)].setdefault(number, line)
        self._hashes = np.sort(np.concatenate(hashes))
        self._has_low_bits = np.zeros(_LOW_BITS + 1, bool)  # which is quicker to ask
        self._has_low_bits[self._hashes & _LOW_BITS] = True

    def found_in(self, batch: Ragged) -> Iterator[tuple[int, int, int]]:
        """Give each match as its index in the batch, the held-out text, and the line there."""
        if not self._places:
            return
        hashes = _sums(self._weights, batch)
        likely = np.flatnonzero(self._has_low_bits[hashes & _LOW_BITS])
        nearest = np.searchsorted(self._hashes, hashes[likely]).clip(max=len(self._hashes) - 1)
        for index in likely[self._hashes[nearest] == hashes[likely]].tolist():
            tokens = batch.values[batch.offsets[index] : batch.offsets[index + 1]]
            for text, line in self._places.get(_joined(tokens, self._words), {}).items():
                yield index, text, line


def _joined(tokens: Array, vocabulary: Sequence[str]) -> str:
    return "".join(map(vocabulary.__getitem__, tokens.tolist()))


def _weights(words: Sequence[str]) -> Array:
    """Hash each word as a sum over its bytes, so a sentence's hash ignores token boundaries."""
    letters, offsets = arrow.bytes_of(arrow.texts(words))
    return _sums(_BYTE_WEIGHTS, Ragged(letters.astype(np.int32), offsets))


def _sums(weights: Array, rows: Ragged) -> Array:
    sums = np.empty(len(rows), np.uint32)
    _add_up(weights, rows.values, rows.offsets, sums)
    return sums


@compiled_in_place
def _add_up(weights: Array, values: Array, offsets: Array, sums: Array) -> None:
    for row in range(len(sums)):
        total = 0
        for value in values[offsets[row] : offsets[row + 1]]:
            total += weights[np.uint32(value)]
        sums[row] = total
