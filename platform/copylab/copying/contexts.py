"""Left contexts and their copy rates (Knowles and Koehn 2018, Tables 4 and 5, Appendix A).

A context is the two tokens before a word, together with that word's tag. Its copy rate is the
share of the eligible words in it that are copied. A sentence's first two words have no context.

This module works on token ids, and packs a bigram into one integer. A context's number is
(index of its bigram in a sorted array) * TAGS + (index of its tag).
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.text.tagging import tagset

TAGS = len(tagset.ALL)
UNTAGGED = -1
_BUCKETS = 1 << 24


@dataclass(frozen=True)
class Text:
    """A batch of one side's sentences, with a label and a tag for each token."""

    ids: Ragged
    copied: Array
    tags: Array  # indexes into tagset.ALL, or UNTAGGED

    def __len__(self) -> int:
        return len(self.ids)


def bigram(first: Array | int, second: Array | int) -> Array:
    return np.left_shift(first, 32, dtype=np.int64) | second


def _after_a_bigram(ids: Ragged) -> tuple[Array, Array]:
    """The positions of the tokens that have a context, and the bigram before each."""
    has_context = np.arange(len(ids.values)) - np.repeat(ids.offsets[:-1], ids.lengths) >= 2
    at = np.flatnonzero(has_context)
    return at, bigram(ids.values[at - 2], ids.values[at - 1])


def _among(bigrams: Array, ids: Ragged) -> tuple[Array, Array]:
    """The positions of the tokens that follow one of `bigrams`, and that bigram's index."""
    at, before = _after_a_bigram(ids)
    places = np.searchsorted(bigrams, before)
    found = np.append(bigrams, -1)[places] == before
    return at[found], places[found]


class _Distinct:
    """Counts the distinct words that follow each bigram or context."""

    def __init__(self) -> None:
        self._pairs = np.empty(0, np.int64)

    def add(self, numbers: Array, words: Array) -> None:
        merged = np.sort(np.concatenate([self._pairs, bigram(numbers, words)]))
        self._pairs = merged[np.diff(merged, prepend=-1) != 0]

    def counts(self, size: int) -> Array:
        return np.bincount(self._pairs >> 32, minlength=size)


def frequent_bigrams(read: Callable[[], Iterable[Ragged]], min_seen: int, min_types: int) -> Array:
    """The sorted bigrams that reach both thresholds when tags are ignored."""

    def bucket(bigrams: Array) -> Array:
        hashes = bigrams.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
        return (hashes >> np.uint64(40)).view(np.int64)

    # Counting by hash first keeps the many rare bigrams out of memory.
    at_most = np.zeros(_BUCKETS, np.uint32)
    for ids in read():
        np.add.at(at_most, bucket(_after_a_bigram(ids)[1]), np.uint32(1))
    likely = np.empty(0, np.int64)
    for ids in read():
        before = _after_a_bigram(ids)[1]
        likely = np.union1d(likely, before[at_most[bucket(before)] >= max(min_seen, min_types)])
    seen, words = np.zeros(len(likely), np.int64), _Distinct()
    for ids in read():
        at, places = _among(likely, ids)
        seen += np.bincount(places, minlength=len(likely))
        undecided = (words.counts(len(likely)) < min_types)[places]
        words.add(places[undecided], ids.values[at[undecided]])
    frequent: Array = likely[(seen >= min_seen) & (words.counts(len(likely)) >= min_types)]
    return frequent


def seen_at_least(bigrams: Array, batches: Iterable[Ragged], min_seen: int) -> Array:
    seen = np.zeros(len(bigrams), np.int64)
    for ids in batches:
        seen += np.bincount(_among(bigrams, ids)[1], minlength=len(bigrams))
    frequent: Array = bigrams[seen >= min_seen]
    return frequent


def holding(bigrams: Array, ids: Ragged) -> list[int]:
    """The indexes of the sentences that have a word after one of the bigrams."""
    lines = np.searchsorted(ids.offsets, _among(bigrams, ids)[0], side="right") - 1
    return sorted(set(lines.tolist()))


class Counted(NamedTuple):
    """Each array is indexed by context number."""

    seen: Array
    copied: Array
    types: Array


@dataclass(frozen=True)
class Contexts:
    bigrams: Array  # sorted
    eligible: Array  # by token id

    def _occurrences(self, text: Text) -> tuple[Array, Array]:
        at, places = _among(self.bigrams, text.ids)
        counted = self.eligible[text.ids.values[at]] & (text.tags[at] != UNTAGGED)
        return at[counted], places[counted] * TAGS + text.tags[at[counted]]

    def count(self, texts: Iterable[Text]) -> Counted:
        size, words = len(self.bigrams) * TAGS, _Distinct()
        seen, copied = np.zeros(size, np.int64), np.zeros(size, np.int64)
        for text in texts:
            at, numbers = self._occurrences(text)
            seen += np.bincount(numbers, minlength=size)
            copied += np.bincount(numbers[text.copied[at]], minlength=size)
            words.add(numbers, text.ids.values[at])
        return Counted(seen, copied, words.counts(size))

    def sentences(self, texts: Iterable[Text], kept: Array) -> Iterator[tuple[int, Array, int]]:
        """Yield (context number, sentence, word position) wherever a kept context occurs."""
        for text in texts:
            at, numbers = self._occurrences(text)
            at, numbers = at[kept[numbers]], numbers[kept[numbers]]
            lines = np.searchsorted(text.ids.offsets, at, side="right") - 1
            bounds = text.ids.offsets[lines].tolist(), text.ids.offsets[lines + 1].tolist()
            for number, word, start, end in zip(
                numbers.tolist(), at.tolist(), *bounds, strict=True
            ):
                yield number, text.ids.values[start:end], word - start

    def describe(self, number: int) -> tuple[int, int, str]:
        """A context's two token ids and its tag."""
        first, second = divmod(int(self.bigrams[number // TAGS]), 1 << 32)
        return first, second, tagset.ALL[number % TAGS]
