"""Faster searches in HanTa's model. The model, its beams and the tags are HanTa's own.

HanTa cuts a word that its model does not list into morphemes, with a second-order hidden Markov
model. That takes most of its time, so here it is a compiled loop over tables.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from HanTa.HanoverTagger import EMPTY, END, START, UNKNOWN, HanoverTagger

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array

_State = tuple[int, int]  # the last two tags

_IMPOSSIBLE = -1e6
_BEAM_STATES, _SENTENCE_STATES, _BEAM_MARGIN, _TAG_MARGIN = 4, 6, 1, 5
_SHORT_WORD = 3  # only such a word may have unknown morphemes of one or two letters
_LONGEST_SUFFIX, _LONGEST_MORPHEME = 4, 24  # a longer morpheme is as likely as one of this length
_WHOLE_WORD = 4.6  # the penalty for an unknown morpheme that is the whole word
_CACHED_WORDS = 200_000


class Tagger(HanoverTagger):  # type: ignore[misc]
    def __init__(self, filename: str) -> None:
        super().__init__(filename)
        tags = sorted(tag for tag in self.LP_m_t if tag > 0)
        self._tabulate_states(tags)
        self._tabulate_pieces(tags)
        self._tags_of = lru_cache(_CACHED_WORDS)(self._possible_tags)

    def _tabulate_states(self, tags: list[int]) -> None:
        numbers, rows = {(EMPTY, START): 0}, []
        for state, following in self.LP_trans.items():
            number = numbers.setdefault(state, len(numbers))
            for column, tag in enumerate(tags):
                if tag in following:
                    after = numbers.setdefault((state[1], tag), len(numbers))
                    rows.append((number, column, after, following[tag]))
        self._states, shape = [*numbers], (len(numbers), len(tags))
        self._steps, self._next = np.zeros(shape), np.full(shape, -1, np.int64)
        for number, column, after, lp in rows:
            self._steps[number, column], self._next[number, column] = lp, after

    def _tabulate_pieces(self, tags: list[int]) -> None:
        """A piece has a column for each tag as a morpheme, and a further one as a suffix."""
        entries = defaultdict[str, list[tuple[int, float]]](list)
        self._unknown = np.full((len(tags), _LONGEST_MORPHEME + 1), -np.inf)
        for column, tag in enumerate(tags):
            for morpheme, lp in self.LP_m_t[tag].items():
                entries[morpheme].append((column, lp))
            if tag in self.LP_hapax_t and tag in self.LP_s_t:
                for suffix, lp in self.LP_s_t[tag].items():
                    entries[suffix].append((len(tags) + column, lp))
                for length in range(1, _LONGEST_MORPHEME + 1):
                    lp = self.Int_t + self.LP_hapax_t[tag] + self.LP_len_t[tag][length]
                    self._unknown[column, length] = lp
        self._pieces = {piece: number for number, piece in enumerate(entries, 1)}  # 0 is any other
        columns, values = zip(*chain.from_iterable(entries.values()), strict=True)
        starts = np.cumsum([0, 0, *map(len, entries.values())])
        self._entries = starts, np.array(columns), np.array(values, np.float64)

    def analyze_forward(self, word: str) -> list[tuple[int, float]]:
        """Each tag that the word may have, with its log probability. The likeliest is first."""
        places, number = range(len(word) + 1), self._pieces.get
        pieces = np.array([[number(word[start:end], 0) for end in places] for start in places])
        rows, best = np.full((len(places), len(self._states)), _IMPOSSIBLE), np.empty(_BEAM_STATES)
        rows[0, 0] = 0
        _cut(rows, best, pieces, self._entries, self._unknown, self._steps, self._next)
        last = np.flatnonzero(rows[-1] > _IMPOSSIBLE)
        final: dict[_State, float] = {}  # a word's tag is the negated tag of a final state
        for at, so_far in zip(last.tolist(), rows[-1, last].tolist(), strict=True):
            state = self._states[at]
            for tag, lp in self.LP_trans_final.get(state, ()):
                if so_far + lp > final.get((state[1], tag), _IMPOSSIBLE):
                    final[state[1], tag] = so_far + lp
        sums: dict[int, float] = {}
        for (_, tag), lp in final.items():
            sums[-tag] = float(np.logaddexp(sums[-tag], lp)) if -tag in sums else lp
        return sorted(sums.items(), key=lambda item: -item[1]) or [(UNKNOWN, 0)]

    def _possible_tags(self, word: str, is_first: bool) -> list[tuple[int, float]]:
        found = self._tag_word(word, _TAG_MARGIN, casesensitive=not is_first, conditional=True)
        return [(tag, float(lp)) for tag, lp in found if tag not in (UNKNOWN, END)]

    def tags(self, words: Sequence[str]) -> list[str]:
        """The Viterbi search. It tries the few tags of a word, not all that may follow a state."""
        row, origins = {(EMPTY, START): 0.0}, list[dict[_State, _State]]()
        for at, word in enumerate(words):
            possible, least = self._tags_of(word, at == 0), -math.inf
            if len(row) >= _SENTENCE_STATES:
                least = sorted(row.values())[-_SENTENCE_STATES] - _BEAM_MARGIN
            beam, row, origin = row, {}, {}
            for state, so_far in beam.items():
                if so_far < least:
                    continue
                following = self.LP_trans_word[state]
                for tag, emitted in possible or [(tag, 0) for tag in following if tag != END]:
                    lp, after = so_far + following.get(tag, -math.inf) + emitted, (state[1], tag)
                    # A very long text falls below `_IMPOSSIBLE`, where HanTa itself would fail.
                    if lp > row.get(after, -math.inf):
                        row[after], origin[after] = lp, state
            origins.append(origin)
        state = max(row, key=lambda s: row[s] + self.LP_trans_word[s].get(END, -math.inf))
        found = []
        for origin in reversed(origins):
            found.append(self.int2tag[state[1]])
            state = origin[state]
        return found[::-1]


@compiled_in_place
def _cut(
    rows: Array,
    best: Array,
    pieces: Array,
    entries: tuple[Array, Array, Array],
    unknown: Array,
    steps: Array,
    following: Array,
) -> None:
    """Fill in the log probability of each state after each letter."""
    size, (states, tags) = len(rows) - 1, steps.shape
    for start in range(size):
        least = _beam_edge(rows[start], best) - _BEAM_MARGIN
        for state in range(states):
            if rows[start, state] == _IMPOSSIBLE or rows[start, state] < least:
                continue
            for tag in range(tags):
                after = following[state, tag]
                for end in range(start + 1, size + 1 if after >= 0 else 0):
                    lp, length = _entry(entries, pieces[start, end], tag), end - start
                    if math.isnan(lp):
                        lp = unknown[tag, min(length, _LONGEST_MORPHEME)]
                        if lp == -math.inf or length < _SHORT_WORD < size:
                            continue
                        for letters in range(min(length - 1, _LONGEST_SUFFIX), -1, -1):
                            suffix = _entry(entries, pieces[end - letters, end], tags + tag)
                            if not math.isnan(suffix):
                                lp = lp + suffix - _WHOLE_WORD * (length == size)
                                break
                    lp = rows[start, state] + steps[state, tag] + lp
                    if lp > rows[end, after]:
                        rows[end, after] = lp


@compiled_in_place
def _beam_edge(row: Array, best: Array) -> float:
    """The lowest of the best few. If there are fewer, it is lower than any."""
    for at in range(len(best)):
        best[at] = _IMPOSSIBLE
    for state in range(len(row)):
        lp = row[state]
        for at in range(len(best) if lp > best[-1] else 0):
            if lp > best[at]:
                best[at], lp = lp, best[at]
    return float(best[-1])


@compiled_in_place
def _entry(entries: tuple[Array, Array, Array], piece: int, column: int) -> float:
    starts, columns, values = entries
    for at in range(starts[piece], starts[piece + 1]):
        if columns[at] == column:
            return float(values[at])
    return math.nan
