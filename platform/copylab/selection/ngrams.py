"""The distinct n-grams of a text as integer features, and their occurrences in other text."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from copylab.arrays import arrow
from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.selection import occurrences, table
from copylab.selection.table import ABSENT, KEY, VALUE, key_of, slot_of

_SLICE_LINES = 1_000  # the table makes room for this many sentences at a time


class Ngrams:
    """A trie in a hash table: an n-gram's key is its prefix's feature and its last word.

    A word's feature is its index in `words`. Tokens with the same spelling are one word.
    """

    def __init__(self, text: Ragged, vocabulary: Sequence[str], order: int) -> None:
        used = np.flatnonzero(np.bincount(text.values)).tolist()
        self.words = list(dict.fromkeys(vocabulary[token] for token in used))
        self.order, self._word_ids = order, {word: at for at, word in enumerate(self.words)}
        self.text = text.mapped(self.word_ids(vocabulary))
        self._table, self._count = table.with_room(0), len(self.words)
        for first in range(0, len(text), _SLICE_LINES):
            offsets = text.offsets[first : first + _SLICE_LINES + 1]
            most = self._count - len(self.words) + (order - 1) * int(offsets[-1] - offsets[0])
            self._table = table.with_room(most, self._table)
            self._count = _add(self.text.values, offsets, order, self._table, self._count)
        self._marks = table.marks_of(self._table)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def links(self) -> tuple[Array, Array]:
        """Each feature's prefix (ABSENT for a single word) and its last word."""
        prefixes, last_words = np.full(len(self), ABSENT), np.arange(len(self))
        firsts, seconds, features = table.entries(self._table)
        prefixes[features], last_words[features] = firsts, seconds
        return prefixes, last_words

    @cached_property
    def orders(self) -> Array:
        prefixes, orders = self.links[0], np.ones(len(self), np.int32)
        for _ in range(self.order - 1):
            orders[len(self.words) :] = orders[prefixes[len(self.words) :]] + 1
        return orders

    @cached_property
    def counts(self) -> Array:
        """How often each feature occurs in the text."""
        return np.bincount(self.occurrences(self.text).values, minlength=len(self))

    def spelt(self, features: Array) -> pa.Array:
        """The features as text, with spaces between the words."""
        (prefixes, last_words), orders = self.links, self.orders[features]
        ends = np.cumsum(orders)
        words = np.empty(int(orders.sum()), np.int64)
        for back in range(1, self.order + 1):
            words[ends - back] = last_words[features]
            longer = prefixes[features] != ABSENT
            features, ends = prefixes[features[longer]], ends[longer]
        tokens = arrow.texts(self.words).take(arrow.numbers(words))
        return pc.binary_join(
            arrow.lists(tokens, Ragged.from_lengths(words, orders).offsets), arrow.texts([" "])[0]
        )

    def word_ids(self, vocabulary: Iterable[str]) -> Array:
        """A table from another vocabulary's ids to the ids that `occurrences` takes."""
        return np.fromiter(map(self._word_ids.get, vocabulary, repeat(ABSENT)), np.int32)

    def ending_at(self, text: Ragged) -> Array:
        """For each token and each n, the feature that ends there, or ABSENT."""
        found = np.full((len(text.values), self.order), ABSENT, np.int32)
        _ending_at(text.values, text.offsets, self._table, found)
        return found

    def occurrences(self, text: Ragged) -> Ragged:
        """For each sentence, every occurrence of a feature in it."""
        return occurrences.find(text, self.order, self._table, self._marks)


@compiled_in_place
def _add(words: Array, offsets: Array, order: int, trie: Array, count: int) -> int:
    for sentence in range(len(offsets) - 1):
        end = offsets[sentence + 1]
        for start in range(offsets[sentence], end):
            feature = int(words[start])
            for last in range(start + 1, min(start + order, end)):
                key = key_of(feature, words[last])
                slot = slot_of(trie, key)
                if trie[slot, KEY] == ABSENT:
                    trie[slot, KEY], trie[slot, VALUE] = key, count
                    count += 1
                feature = trie[slot, VALUE]
    return count


@compiled_in_place
def _ending_at(words: Array, offsets: Array, trie: Array, found: Array) -> None:
    for sentence in range(len(offsets) - 1):
        for at in range(offsets[sentence], offsets[sentence + 1]):
            found[at, 0] = words[at]
            for n in range(1, min(found.shape[1], at - offsets[sentence] + 1)):
                if found[at, n - 1] == ABSENT or found[at - 1, n - 1] == ABSENT:
                    break
                found[at, n] = (
                    trie[slot_of(trie, key_of(found[at - 1, n - 1], words[at])), VALUE] or ABSENT
                )
