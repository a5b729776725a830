"""Decoding with Moses, after filtering its tables to the input."""

from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from subprocess import PIPE

from xopen import xopen

from copylab.errors import LabError
from copylab.systems.interface import Hypothesis, Resources
from copylab.systems.moses import programs, text
from copylab.systems.moses.config import FILE, Config
from copylab.systems.phrase.parts import cut, joined
from copylab.systems.phrase.setup import Setup
from copylab.systems.phrase.texts import MAX_TOKENS

_TEXT_TABLES = ("PhraseDictionaryMemory", "LexicalReordering")
_COMPARED = 4  # the filter compares this many words of each source phrase
_PATHS = 20  # search paths to examine for each entry of an n-best list


def _filter(table: Path, into: Path, lines: Sequence[str]) -> None:
    sentences = (line.encode().split() for line in lines)
    wanted = {
        b" ".join(words[at : at + n])
        for words in sentences
        for at in range(len(words))
        for n in range(1, _COMPARED + 1)
    }
    with xopen(table, "rb", threads=0) as rows, into.open("wb") as kept:
        last, useful = None, False
        for row in rows:
            if (phrase := row.partition(b" ||| ")[0]) != last:
                last, useful = phrase, b" ".join(phrase.split()[:_COMPARED]) in wanted
            if useful:
                kept.write(row)


class Decoder:
    """It works in an empty folder, `work`, so that no path in moses.ini has a space."""

    def __init__(self, folder: Path, setup: Setup, work: Path, resources: Resources) -> None:
        self._setup, self._work, self._resources = setup, work, resources
        self._whole = self._filtered = Config.read(folder / FILE)
        self._lines: list[str] = []
        (work / "system").symlink_to(folder.absolute())

    def _prepare(self, lines: list[str]) -> None:
        def narrowed(kind: str, path: str) -> str:
            table, name = self._work / "system" / path, path.replace("/", "-") + ".txt"
            if kind not in _TEXT_TABLES or not table.is_file():  # a binary table is named by stem
                return f"system/{path}"
            _filter(table, self._work / name, lines)
            return name

        if lines != self._lines:
            self._filtered, self._lines = self._whole.relocated(narrowed), lines
            (self._work / "input").write_text("".join(f"{x}\n" for x in lines), encoding="utf-8")

    def __call__(
        self,
        sentences: Sequence[Sequence[str]],
        weights: Sequence[float],
        nbest: int | None,
        links: bool = False,
    ) -> Generator[list[Hypothesis], None, None]:
        """A long sentence is translated in parts, and gets only one hypothesis."""
        split, usual = [cut(words, MAX_TOKENS) for words in sentences], self._setup.escape
        lines = [" ".join(text.escape(w, usual) for w in part) for s in split for part in s]
        named = dict(zip(self._setup.weights, weights, strict=True))
        with closing(self._lists(lines, named, nbest)) as lists:
            for parts in split:
                yield joined(parts, lists)
            deque(lists, 0)  # read to the end, so that a failure of Moses is raised

    def _lists(
        self, lines: list[str], weights: dict[str, float], nbest: int | None
    ) -> Generator[list[Hypothesis], None, None]:
        if not lines:
            return
        self._prepare(lines)
        self._filtered.weighted(weights).write(self._work / FILE)
        flags: list[object] = ["-f", FILE, "-i", "input", "-v", 0]
        flags += ["-threads", self._resources.workers]
        flags += ["-mark-unknown", "-unknown-word-prefix", text.COPIED]
        if nbest:
            flags += ["-n-best-list", "-", nbest, "distinct", "-n-best-factor", _PATHS]
        flags += ["-print-alignment-info-in-n-best" if nbest else "-print-alignment-info"]
        log, answered = self._resources.log, 0
        with programs.running(programs.DECODER, flags, log, cwd=self._work, stdout=PIPE) as moses:
            assert moses.stdout is not None
            output = (
                line.decode(errors="replace") for line in moses.stdout if line.endswith(b"\n")
            )
            for found in text.lists(output, list(weights)) if nbest else text.best(output):
                answered += 1
                yield found
        if answered != len(lines):
            raise LabError(f"moses left sentences without a translation. Its log is {log}")
