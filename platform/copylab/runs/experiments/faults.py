"""Saying what is wrong with an experiment file."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from copylab.errors import LabError, did_you_mean

_SHOWN, _CHOICES_SHOWN = 20, 40


class Fault(LabError):
    """An error in the current table. `key` is empty if the error concerns the whole table."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass
class Faults:
    """Collects a file's errors, so that the user can fix them all at once."""

    file: Path
    found: list[str] = field(default_factory=list)

    def add(self, where: object, message: str) -> None:
        fault = f"{where}: {message}" if message.endswith((".", "?")) else f"{where}: {message}."
        if fault not in self.found:  # a sweep's members repeat each other's
            self.found.append(fault)

    def refuse_any(self) -> None:
        if len(self.found) == 1:
            raise LabError(f"{self.file}: {self.found[0]}")
        if self.found:
            lines = [f"{self.file} has {len(self.found):,} faults:", *self.found[:_SHOWN]]
            if len(self.found) > _SHOWN:
                lines.append(f"and {len(self.found) - _SHOWN:,} more.")
            raise LabError("\n  ".join(lines))


def hint(wrong: str, valid: Collection[str], plural: str) -> str:
    """Suggest the nearest valid choice, and then list all of them."""
    if not valid:
        return f"There are no {plural}."
    listed = ", ".join([*valid][:_CHOICES_SHOWN]) + (", …" if len(valid) > _CHOICES_SHOWN else "")
    return f"{did_you_mean(wrong, valid)} The {plural} are {listed}.".strip()


def in_a_file(message: str) -> str:
    """Rewrite a message's options as an experiment file's keys: `--min-seen N` is `min_seen`."""
    return re.sub(
        r"(?<![\w'-])--([a-z][a-z-]*)(?: [A-Z]+\b)?", lambda m: m[1].replace("-", "_"), message
    )
