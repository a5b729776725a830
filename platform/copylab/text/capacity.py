"""Size limits for segments, and for files that are held in memory, such as word lists."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from copylab.errors import LabError

log = logging.getLogger(__name__)

MAX_SEGMENT_CHARACTERS = 100_000
_MAX_CONFIGURATION_BYTES = 1_000_000
_AS_IN_CSV = re.compile(r'^"[^"]*"(?:[\t,;]|$)|[^\d\s][,;][^\s,;]')


@dataclass(frozen=True)
class Capacity:
    lines: int
    characters: int
    unit: str = "lines"
    reason: str = "is held in memory, and "

    def check(self, lines: int, characters: int, name: object, line: int) -> None:
        if lines > self.lines or characters > self.characters:
            raise LabError(
                f"{name}, line {line}: this file {self.reason}is over the limit of "
                f"{self.lines:,} {self.unit} or {self.characters:,} characters. Split it."
            )

    def numbered(self, lines: Iterable[str], name: object) -> Iterator[tuple[int, str]]:
        characters = 0
        for number, line in enumerate(lines, 1):
            characters += len(line)
            self.check(number, characters, name, number)
            yield number, line


LIST = Capacity(100_000, 5_000_000)


def phrase_lines(lines: Iterable[str], name: object) -> list[str]:
    """Read a list of phrases. Warn if most lines look like CSV, but take them as text."""
    held = [line for _, line in LIST.numbered(lines, name)]
    if 2 * sum(map(bool, map(_AS_IN_CSV.search, held))) > sum(map(bool, held)):
        log.warning(
            "%s looks like CSV, but its quotes, commas and semicolons are taken as text. Save it "
            "without quotes, and with tabs between any columns.",
            name,
        )
    return held


def read_configuration(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(_MAX_CONFIGURATION_BYTES + 1)
    if len(content) > _MAX_CONFIGURATION_BYTES:
        raise LabError(
            f"{path} is over the limit of {_MAX_CONFIGURATION_BYTES:,} bytes for a configuration. "
            "Give the model's configuration file, not its weights or its vocabulary."
        )
    return content
