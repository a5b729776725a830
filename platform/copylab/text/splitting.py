"""Splitting a large batch of tokenised text at spaces, in a compiled loop without the GIL."""

from collections import defaultdict
from itertools import count

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow, loops
from copylab.arrays.compiled import compiled, compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.languages.normal_forms import nfc

_SPACE, _FREE = ord(" "), -1


def split(texts: pa.Array) -> tuple[Ragged, list[str]]:
    """Split as NFC and `str.split` would. Return token ids, and tokens in order of first use."""
    ids, offsets, spelt = _numbered(*arrow.bytes_of(texts))
    joined = spelt.tobytes().decode()
    chunks = joined.split(" ")[:-1]
    if nfc(joined).split() == chunks:
        return Ragged(ids, offsets), chunks
    # Some chunks contain another kind of space, or change under NFC.
    numbers = defaultdict[str, int](count().__next__)
    tokens = (nfc(chunk).split() for chunk in chunks)
    expanded = loops.take(Ragged.from_rows([[numbers[t] for t in row] for row in tokens]), ids)
    return Ragged(expanded.values, expanded.offsets[offsets]), list(numbers)


@compiled
def _numbered(text: Array, bounds: Array) -> tuple[Array, Array, Array]:
    """Return the chunks' ids, the rows' offsets, and the distinct chunks joined by spaces."""
    most = (len(text) + len(bounds)) // 2 + 1
    ids, offsets = np.empty(most, np.int32), np.zeros(len(bounds), np.int64)
    spelt, starts = np.empty(len(text) + most, np.uint8), np.zeros(most + 1, np.int64)
    hashes, table = np.empty(most, np.int64), np.full(1 << 16, _FREE, np.int32)
    tokens = distinct = 0
    for row in range(len(bounds) - 1):
        at, end = bounds[row], bounds[row + 1]
        while at < end:
            start, mixed = at, 0
            while at < end and text[np.uint64(at)] != _SPACE:
                mixed = (mixed << 8 | mixed >> 56 & 255) ^ text[np.uint64(at)]
                at += 1
            length, at = at - start, at + 1
            if not length:
                continue
            slot = _slot(table, hashes, starts, spelt, mixed, text, start, length)
            known = int(table[slot])
            if known == _FREE:
                known, distinct = distinct, distinct + 1
                table[slot], hashes[known] = known, mixed
                starts[distinct] = starts[known] + length + 1
                for offset in range(length):
                    spelt[starts[known] + offset] = text[start + offset]
                spelt[starts[known] + length] = _SPACE
                if 4 * distinct > len(table):
                    table = _larger(hashes[:distinct], 2 * len(table))
            ids[tokens], tokens = known, tokens + 1
        offsets[row + 1] = tokens
    return ids[:tokens], offsets, spelt[: starts[distinct]]


@compiled_in_place
def _slot(
    table: Array,
    hashes: Array,
    starts: Array,
    spelt: Array,
    mixed: int,
    text: Array,
    start: int,
    length: int,
) -> int:
    """A chunk's slot in the table. If the chunk is absent, the free slot for it."""
    slot = _home(mixed, len(table))
    while table[slot] != _FREE:
        known = table[slot]
        if hashes[known] == mixed and starts[known + 1] - starts[known] == length + 1:
            same = 0 if length > 8 else length  # the hash of a short one is its bytes
            while same < length and spelt[starts[known] + same] == text[start + same]:
                same += 1
            if same == length:
                break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@compiled_in_place
def _home(mixed: int, size: int) -> int:
    return ((mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D >> 32) & (size - 1)


@compiled
def _larger(hashes: Array, size: int) -> Array:
    table = np.full(size, _FREE, np.int32)
    for known, mixed in enumerate(hashes):
        slot = _home(mixed, size)
        while table[slot] != _FREE:
            slot = (slot + 1) & (size - 1)
        table[slot] = known
    return table
