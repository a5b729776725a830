"""The edits of TER (Snover et al. 2006), compiled.

An edit inserts, deletes or replaces a word, or moves a run of words. Moves are made greedily, while
one lowers the edit distance. The limits and the order of preference are sacrebleu's.
"""

import math

import numpy as np

from copylab.arrays.compiled import compiled, compiled_in_place
from copylab.arrays.ragged import Array, Ragged

_LONGEST_RUN, _FURTHEST, _BEAM, _MOST_TRIED = 10, 50, 25, 1_000
_OUTSIDE = 1 << 29  # the cost of a cell outside the beam


def edits(output: Ragged, reference: Ragged) -> Array:
    return _of_rows(output.values, output.offsets, reference.values, reference.offsets)


@compiled
def _of_rows(one: Array, one_offsets: Array, other: Array, other_offsets: Array) -> Array:
    found = np.zeros(len(one_offsets) - 1, np.int64)
    for row in range(len(found)):
        words = one[one_offsets[row] : one_offsets[row + 1]].copy()
        wanted = other[other_offsets[row] : other_offsets[row + 1]].copy()
        empty = len(words) == 0 or len(wanted) == 0
        found[row] = len(words) + len(wanted) if empty else _edits(words, wanted)
    return found


@compiled
def _edits(words: Array, wanted: Array) -> int:
    slope = len(wanted) / len(words)
    beam = math.ceil(slope / 2 + _BEAM) if slope / 2 > _BEAM else _BEAM
    # Row i of the table of distances holds only the columns from starts[i], around the diagonal.
    starts, ends = np.zeros(len(words) + 1, np.int64), np.zeros(len(words) + 1, np.int64)
    for i in range(len(starts)):
        starts[i], ends[i] = (
            max(int(i * slope) - beam, 0),
            min(int(i * slope) + beam, len(wanted) + 1),
        )
    ends[-1] = len(wanted) + 1
    ends[0] = ends[1]  # no more of the first row is read
    table = np.empty((len(starts), (ends - starts).max()), np.int32)
    moved, moves, tried = words.copy(), 0, 0
    while True:
        distance = _distance(words, wanted, table, starts, ends)
        facing, wrong, unmet = _alignment(words, wanted, table, starts, ends)
        best = (0, 0, 0, 0)  # the gain, the length, and the negated start and goal
        for start in range(len(words)):
            for at in range(max(start - _FURTHEST, 0), min(start + _FURTHEST + 1, len(wanted))):
                any_wrong = any_unmet = False
                for length in range(1, min(_LONGEST_RUN, len(words) - start, len(wanted) - at) + 1):
                    if words[start + length - 1] != wanted[at + length - 1]:
                        break
                    any_wrong |= wrong[start + length - 1]
                    any_unmet |= unmet[at + length - 1]
                    if not (any_wrong and any_unmet) or start < facing[at + 1] <= start + length:
                        continue
                    for place in range(at, at + length + 1):
                        if place == at or facing[place] != facing[place - 1]:
                            _move(words, start, length, facing[place], moved)
                            gain = distance - _distance(moved, wanted, table, starts, ends)
                            if (gain, length, -start, -facing[place]) > best:
                                best = (gain, length, -start, -facing[place])
                            tried += 1
                    if tried >= _MOST_TRIED:
                        return moves + distance
        if best[0] <= 0:
            return moves + distance
        _move(words, -best[2], best[1], -best[3], moved)
        words, moved, moves = moved, words, moves + 1


@compiled_in_place
def _cell(table: Array, starts: Array, ends: Array, i: int, j: int) -> int:
    return int(table[i, j - starts[i]]) if starts[i] <= j < ends[i] else _OUTSIDE


@compiled_in_place
def _distance(words: Array, wanted: Array, table: Array, starts: Array, ends: Array) -> int:
    for j in range(ends[0]):
        table[0, j] = j
    for i in range(1, len(words) + 1):
        cost, diagonal = _OUTSIDE, _cell(table, starts, ends, i - 1, starts[i] - 1)
        for j in range(starts[i], ends[i]):
            above = _cell(table, starts, ends, i - 1, j)
            cost = min(diagonal + (words[i - 1] != wanted[j - 1]), above + 1, cost + 1)
            table[i, j - starts[i]], diagonal = cost, above
    return _cell(table, starts, ends, len(words), len(wanted))


@compiled
def _alignment(
    words: Array, wanted: Array, table: Array, starts: Array, ends: Array
) -> tuple[Array, Array, Array]:
    """Count the output words aligned to the first j reference words, and mark unmatched words."""
    facing = np.zeros(len(wanted) + 1, np.int64)
    wrong, unmet = np.ones(len(words), np.bool_), np.ones(len(wanted), np.bool_)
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
    return facing, wrong, unmet


@compiled_in_place
def _move(words: Array, start: int, length: int, goal: int, moved: Array) -> None:
    """Move a run of words before the word at `goal`. If that is inside the run, start there."""
    new = goal - length if goal > start + length else min(goal, len(words) - length)
    for at in range(len(words)):
        if new <= at < new + length:
            moved[at] = words[start + at - new]
        else:
            other = at if at < new else at - length
            moved[at] = words[other if other < start else other + length]
