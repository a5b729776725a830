"""The edits of TER (Snover et al. 2006), compiled.

An edit inserts, deletes or replaces a word, or moves a run of words. Moves are made greedily, while
one lowers the edit distance. The limits and the order of preference are sacrebleu's.

A move changes only a stretch of the words. So the distances before it and after it are kept in two
tables, and trying a move fills only the rows of that stretch.
"""

import math
from functools import partial

import numpy as np

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array, Ragged
from copylab.languages.caches import text_cache
from copylab.runtime.threads import interruptibly

_LONGEST_RUN, _FURTHEST, _BEAM, _MOST_TRIED = 10, 50, 25, 1_000
_LONG = 2_000  # words; a longer output can take seconds, if its words are far out of order
_OUTSIDE = 1 << 29  # the cost of a cell outside the beam


def edits(output: Ragged, reference: Ragged) -> Array:
    """Arrays are made here, since numba is slow to compile what makes them."""
    found: Array = output.lengths + reference.lengths  # if either is empty
    rows = (side.with_values(side.values.astype(np.int32)) for side in (output, reference))
    for row, (words, wanted) in enumerate(zip(*rows, strict=True)):
        if len(words) and len(wanted):
            starts, ends = _beam(len(words), len(wanted))
            width = (ends[1:] - starts[:-1]).max()  # so that a row can be read from the next
            tables = np.full((3, len(starts), width), _OUTSIDE, np.int32)
            marks = np.empty((4, max(len(words), len(wanted)) + 1), np.int32)
            count = partial(_edits, words, wanted, starts, ends, tuple(tables), tuple(marks))
            found[row] = interruptibly(count) if len(words) > _LONG else count()
    return found


@text_cache(1 << 12, length=int)
def _beam(words: int, wanted: int) -> tuple[Array, Array]:
    """Row i of a table of distances holds only the columns around the diagonal."""
    slope = wanted / words
    beam = math.ceil(slope / 2 + _BEAM) if slope / 2 > _BEAM else _BEAM
    diagonal = (np.arange(words + 1) * slope).astype(np.int64)
    starts, ends = np.maximum(diagonal - beam, 0), np.minimum(diagonal + beam, wanted + 1)
    ends[-1] = wanted + 1
    ends[0] = ends[1]  # no more of the first row is read
    return starts, ends


@compiled_in_place
def _edits(
    words: Array,
    wanted: Array,
    starts: Array,
    ends: Array,
    tables: tuple[Array, ...],
    marks: tuple[Array, ...],
) -> int:
    """It moves the `words` in place."""
    (table, rest, trial), (moved, facing, wrong, unmet) = tables, marks
    for j in range(ends[0]):
        table[0, j] = j
    moves = tried = 0
    changed = np.int64(0), len(words)  # a plain 0 would compile `_fill` twice
    while True:
        _fill(words, wanted, table, starts, ends, changed[0], len(words))  # type: ignore[arg-type]
        _fill_backwards(words, wanted, rest, starts, ends, changed[1])
        distance = _cell(table, starts, ends, len(words), len(wanted))
        _align(words, wanted, table, starts, ends, marks)
        best = (0, 0, 0, 0)  # the gain, the length, and the negated start and goal
        for start in range(len(words)):
            for at in range(max(start - _FURTHEST, 0), min(start + _FURTHEST + 1, len(wanted))):
                any_wrong = any_unmet = False
                for length in range(1, min(_LONGEST_RUN, len(words) - start, len(wanted) - at) + 1):
                    if words[start + length - 1] != wanted[at + length - 1]:
                        break
                    any_wrong |= wrong[start + length - 1] != 0
                    any_unmet |= unmet[at + length - 1] != 0
                    if not (any_wrong and any_unmet) or start < facing[at + 1] <= start + length:
                        continue
                    for place in range(at, at + length + 1):
                        if place == at or facing[place] != facing[place - 1]:
                            goal: int = np.int64(facing[place])  # type: ignore[assignment]
                            first, last = _move(words, start, length, goal, moved)
                            for j in range(ends[first] - starts[first]):
                                trial[first, j] = table[first, j]
                            _fill(moved, wanted, trial, starts, ends, first, last)
                            gain = distance - _through(trial, rest, last, ends[last] - starts[last])
                            if (gain, length, -start, -goal) > best:
                                best = (gain, length, -start, -goal)
                            tried += 1
                    if tried >= _MOST_TRIED:
                        return moves + distance
        if best[0] <= 0:
            return moves + distance
        first, last = _move(words, -best[2], best[1], -best[3], moved)
        changed = np.int64(first), last
        for at in range(first, last):
            words[at] = moved[at]
        moves += 1


