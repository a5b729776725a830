"""Reading, changing and writing moses.ini."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from copylab.errors import LabError
from copylab.systems.moses.text import labelled
from copylab.text.capacity import read_configuration

FILE = "moses.ini"

_PATH = re.compile(r"(?<=\spath=)\S+")
_UNKNOWN, _UNTUNED = "UnknownWordPenalty", {"tuneable=false", "tuneable=0"}


@dataclass(frozen=True)
class Config:
    sections: dict[str, list[str]]

    @classmethod
    def parse(cls, text: str) -> Self:
        sections: dict[str, list[str]] = {}
        lines: list[str] = []
        for line in filter(None, (raw.partition("#")[0].strip() for raw in text.splitlines())):
            if line.startswith("[") and line.endswith("]"):
                lines = sections.setdefault(line[1:-1], [])
            else:
                lines.append(line)
        return cls(sections)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.parse(read_configuration(path).decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise LabError(f"{path} is not a moses.ini in UTF-8.") from None

    def write(self, path: Path) -> None:
        blocks = ("\n".join([f"[{name}]", *lines, ""]) for name, lines in self.sections.items())
        path.write_text("\n".join(blocks), encoding="utf-8")

    def _named(self, chosen: Callable[[list[str]], object]) -> list[str]:
        """The names of the features whose line, split into words, satisfies `chosen`."""
        return [
            next((s.removeprefix("name=") for s in line if s.startswith("name=")), f"{line[0]}0")
            for line in filter(chosen, map(str.split, self.sections["feature"]))
        ]

    def fixed(self) -> list[str]:
        """The features marked tuneable=false, except the penalty for unknown words."""
        return self._named(lambda line: line[0] != _UNKNOWN and _UNTUNED.intersection(line))

    def weights(self) -> dict[str, float]:
        """The weights that may be tuned."""
        fixed = {*self.fixed(), *self._named(lambda line: line[0] == _UNKNOWN)}
        lines = (line for line in self.sections["weight"] if line.partition("=")[0] not in fixed)
        return labelled(" ".join(lines))

    def weighted(self, weights: Mapping[str, float]) -> Self:
        lines = []
        for line in self.sections["weight"]:
            values = (f"{weights.get(name, old):.9g}" for name, old in labelled(line).items())
            lines.append(f"{line.partition('=')[0]}= {' '.join(values)}")
        return replace(self, sections=self.sections | {"weight": lines})

    def relocated(self, move: Callable[[str, str], str]) -> Self:
        """`move` is given each feature's kind and path, and returns its new path."""

        def moved(line: str) -> str:
            return _PATH.sub(lambda found: move(line.split()[0], found[0]), line)

        lines = [*map(moved, self.sections["feature"])]
        return replace(self, sections=self.sections | {"feature": lines})
