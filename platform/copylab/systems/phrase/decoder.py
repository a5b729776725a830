"""A running decoder, which keeps its model loaded between requests."""

import subprocess
from collections.abc import Generator, Iterator, Sequence
from itertools import islice

from copylab.systems.interface import Hypothesis
from copylab.systems.phrase import program
from copylab.systems.phrase.setup import shield, unshield
from copylab.work import batched

MAX_TOKENS = 80  # Thot's limit is 200 on either side, and its time grows faster than the length

_LISTED_AT_ONCE = 50
_CUTS = (".", "?", "!", ";", ":", ",")  # the best first


def _parts(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """A long sentence is cut after punctuation, if there is any in the second half of a part."""
    start = 0
    while len(words) - start > MAX_TOKENS:
        ends = range(start + MAX_TOKENS, start + MAX_TOKENS // 2, -1)
        end = next((at for mark in _CUTS for at in ends if words[at - 1] == mark), ends[0])
        yield words[start:end]
        start = end
    if words:
        yield words[start:]


def _joined(parts: Sequence[Sequence[str]], best: Sequence[Hypothesis]) -> Hypothesis:
    whole, before = (
        Hypothesis(
            [], [sum(column) for column in zip(*(h.features for h in best), strict=True)], [], []
        ),
        0,
    )
    for part, found in zip(parts, best, strict=True):
        whole.unknown.extend(len(whole.words) + at for at in found.unknown)
        whole.words.extend(found.words)
        whole.links.extend(before + at for at in found.links)
        before += len(part)
    return whole


class Decoder:
    def __init__(self, process: subprocess.Popen[bytes], beam: int, max_jump: int) -> None:
        self._process, self._search = process, {"beam": beam, "max_jump": max_jump}

    def __call__(
        self,
        sentences: Sequence[Sequence[str]],
        weights: Sequence[float],
        nbest: int | None,
        links: bool = False,
    ) -> Generator[list[Hypothesis], None, None]:
        """A long sentence gets a list of one."""
        for batch in batched(sentences, _LISTED_AT_ONCE if nbest else len(sentences)):
            yield from self._ask(batch, weights, nbest, links)

    def _ask(
        self,
        sentences: Sequence[Sequence[str]],
        weights: Sequence[float],
        nbest: int | None,
        links: bool,
    ) -> list[list[Hypothesis]]:
        split = [list(_parts(words)) for words in sentences]
        request = self._search | {
            "sentences": [" ".join(map(shield, part)) for parts in split for part in parts],
            "weights": list(weights),
            "nbest": nbest,
            "links": links,
        }
        lists = (
            [Hypothesis([*map(unshield, words)], *rest) for words, *rest in found]
            for found in program.ask(self._process, request)
        )
        return [
            next(lists)
            if len(parts) == 1
            else [_joined(parts, [found[0] for found in islice(lists, len(parts))])]
            for parts in split
        ]
