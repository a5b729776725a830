"""The text that a phrase-based system learns from, cased and escaped for its engine."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from copylab.errors import LabError
from copylab.model.pairs import SIDES, Segment
from copylab.systems.phrase.setup import Setup, Words
from copylab.systems.training import PairCounts, Reader, learn_truecasers
from copylab_schemas.summaries.systems import SystemFacts

MAX_TOKENS = 126  # as in Biçici (2018)
_MAX_CHARACTERS = 1_000  # in a token, which must fit symal's 10,000 bytes when escaped


class Texts:
    def __init__(
        self, setup: Setup, folder: Path, work: Path, escape: Callable[[str], str]
    ) -> None:
        self._setup, self._folder, self._escape = setup, folder, escape
        self._words = [Words(folder, setup, side) for side in (0, 1)]
        self.paths = work / f"train.{SIDES[0]}", work / f"train.{SIDES[1]}"

    def _line(self, segment: Segment, side: int) -> str:
        return " ".join(map(self._escape, self._words[side](segment))) + "\n"

    def write(self, read: Reader, max_ratio: int | None = None) -> SystemFacts:
        """Make the system's folder with its truecasers, and write the pairs."""
        self._folder.mkdir(exist_ok=True)
        source, target = self._setup.languages
        learn_truecasers(read, (source, target), self._folder)
        encoded = PairCounts()
        with (
            self.paths[0].open("w", encoding="utf-8") as sources,
            self.paths[1].open("w", encoding="utf-8") as targets,
        ):
            for pair in read("Writing the training text"):
                lengths = [len(side.tokens) for side in pair]
                most = min(MAX_TOKENS, (max_ratio or MAX_TOKENS) * min(lengths))
                fits = all(len(token) <= _MAX_CHARACTERS for side in pair for token in side.tokens)
                if encoded.takes(lengths, most if fits else 0):
                    sources.write(self._line(pair[0], 0))
                    targets.write(self._line(pair[1], 1))
        fault = f"over {MAX_TOKENS} tokens on a side"
        fault += f", or over {max_ratio} times the other's" if max_ratio else ""
        fault += f", or a token of over {_MAX_CHARACTERS:,} characters"
        if not encoded.used:
            raise LabError(f"Every training pair has an empty side, or {fault}.")
        return encoded.reported(fault)

    def target(self, monolingual: Iterable[Segment]) -> Iterator[str]:
        """The language model's lines: the pairs' targets, then the monolingual text."""
        with self.paths[1].open(encoding="utf-8") as lines:
            yield from lines
        yield from (self._line(segment, 1) for segment in monolingual if segment.tokens)
