"""The distinct n-grams of a test text as integer features, and where other text holds them."""

from collections.abc import Sequence

import numpy as np

from copylab.compiled import compiled
from copylab.ragged import Array, Ragged

ABSENT = -1


class Ngrams:
    """A trie in a hash table: an n-gram's key is its prefix's feature and its last word."""

    def __init__(self, text: Ragged, vocabulary: Sequence[str], order: int) -> None:
        used, words = np.unique(text.values, return_inverse=True)
        self._word_ids = {vocabulary[token]: word for word, token in enumerate(used.tolist())}
        self._order = order
        slots = 1 << (2 * len(words) * order).bit_length()
        self._keys = np.full(slots, ABSENT, np.int64)
        self._features = np.empty(slots, np.int32)
        self.orders: Array = _build(
            words.astype(np.int32), text.offsets, len(used), order, self._keys, self._features
        )

    def __len__(self) -> int:
        return len(self.orders)

    def word_ids(self, vocabulary: Sequence[str]) -> Array:
        """A table from another vocabulary's ids to the ids that `occurrences` takes."""
        return np.array([self._word_ids.get(token, ABSENT) for token in vocabulary], np.int32)

    def occurrences(self, text: Ragged) -> Ragged:
        """For each sentence, every occurrence of a feature in it."""
        found = _find(text.values, text.offsets, self._order, self._keys, self._features)
        return Ragged(*found)


@compiled
def _slot(keys: Array, key: int) -> int:
    """Where the key is, or else where it belongs."""
    mask = len(keys) - 1
    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & mask
    while keys[slot] != key and keys[slot] != ABSENT:
        slot = (slot + 1) & mask
    return slot


@compiled
def _key(prefix: int, word: int) -> int:
    return (int(prefix) << 31) | word


@compiled
def _build(
    words: Array, offsets: Array, unigrams: int, order: int, keys: Array, features: Array
) -> Array:
    """Fill the table, and return each feature's length. A unigram's feature is its word id."""
    orders = np.ones(len(words) * order, np.int32)
    count = unigrams
    for sentence in range(len(offsets) - 1):
        end = offsets[sentence + 1]
        for start in range(offsets[sentence], end):
            feature = words[start]
            for last in range(start + 1, min(start + order, end)):
                key = _key(feature, words[last])
                slot = _slot(keys, key)
                if keys[slot] == ABSENT:
                    keys[slot], features[slot], orders[count] = key, count, last - start + 1
                    count += 1
                feature = features[slot]
    return orders[:count].copy()


@compiled
def _find(
    words: Array, offsets: Array, order: int, keys: Array, features: Array
) -> tuple[Array, Array]:
    found = np.empty(len(words) * order, np.int32)
    found_offsets = np.zeros(len(offsets), np.int64)
    count = 0
    for sentence in range(len(offsets) - 1):
        end = offsets[sentence + 1]
        for start in range(offsets[sentence], end):
            feature = words[start]
            if feature == ABSENT:
                continue
            found[count] = feature
            count += 1
            for last in range(start + 1, min(start + order, end)):
                if words[last] == ABSENT:
                    break
                slot = _slot(keys, _key(feature, words[last]))
                if keys[slot] == ABSENT:
                    break
                feature = features[slot]
                found[count] = feature
                count += 1
        found_offsets[sentence + 1] = count
    return found[:count].copy(), found_offsets
