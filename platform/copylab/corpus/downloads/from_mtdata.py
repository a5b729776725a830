"""mtdata's corpora."""

import importlib.util
import json
import logging
import os
import subprocess
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from copylab.corpus.downloads.shared import Files, offline
from copylab.errors import LabError, lacking
from copylab.languages.language import Language
from copylab.runtime.processes import child, python_module
from copylab.runtime.work import Progress

log = logging.getLogger(__name__)

_PROGRESS_LINES = 10_000
# Words of mtdata's error, and its extra that is then missing. Few corpora need these large ones.
_MTDATA_EXTRAS = {"datasets library is required": "hf", "openpyxl is required": "xlsx"}


def _columns(name: str, sides: Sequence[Language]) -> list[int]:
    """Which of mtdata's columns holds each side."""
    tags = name.split("-")[3:]
    held = [Language.read(tag) or Language.of(tag) for tag in tags]
    orders = [
        list(order)
        for order in permutations(range(len(held)), len(sides))
        if all(
            Language.read(tags[at]) and side.fits(held[at])
            for side, at in zip(sides, order, strict=True)
        )
    ]
    if not orders:
        raise LabError(f"{name} is in {' and '.join(map(str, held))}, which --langs must name.")

    def closeness(order: list[int]) -> tuple[int, int]:
        pairs = [(side, held[at]) for side, at in zip(sides, order, strict=True)]
        scripts = sum(side.script == one.script for side, one in pairs)
        return scripts, sum(side.region == one.region for side, one in pairs)

    best = max(orders, key=closeness)
    for side, at in zip(sides, best, strict=True):
        one = held[at]
        if side.script != one.script:
            log.warning(
                "%s has %s, whose usual script is %s. It is stored as %s, whose usual script is "
                "%s. If that is wrong, correct --langs.",
                *(name, one, one.script, side, side.script),
            )
        elif side.region and one.region not in (None, side.region):
            log.warning("%s has %s. It is stored as %s.", name, one, side)
    return best


def _is_object(cell: bytes) -> bool:
    try:
        return cell.startswith(b"{") and isinstance(json.loads(cell), dict)
    except (ValueError, RecursionError):
        return False


def _texts(line: bytes, width: int) -> list[bytes]:
    """The text of each language in a row of `mtdata echo`, which may end with metadata in JSON."""
    cells = line.rstrip(b"\r\n").split(b"\t")
    if width == 1:  # a line of plain text may have tabs of its own
        return cells[:1] if len(cells) > 1 and _is_object(cells[-1]) else [b"\t".join(cells)]
    # In a row without a target, the metadata moves up.
    if len(cells) == 2 and _is_object(cells[1]) and not cells[0].startswith(b"{"):
        cells.pop()
    return [*cells, b""][:width]


def fetch(name: str, sides: Sequence[Language], folder: Path, progress: Progress) -> Files:
    """Run mtdata as a process in an empty folder: it changes logging and loads any mtdata*.py."""
    columns, width = _columns(name, sides), name.count("-") - 2
    if importlib.util.find_spec("mtdata") is None:
        raise lacking("mtdata", "download")
    table, messages = folder / "corpus.tsv", folder / "messages"
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "COLUMNS": "1000", "NO_COLOR": "1"}
    if cache := environment.get("MTDATA"):
        environment["MTDATA"] = str(Path(cache).expanduser().resolve())
    with (
        table.open("wb") as rows,
        messages.open("wb") as errors,
        child(
            [*python_module("mtdata"), "echo", name],
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=folder,
            env=environment,
        ) as process,
    ):
        assert process.stdout is not None
        for number, line in enumerate(process.stdout, 1):
            texts = _texts(line, width)
            rows.write(b"\t".join([texts[at] for at in columns]) + b"\n")
            if number % _PROGRESS_LINES == 0:
                progress(f"Unpacking {name}", number, None)
        if process.wait():
            raise _failure(name, messages.read_text(errors="replace"))
    return {"file": table, "header": False} if len(sides) > 1 else {"source": table}


def _failure(name: str, messages: str) -> LabError:
    last = messages.strip().rpartition("\n")[2]
    if "did in INDEX" in messages or "invalid parse value" in last:
        return LabError(f"mtdata has no corpus {name!r}. See `mtdata list -l LANGS`.")
    if extra := next((extra for words, extra in _MTDATA_EXTRAS.items() if words in last), None):
        return LabError(
            f"mtdata needs more packages for {name}. Run: pip install 'mtdata[{extra}]'"
        )
    if last.startswith("requests.exceptions."):
        return offline(name, last.partition(":")[0].rpartition(".")[2])
    return LabError(f"mtdata cannot get {name}: {last[:300]}")
