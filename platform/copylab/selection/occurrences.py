"""Finding the features of `ngrams` in a large text.

The time goes into waiting for the hash table. So the look-ups of many sentences are listed and
prefetched before any is made. Counters replace branches, which the CPU could not predict. Indexes
are unsigned, since numba checks the sign of any other at each use.
"""

from typing import NamedTuple

import numpy as np

from copylab.arrays.compiled import compiled_in_place, prefetch
from copylab.arrays.ragged import Array, Ragged
from copylab.selection.table import ABSENT, VALUE, home, key_of, may_hold, slot_of

_BLOCK_LINES = 64
_NOWHERE = np.iinfo(np.int32).max
_ONE = np.uint64(1)


class _Block(NamedTuple):
    """Some sentences in a row. One place stays empty after each, so no n-gram spans two."""

    words: Array  # by place
    features: Array  # a row for each n
    places: Array  # of those features' last words. A row ends with _NOWHERE.
    keys: Array  # of the candidates for the next row
    key_places: Array


def find(text: Ragged, order: int, trie: Array, marks: Array) -> Ragged:
    """Each sentence's features, ordered by length and then by place."""
    most = int(np.diff(text.offsets[::_BLOCK_LINES], append=text.offsets[-1]).max())
    room = most + _BLOCK_LINES + 1
    words, key_places = np.empty((2, room), np.int32)
    features, places = np.empty((2, order, room), np.int32)
    block = _Block(words, features, places, np.empty(room, np.int64), key_places)
    found = np.empty(len(text.values) * order, np.int32)
    offsets, cursors = np.zeros(len(text.offsets), np.int64), np.empty(order, np.uint64)
    _find(text.values, text.offsets, trie, marks, block, cursors, found, offsets)
    return Ragged(found[: offsets[-1]], offsets)


@compiled_in_place
def _find(
    words: Array,
    offsets: Array,
    trie: Array,
    marks: Array,
    block: _Block,
    cursors: Array,
    found: Array,
    found_offsets: Array,
) -> None:
    total = np.uint64(0)
    for first in range(0, len(offsets) - 1, _BLOCK_LINES):
        bounds = offsets[first : first + _BLOCK_LINES + 1]
        count = _list_words(words, bounds, block)
        for n in range(1, len(cursors)):
            count = _list_longer(trie, marks, block, n, count)
        for n in range(len(cursors)):
            cursors[n] = 0
        for line in range(1, len(bounds)):
            end = bounds[line] - bounds[0] + line
            for n in range(len(cursors)):
                at, features, places = cursors[n], block.features[n], block.places[n]
                while places[at] < end:
                    found[total], total, at = features[at], total + _ONE, at + _ONE
                cursors[n] = at
            found_offsets[first + line] = total


@compiled_in_place
def _list_words(words: Array, bounds: Array, block: _Block) -> int:
    features, places = block.features[0], block.places[0]
    count = place = np.uint64(0)
    for line in range(1, len(bounds)):
        for word in words[bounds[line - 1] : bounds[line]]:
            block.words[place], features[count], places[count] = word, word, place
            count, place = count + np.uint64(word != ABSENT), place + _ONE
        place += _ONE
    places[count] = _NOWHERE
    return int(count)


@compiled_in_place
def _list_longer(trie: Array, marks: Array, block: _Block, n: int, shorter: int) -> int:
    """An n-gram can be a feature only if the two shorter ones in it are."""
    features, places = block.features[n - 1], block.places[n - 1]
    count = candidates = np.uint64(0)
    for at in range(_ONE, np.uint64(shorter)):
        place = places[at]
        key = key_of(features[at - _ONE], block.words[np.uint32(place)])
        is_likely = (place == places[at - _ONE] + 1) & may_hold(marks, key)
        prefetch(trie, 2 * np.int64(home(trie, key)) * is_likely)
        block.keys[candidates], block.key_places[candidates] = key, place
        candidates += np.uint64(is_likely)
    features, places = block.features[n], block.places[n]
    for at in range(candidates):
        feature = trie[slot_of(trie, block.keys[at]), VALUE]
        features[count], places[count] = feature, block.key_places[at]
        count += np.uint64(feature != 0)  # feature 0 is a single word, so 0 means not found
    places[count] = _NOWHERE
    return int(count)
