"""Target decay, in our reading of Biçici (2018).

A pair's factor is the mean of d^k(g) over the 1- and 2-grams g of its target, where k counts g in
the targets taken so far. An empty target's factor is 1.
"""

import math
from typing import NamedTuple

import numpy as np

from copylab.arrays.compiled import compiled_in_place, prefetch
from copylab.arrays.ragged import Array, Ragged
from copylab.selection import table
from copylab.selection.table import ABSENT, KEY, VALUE, home, key_of, slot_of

_POWERS, _SMALLEST_SUM = 1 << 12, 1e-280


class Targets(NamedTuple):
    words: Array
    offsets: Array
    longest: int
    word_counts: Array
    bigram_counts: Array  # a hash table of the bigrams selected so far
    bigrams: Array  # one item: the number of entries in that table
    powers: Array  # of d
    log_decay: float


def start(targets: Ragged | None, decay: float) -> Targets:
    targets = targets or Ragged.from_rows([])
    powers = decay ** np.arange(_POWERS, dtype=float)
    return Targets(
        targets.values,
        targets.offsets,
        int(targets.lengths.max(initial=0)),
        np.zeros(int(targets.values.max(initial=0)) + 1, np.int32),
        table.with_room(0),
        np.zeros(1, np.int64),
        np.where(powers < 1e-300, 0, powers),
        math.log(decay),
    )


def with_room(targets: Targets) -> Targets:
    most = int(targets.bigrams[0]) + targets.longest
    return targets._replace(bigram_counts=table.with_room(most, targets.bigram_counts))


@compiled_in_place
def is_full(targets: Targets) -> bool:
    return bool(2 * (targets.bigrams[0] + targets.longest) > len(targets.bigram_counts))


@compiled_in_place
def take(targets: Targets, sentence: int) -> None:
    words = targets.words[targets.offsets[sentence] : targets.offsets[sentence + 1]]
    for at, word in enumerate(words):
        targets.word_counts[word] += 1
        if at:
            key = key_of(words[at - 1], word)
            slot = slot_of(targets.bigram_counts, key)
            targets.bigrams[0] += targets.bigram_counts[slot, KEY] == ABSENT
            targets.bigram_counts[slot, KEY] = key
            targets.bigram_counts[slot, VALUE] += 1


@compiled_in_place
def _count(targets: Targets, words: Array, gram: int) -> int:
    """How often a gram was selected. A target's words are numbered first, then its bigrams."""
    if gram < len(words):
        return int(targets.word_counts[words[gram]])
    key = key_of(words[gram - len(words)], words[gram - len(words) + 1])
    return int(targets.bigram_counts[slot_of(targets.bigram_counts, key), VALUE])


@compiled_in_place
def _power(targets: Targets, k: int) -> float:
    if k < _POWERS:
        return float(targets.powers[k])
    return math.exp(k * targets.log_decay) if targets.powers[-1] else 0.0


@compiled_in_place
def log_factor(targets: Targets, sentence: int) -> float:
    words = targets.words[targets.offsets[sentence] : targets.offsets[sentence + 1]]
    if not len(words):
        return 0.0
    for at in range(1, len(words)):
        key = key_of(words[at - 1], words[at])
        prefetch(targets.bigram_counts, 2 * int(home(targets.bigram_counts, key)))
    grams, total, least = 2 * len(words) - 1, 0.0, 0
    for gram in range(grams):
        total += _power(targets, _count(targets, words, gram))
    if total < _SMALLEST_SUM:  # avoid underflow by factoring out the largest term
        total, least = 0.0, _count(targets, words, 0)
        for gram in range(grams):
            least = min(least, _count(targets, words, gram))
        for gram in range(grams):
            total += _power(targets, _count(targets, words, gram) - least)
    return least * targets.log_decay + math.log(total / grams)
