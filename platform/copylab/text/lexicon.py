"""A lexicon: how often the word aligner linked each pair of lowercased words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.sites import Site
from copylab.text import alignment

NO_WORD = ""
MAX_TOKENS = 200  # longer pairs are slow to align, and add little

_TEXTS = ("aligner.source", "aligner.target")


class Entries(NamedTuple):
    """Columns of equal length. `forward` counts links from target words to source words."""

    source: Sequence[str]
    target: Sequence[str]
    forward: Array
    backward: Array


def write_pairs(
    pairs: Iterable[tuple[Sequence[str], Sequence[str]]], scratch: Path, share: float
) -> int:
    """Write an evenly spaced share of the pairs for `learn`, and return their number."""
    paths, used = [scratch / name for name in _TEXTS], 0
    with paths[0].open("w", encoding="utf-8") as one, paths[1].open("w", encoding="utf-8") as other:
        for number, pair in enumerate(pairs):
            if int((number + 1) * share) > int(number * share) and all(
                0 < len(side) <= MAX_TOKENS for side in pair
            ):
                used += 1
                one.write(" ".join(pair[0]).lower() + "\n")
                other.write(" ".join(pair[1]).lower() + "\n")
    return used


def learn(scratch: Path, used: int, seed: int, site: Site) -> Entries:
    """Align the written pairs in both directions."""
    paths = scratch / _TEXTS[0], scratch / _TEXTS[1]
    forward: Counter[tuple[str, str]] = Counter()
    backward: Counter[tuple[str, str]] = Counter()
    if used:
        alignment.align_both_ways(
            *paths, scratch, workers=site.workers, pairs=used, seed=seed, progress=site.progress
        )
        site.progress("Counting word links", 0, None)
        forward = _count(*paths, scratch / "forward")
        chosen = _count(paths[1], paths[0], scratch / "backward")
        backward.update({(s, t): count for (t, s), count in chosen.items()})
    keys = sorted(forward.keys() | backward.keys())
    counts = (np.array([links[key] for key in keys], np.int32) for links in (forward, backward))
    return Entries([s for s, _ in keys], [t for _, t in keys], *counts)


def _count(given: Path, choosing: Path, links: Path) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    pairs = alignment.pairs_in(given, choosing)
    for pair, found in zip(pairs, alignment.links_in(links), strict=True):
        counts.update(alignment.partners(*pair, found, NO_WORD))
    return counts


@dataclass(frozen=True)
class _Words:
    ids: dict[str, int]  # NO_WORD is 0, and any unknown word is len(ids)
    of_entries: Array

    @classmethod
    def numbered(cls, words: Sequence[str]) -> "_Words":
        ids = {NO_WORD: 0}
        return cls(ids, np.array([ids.setdefault(word, len(ids)) for word in words], np.int64))

    def __call__(self, words: Iterable[str]) -> Array:
        return np.array([self.ids.get(word, len(self.ids)) for word in words], np.int64)

    def totals(self, counts: Array) -> Array:
        return np.bincount(self.of_entries, counts, len(self.ids) + 1).astype(np.float64)


class Lexicon:
    def __init__(self, entries: Entries) -> None:
        self.sources, self.targets = map(_Words.numbered, entries[:2])
        self._words = entries.target
        keys = self.sources.of_entries << 32 | self.targets.of_entries
        self._order = np.argsort(keys)
        # A last key that none exceeds, so that a search always lands on an entry.
        self.keys = np.append(keys[self._order], np.iinfo(np.int64).max)
        self.forward, self.backward = (
            np.append(counts[self._order], 0).astype(np.float64) for counts in entries[2:]
        )
        self.source_totals = self.sources.totals(entries.forward)
        self.target_totals = self.targets.totals(entries.backward)
        self._translations: dict[str, dict[str, float]] = {}

    def translations(self, word: str) -> dict[str, float]:
        """A word's translations, with their shares of its links, best first.

        Only words that were linked to it in both directions count.
        """
        word = word.lower()
        if (source := self.sources.ids.get(word)) is None:
            return {}
        if word not in self._translations:
            first, end = np.searchsorted(self.keys, [source << 32, (source + 1) << 32])
            agreed = first + np.flatnonzero(self.forward[first:end] * self.backward[first:end])
            self._translations[word] = {
                self._words[self._order[at]]: float(self.forward[at] / self.source_totals[source])
                for at in sorted(agreed, key=lambda at: -self.forward[at])
            }
        return self._translations[word]
