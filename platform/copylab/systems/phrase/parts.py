"""Translating long sentences in parts, because search time grows much faster than length."""

from collections.abc import Iterator, Sequence
from itertools import islice

from copylab.systems.interface import Hypothesis

Parts = Sequence[Sequence[str]]

_CUTS = (".", "?", "!", ";", ":", ",")  # the best first


def cut(words: Sequence[str], most: int) -> Parts:
    """Cut into parts of up to `most` words, at punctuation in a part's second half if any."""
    parts, start = [], 0
    while len(words) - start > most:
        ends = range(start + most, start + most // 2, -1)
        end = next((at for mark in _CUTS for at in ends if words[at - 1] == mark), ends[0])
        parts.append(words[start:end])
        start = end
    return [*parts, words[start:]] if words else []


def joined(parts: Parts, lists: Iterator[list[Hypothesis]]) -> list[Hypothesis]:
    """Take one n-best list for each part. Several parts are joined into one hypothesis."""
    if len(parts) == 1:
        return next(lists)
    best = [found[0] for found in islice(lists, len(parts))]
    features = [sum(column) for column in zip(*(h.features for h in best), strict=True)]
    whole, before = Hypothesis([], features, [], []), 0
    for part, found in zip(parts, best, strict=True):
        whole.unknown.extend(len(whole.words) + at for at in found.unknown)
        whole.words.extend(found.words)
        whole.links.extend(before + at for at in found.links)
        before += len(part)
    return [whole]
