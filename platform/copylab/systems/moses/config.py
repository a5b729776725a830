"""moses.ini."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from copylab.errors import LabError
from copylab.systems.moses.text import labelled

FILE = "moses.ini"

_PATH = re.compile(r"(?<=\spath=)\S+")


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
            return cls.parse(path.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise LabError(f"{path} is not a moses.ini in UTF-8.") from None

    def write(self, path: Path) -> None:
        blocks = ("\n".join([f"[{name}]", *lines, ""]) for name, lines in self.sections.items())
        path.write_text("\n".join(blocks), encoding="utf-8")

    def weights(self) -> dict[str, float]:
        """Those that may be tuned."""
        fixed = set()
        for kind, *settings in map(str.split, self.sections["feature"]):
            if kind == "UnknownWordPenalty" or {"tuneable=false", "tuneable=0"} & set(settings):
                names = (s.removeprefix("name=") for s in settings if s.startswith("name="))
                fixed.add(next(names, f"{kind}0"))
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
