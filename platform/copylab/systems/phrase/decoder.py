"""A running decoder, which keeps its model loaded between requests."""

import subprocess
from collections.abc import Generator, Sequence

from copylab.runtime.work import batched
from copylab.systems.interface import Hypothesis
from copylab.systems.phrase import program
from copylab.systems.phrase.parts import cut, joined
from copylab.systems.phrase.setup import shield, unshield

MAX_TOKENS = 80  # Thot's limit is 200 on either side, and its time grows faster than the length

_LISTED_AT_ONCE = 50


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
        """A long sentence is translated in parts, and gets only one hypothesis."""
        for batch in batched(sentences, _LISTED_AT_ONCE if nbest else len(sentences)):
            split = [cut(words, MAX_TOKENS) for words in batch]
            lines = [" ".join(map(shield, part)) for parts in split for part in parts]
            request = {"sentences": lines, "weights": [*weights], "nbest": nbest, "links": links}
            lists = (
                [Hypothesis([*map(unshield, words)], *rest) for words, *rest in found]
                for found in program.ask(self._process, self._search | request)
            )
            yield from (joined(parts, lists) for parts in split)
