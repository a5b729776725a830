"""The sentences of a pool that a test or development set has too, token for token."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from copylab.compiled import compiled
from copylab.ragged import Array, Ragged


class HeldOut:
    def __init__(
        self, texts: Sequence[tuple[Ragged, Sequence[str]]], pool_words: Sequence[str]
    ) -> None:
        """Each text comes with its own vocabulary."""
        ids = {word: number for number, word in enumerate(pool_words)} if texts else {}
        self._places: dict[bytes, dict[int, int]] = defaultdict(dict)
        hashes = [np.zeros(0, np.int64)]
        for number, (text, vocabulary) in enumerate(texts):
            text = text.mapped(np.fromiter(map(ids.get, vocabulary, repeat(-1)), np.int32))
            hashes.append(_hashes(text.values, text.offsets))
            for line, tokens in enumerate(text, 1):
                if len(tokens):
                    self._places[tokens.tobytes()].setdefault(number, line)
        self._hashes = np.unique(np.concatenate(hashes))

    def found_in(self, batch: Ragged) -> Iterator[tuple[int, int, int]]:
        """A sentence's index in the batch, a text that has it, and its first line there."""
        if not self._places:
            return
        hashes = _hashes(batch.values, batch.offsets)
        nearest = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        for index in np.flatnonzero(self._hashes[nearest] == hashes).tolist():
            tokens = batch.values[batch.offsets[index] : batch.offsets[index + 1]]
            for text, line in self._places.get(tokens.tobytes(), {}).items():
                yield index, text, line


@compiled
def _hashes(values: Array, offsets: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(hashes)):
        mixed = 1
        for value in values[offsets[row] : offsets[row + 1]]:
            mixed = mixed * 0x2545F4914F6CDD1D + value
        hashes[row] = mixed
    return hashes