@compiled_in_place
def _cell(table: Array, starts: Array, ends: Array, i: int, j: int) -> int:
    return int(table[i, j - starts[i]]) if starts[i] <= j < ends[i] else _OUTSIDE


@compiled_in_place
def _fill(
    words: Array, wanted: Array, table: Array, starts: Array, ends: Array, first: int, last: int
) -> None:
    """Fill the rows after `first`, up to `last`, with the distances from the start."""
    for i in range(first + 1, last + 1):
        start, word = starts[i], words[i - 1]
        cost, diagonal = _OUTSIDE, _cell(table, starts, ends, i - 1, start - 1)
        if start == 0:
            diagonal, start = table[i - 1, 0], 1
            table[i, 0] = cost = diagonal + 1
        # Indexes that count from 0 spare the loop all tests.
        above, row = table[i - 1, start - starts[i - 1] :], table[i, start - starts[i] :]
        facing = wanted[start - 1 :]
        for j in range(ends[i] - start):
            cost = min(min(diagonal + (word != facing[j]), above[j] + 1), cost + 1)
            row[j], diagonal = cost, above[j]


@compiled_in_place
def _fill_backwards(
    words: Array, wanted: Array, rest: Array, starts: Array, ends: Array, last: int
) -> None:
    """Fill the rows before `last` with the distances to the end."""
    for j in range(starts[-1], ends[-1]):
        rest[-1, j - starts[-1]] = len(wanted) - j
    for i in range(last - 1, -1, -1):
        cost, diagonal = _OUTSIDE, _cell(rest, starts, ends, i + 1, ends[i])
        for j in range(ends[i] - 1, starts[i] - 1, -1):
            below, differ = (
                _cell(rest, starts, ends, i + 1, j),
                j == len(wanted) or words[i] != wanted[j],
            )
            cost = min(diagonal + differ, below + 1, cost + 1)
            rest[i, j - starts[i]], diagonal = cost, below


@compiled_in_place
def _through(table: Array, rest: Array, row: int, width: int) -> int:
    """The whole distance, since every way from the start to the end crosses the row."""
    distance = _OUTSIDE
    for j in range(width):
        distance = min(distance, table[row, j] + rest[row, j])
    return distance


@compiled_in_place
def _align(
    words: Array, wanted: Array, table: Array, starts: Array, ends: Array, marks: tuple[Array, ...]
) -> None:
    """Count the output words aligned to the first j reference words, and mark unmatched words."""
    _, facing, wrong, unmet = marks
    for at in range(len(facing)):
        facing[at], wrong[at], unmet[at] = 0, 1, 1
    i, j = len(words), len(wanted)
    while i and j:
        cost, differ = _cell(table, starts, ends, i, j), words[i - 1] != wanted[j - 1]
        if cost == _cell(table, starts, ends, i - 1, j - 1) + differ:
            facing[j], wrong[i - 1], unmet[j - 1] = i, differ, differ
            i, j = i - 1, j - 1
        elif cost == _cell(table, starts, ends, i - 1, j) + 1:
            i -= 1
        else:
            facing[j], j = i, j - 1


@compiled_in_place
def _move(words: Array, start: int, length: int, goal: int, moved: Array) -> tuple[int, int]:
    """Move a run of words before the word at `goal`. If that is inside the run, start there.

    Only the stretch that changes is written to `moved`. Its bounds are returned.
    """
    new = goal - length if goal > start + length else min(goal, len(words) - length)
    first, last = min(start, new), max(start, new) + length
    for at in range(first, last):
        if new <= at < new + length:
            moved[at] = words[start + at - new]
        else:
            other = at if at < new else at - length
            moved[at] = words[other if other < start else other + length]
    return first, last
