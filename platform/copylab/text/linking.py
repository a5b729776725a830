"""Word links between a source and an output, for systems that have no usable attention.

A hidden Markov model (Vogel et al. 1996) runs in each direction with a lexicon's probabilities,
and the two posteriors are averaged. Words with similar spelling get a bonus. This links the names
that the lexicon has never seen.
"""

from collections.abc import Sequence

import numpy as np

from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array
from copylab.text.lexicon import Lexicon

MAX_TOKENS = 500  # the time grows with the cube of the length

_UNLINKED = 0.1  # the probability that a word has no link
_PRIOR = 0.3  # smoothing: this many links are spread over all possible partners
_ALIKE = 0.6  # the least similarity that gets a spelling bonus
_LINKED = 0.4  # the least posterior that makes a link
_LONGEST_WORD = 40


def _spelt(words: Sequence[str]) -> tuple[Array, Array]:
    words = [word[:_LONGEST_WORD] for word in words]
    letters = np.frombuffer("".join(words).encode("utf-32-le", "replace"), np.uint32)
    return letters, np.cumsum([0, *map(len, words)])


def link(source: Sequence[str], output: Sequence[str], lexicon: Lexicon) -> list[list[int]] | None:
    """For each source token, the output tokens linked to it. None if either is too long."""
    if max(len(source), len(output)) > MAX_TOKENS:
        return None
    links: list[list[int]] = [[] for _ in source]
    if not source or not output:
        return links
    lowered, lowered_output = [word.lower() for word in source], [word.lower() for word in output]
    alike = _similarities(*_spelt(lowered), *_spelt(lowered_output))
    text = " ".join(output)
    for i, word in enumerate(source):
        if len(word) > 2 and word in text:
            alike[i] = np.maximum(alike[i], [0.9 * (word in other) for other in output])
    linked = _linked(
        lexicon.sources(lowered),
        lexicon.targets(lowered_output),
        lexicon.keys,
        (lexicon.forward, lexicon.backward),
        (lexicon.source_totals, lexicon.target_totals),
        alike,
    )
    _fill_gaps(
        linked, [word[0].isalnum() for word in source], [word[0].isalnum() for word in output]
    )
    for i, j in np.argwhere(linked).tolist():
        links[i].append(j)
    return links


def _fill_gaps(linked: Array, source_words: list[bool], output_words: list[bool]) -> None:
    """Link two unlinked words if their left or their right neighbours are linked to each other."""
    rows, columns = linked.shape
    framed = np.zeros((rows + 2, columns + 2), bool)
    framed[1:-1, 1:-1], framed[0, 0], framed[-1, -1] = linked, True, True
    free = np.outer(
        (linked.sum(axis=1) == 0) & source_words, (linked.sum(axis=0) == 0) & output_words
    )
    linked |= free & (framed[:-2, :-2] | framed[2:, 2:])


@compiled
def _similarities(one: Array, one_starts: Array, other: Array, other_starts: Array) -> Array:
    """Twice the longest common subsequence of each two words, over the sum of their lengths."""
    alike = np.zeros((len(one_starts) - 1, len(other_starts) - 1))
    longest = np.zeros(_LONGEST_WORD + 1, np.int64)
    for i in range(alike.shape[0]):
        a = one[one_starts[i] : one_starts[i + 1]]
        for j in range(alike.shape[1]):
            b = other[other_starts[j] : other_starts[j + 1]]
            longest[: len(b) + 1] = 0
            for letter in a:
                diagonal = 0
                for at in range(len(b)):
                    best = diagonal + 1 if letter == b[at] else max(longest[at], longest[at + 1])
                    diagonal, longest[at + 1] = longest[at + 1], best
            similarity = 2 * longest[len(b)] / (len(a) + len(b))
            if similarity == 1 or (similarity >= _ALIKE and min(len(a), len(b)) > 3):
                alike[i, j] = similarity
    return alike


@compiled
def _linked(
    source: Array,
    output: Array,
    keys: Array,
    counts: tuple[Array, Array],
    totals: tuple[Array, Array],
    alike: Array,
) -> Array:
    # The last row and column are for no word, whose id is 0.
    source, output = np.append(source, 0), np.append(output, 0)
    forward, backward = np.empty((len(source), len(output))), np.empty((len(output), len(source)))
    for i, s in enumerate(source):
        for j, t in enumerate(output):
            at = np.searchsorted(keys, s << 32 | t)
            known = keys[at] == s << 32 | t
            spelling = 0.3 * alike[i, j] ** 8 if i < len(alike) and j < alike.shape[1] else 0.0
            guess = _PRIOR / (len(totals[1]) + 1000)
            forward[i, j] = (known * counts[0][at] + guess) / (totals[0][s] + _PRIOR) + spelling
            guess = _PRIOR / (len(totals[0]) + 1000)
            backward[j, i] = (known * counts[1][at] + guess) / (totals[1][t] + _PRIOR) + spelling
    mean = (_posteriors(forward[:, :-1]) + _posteriors(backward[:, :-1]).T) / 2
    linked: Array = mean >= _LINKED
    return linked


@compiled
def _posteriors(emissions: Array) -> Array:
    """The probability that word j is linked to word i. An unlinked word keeps the HMM's state."""
    places, words = emissions.shape[0] - 1, emissions.shape[1]
    jumps = np.empty((places + 1, places))  # from the place before the start, and from each
    for before in range(places + 1):
        for place in range(places):
            jumps[before, place] = (1.0 + abs(place - before)) ** -2
        jumps[before] *= (1 - _UNLINKED) / jumps[before].sum()
    reached, arrived = np.zeros((words + 1, places + 1)), np.zeros((words, places))
    reached[0, 0], scales = 1.0, np.empty(words)
    for j in range(words):
        for before in range(places + 1):
            for place in range(places):
                arrived[j, place] += reached[j, before] * jumps[before, place] * emissions[place, j]
        reached[j + 1] = reached[j] * _UNLINKED * emissions[places, j]
        reached[j + 1, 1:] += arrived[j]
        scales[j] = reached[j + 1].sum()
        reached[j + 1] /= scales[j]
    posteriors, rest = np.empty((places, words)), np.ones(places + 1)
    for j in range(words - 1, -1, -1):
        posteriors[:, j] = arrived[j] * rest[1:] / scales[j]
        earlier = rest * _UNLINKED * emissions[places, j]
        for before in range(places + 1):
            for place in range(places):
                earlier[before] += jumps[before, place] * emissions[place, j] * rest[place + 1]
        rest = earlier / scales[j]
    return posteriors
