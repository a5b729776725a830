"""Splitting a large batch of tokenised text at spaces, in a compiled loop without the GIL."""

from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow, loops
from copylab.arrays.compiled import compiled_in_place, eight_bytes
from copylab.arrays.ragged import Array, Ragged
from copylab.languages.normal_forms import nfc

_SPACE, _FREE, _MIX = ord(" "), -1, 0x2545F4914F6CDD1D
_FIRST_ROOM = 1 << 17  # distinct chunks
# A chunk's first and last 8 bytes and its length identify it, unless it has more than 16 bytes.
_HEAD, _TAIL, _LENGTH, _START = range(4)


class _Chunks(NamedTuple):
    """The distinct strings between spaces."""

    rows: Array  # by id
    table: Array  # a hash table of ids


def split(texts: pa.Array) -> tuple[Ragged, list[str]]:
    """Split as NFC and `str.split` would. Return token ids, and tokens in order of first use."""
    numbered, chunks = _numbered(*arrow.bytes_of(texts))
    unusual = " ".join([one for one in chunks if not (one.isascii() and one.isprintable())])
    if " ".join(nfc(unusual).split()) == unusual:
        return numbered, chunks
    # Some chunks contain another kind of space, or change under NFC.
    numbers = defaultdict[str, int](count().__next__)
    tokens = (nfc(chunk).split() for chunk in chunks)
    expanded = loops.take(
        Ragged.from_rows([[numbers[t] for t in row] for row in tokens]), numbered.values
    )
    return Ragged(expanded.values, expanded.offsets[numbered.offsets]), list(numbers)


def _numbered(data: Array, bounds: Array) -> tuple[Ragged, list[str]]:
    text = np.concatenate([data, np.zeros(8, np.uint8)])  # since 8 bytes are read at a time
    ids, offsets = np.empty((len(text) + len(bounds)) // 2, np.int32), np.zeros_like(bounds)
    ends = np.empty(int(np.diff(bounds).max(initial=0)) + 1, np.int64)
    room, distinct = _FIRST_ROOM, _FREE
    while distinct == _FREE:  # starting again is rare, and keeps the loop simple
        chunks = _Chunks(np.empty((room, 4), np.int64), np.full(4 * room, _FREE, np.int32))
        distinct, room = _number(text, bounds, chunks, ends, ids, offsets), 4 * room
    rows = chunks.rows[:distinct]
    spelt = np.full(int(rows[:, _LENGTH].sum()) + distinct, _SPACE, np.uint8)
    _spell(text, rows, spelt)
    return Ragged(ids[: offsets[-1]], offsets), spelt.tobytes().decode().split(" ")[:-1]


@compiled_in_place
def _number(
    text: Array, bounds: Array, chunks: _Chunks, ends: Array, ids: Array, offsets: Array
) -> int:
    """Fill in `ids` and `offsets`. Return the number of distinct chunks, or _FREE if too many."""
    tokens = distinct = 0
    for row in range(len(bounds) - 1):
        spaces = np.uint64(0)
        for at in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            ends[spaces] = at  # a counter replaces a branch, which would be slow here
            spaces += np.uint64(text[at] == _SPACE)
        start, ends[spaces] = bounds[row], bounds[row + 1]
        for end in ends[: spaces + np.uint64(1)]:
            if end > start:
                if distinct == len(chunks.rows):
                    return _FREE
                known = ids[np.uint64(tokens)] = _id(chunks, distinct, text, start, end - start)
                tokens, distinct = tokens + 1, distinct + (known == distinct)
            start = end + 1
        offsets[row + 1] = tokens
    return distinct


@compiled_in_place
def _id(chunks: _Chunks, next_id: int, text: Array, start: int, length: int) -> int:
    rows, table = chunks
    unused = 8 * max(8 - length, 0)  # bits, which belong to what follows the chunk
    head = eight_bytes(text, start) << unused
    tail = eight_bytes(text, start + max(length - 8, 0)) << unused
    mixed = ((head ^ head >> 32) * _MIX + (tail ^ tail >> 32) + length) * _MIX
    for at in range(8, length - 8, 8):
        mixed = ((mixed ^ mixed >> 32) + eight_bytes(text, start + at)) * _MIX
    slot = np.uint64((mixed ^ mixed >> 32) * _MIX >> 32 & len(table) - 1)
    while table[slot] != _FREE:
        known = np.uint32(table[slot])
        same = (rows[known, _HEAD], rows[known, _TAIL], rows[known, _LENGTH]) == (
            head,
            tail,
            length,
        )
        if same and _middles_agree(text, start, rows[known, _START], length):
            return int(table[slot])
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    table[slot], new = next_id, rows[next_id]
    new[_HEAD], new[_TAIL], new[_LENGTH], new[_START] = head, tail, length, start
    return next_id


@compiled_in_place
def _middles_agree(text: Array, start: int, other: int, length: int) -> bool:
    differences = 0
    for at in range(8, length - 8, 8):
        differences |= eight_bytes(text, start + at) ^ eight_bytes(text, other + at)
    return not differences


@compiled_in_place
def _spell(text: Array, rows: Array, spelt: Array) -> None:
    """Copy the chunks, and leave one byte after each."""
    end = 0
    for row in rows:
        for at in range(row[_LENGTH]):
            spelt[end + at] = text[row[_START] + at]
        end += row[_LENGTH] + 1
