"""Adding a Moses system that was trained elsewhere."""

import glob
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from copylab.errors import LabError
from copylab.systems.interface import copy_into
from copylab.systems.moses.config import FILE, Config
from copylab.systems.moses.text import labelled
from copylab.systems.phrase.setup import Setup
from copylab.systems.training import TRUECASERS

# Sections that are dropped: they concern the original machine, or input and output formats.
_LEFT_BEHIND = re.compile(
    r"threads|v(erbose)?|input-file|xml-input|server.*|.*n-best.*|.*unknown.*|.*output.*file"
    r"|(print|report|output)-(?!factors).*|translation-details|show-weights"
)
_SUPPORTED = {
    "input-factors": ("0",),
    "output-factors": ("0",),
    "inputtype": ("0",),
    "search-algorithm": ("0", "1"),
    "weight-file": (),
    "minimum-bayes-risk": (),
    "lminimum-bayes-risk": (),
}


@dataclass(frozen=True)
class Foreign:
    config: Config
    files: dict[str, Path]  # by their paths in the system's folder


def _locate(name: str, ini: Path) -> tuple[Path, list[Path]]:
    """Find the files for a path in moses.ini, which may be a file, a folder or a prefix."""
    path = Path(name)
    for place in (ini.parent / path, path, ini.parent / path.name):
        if place.is_file():
            return place, [place]
        inside = place.rglob("*") if place.is_dir() else None
        found = inside or place.parent.glob(f"{glob.escape(place.name)}.*")
        if files := sorted(filter(Path.is_file, found)):
            return place, files
    raise LabError(f"{ini} names {name}, which is neither there nor beside it.")


def _is_weight(line: str) -> bool:
    values = labelled(line).values() if re.fullmatch(r"[^\s=]+=[^=]+", line) else ()
    return bool(values) and all(map(math.isfinite, values))


def _checked(ini: Path) -> Config:
    sections = Config.read(ini).sections
    if not (sections.get("feature") and sections.get("weight")):
        raise LabError(
            f"{ini} is not a moses.ini with [feature] and [weight]. For one from before Moses 2, "
            "run its scripts/training/convert-moses-ini-to-v2.perl."
        )
    for name, allowed in _SUPPORTED.items():
        if name in sections and " ".join(sections[name]) not in allowed:
            raise LabError(
                f"The [{name}] of {ini} is not supported. A system must be phrase-based, read and "
                "write plain words, and have dense features."
            )
    config = Config({k: lines for k, lines in sections.items() if not _LEFT_BEHIND.fullmatch(k)})
    try:
        sound = all(map(_is_weight, sections["weight"]))
    except ValueError:
        sound = False
    if not sound:
        raise LabError(f"Each [weight] of {ini} must be numbers after a name, as in `LM0= 0.5`.")
    return config


def find(ini: Path, truecasers: tuple[Path | None, Path | None]) -> Foreign:
    files = {name: path for name, path in zip(TRUECASERS, truecasers, strict=True) if path}

    def taken(_: str, name: str) -> str:
        (place, found), home = _locate(name, ini), f"model-{len(files) + 1}"
        files.update({f"{home}/{file.relative_to(place.parent)}": file for file in found})
        if found == [place.with_name(f"{place.name}.gz")]:  # which Moses adds by itself
            return f"{home}/{found[0].name}"
        return f"{home}/{place.name}"

    return Foreign(_checked(ini).relocated(taken), files)


def adopt(foreign: Foreign, setup: Setup, folder: Path) -> None:
    copy_into(folder, foreign.files)
    foreign.config.write(folder / FILE)
    replace(setup, weights=foreign.config.weights()).save(folder)
