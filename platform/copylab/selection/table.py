"""A hash table from pairs of ids to numbers, for compiled loops. A row is a key and its value."""

import numpy as np

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array

ABSENT = -1
KEY, VALUE = 0, 1
_ID_BITS, _MIX = 31, 0x2545F4914F6CDD1D


def with_room(entries: int, old: Array | None = None) -> Array:
    """A table that `entries` fill at most half: `old` itself, or a larger copy of it."""
    if old is not None and 2 * entries <= len(old):
        return old
    table = np.zeros((1 << (2 * entries).bit_length(), 2), np.int64)
    table[:, KEY] = ABSENT
    if old is not None:
        _copy(old, table)
    return table


def entries(table: Array) -> tuple[Array, Array, Array]:
    """The first ids, the second ids and the values."""
    keys, values = table[table[:, KEY] != ABSENT].T
    return keys >> _ID_BITS, keys & (1 << _ID_BITS) - 1, values


def marks_of(table: Array) -> Array:
    """A bit for each key. They are a sixteenth of the table's size, so they stay in the cache."""
    marks = np.zeros(len(table), np.uint8)
    _mark(table, marks)
    return marks


@compiled_in_place
def key_of(first: int, second: int) -> int:
    return np.int64(first) << _ID_BITS | second  # type: ignore[return-value]


@compiled_in_place
def home(table: Array, key: int) -> int:
    return np.uint64((key * _MIX >> 32) & (len(table) - 1))  # type: ignore[return-value]


@compiled_in_place
def slot_of(table: Array, key: int) -> int:
    """The key's slot. If the key is absent, the free slot for it, whose value is 0."""
    slot = home(table, key)
    while table[slot, KEY] != key and table[slot, KEY] != ABSENT:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)  # type: ignore[assignment]
    return slot


@compiled_in_place
def may_hold(marks: Array, key: int) -> int:
    """1 if the table with these `marks` has the key, and seldom otherwise."""
    return int(marks[home(marks, key)] >> _bit(key) & 1)


@compiled_in_place
def _bit(key: int) -> int:
    return key * _MIX >> 29 & 7


@compiled_in_place
def _mark(table: Array, marks: Array) -> None:
    for key in table[:, KEY]:
        if key != ABSENT:
            marks[home(marks, key)] |= 1 << _bit(key)


@compiled_in_place
def _copy(old: Array, new: Array) -> None:
    for row in range(len(old)):
        if old[row, KEY] != ABSENT:
            slot = slot_of(new, old[row, KEY])
            new[slot, KEY], new[slot, VALUE] = old[row, KEY], old[row, VALUE]
