"""Every engine's outputs pass here, so that their export is imported as the same text."""

import logging
import re
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from copylab.errors import LabError, counted
from copylab.systems.interface import Output, System

log = logging.getLogger(__name__)

UNSTORED_FILE = "unstored.txt"
_NOT_IN_A_LINE = re.compile(r"[\n\ud800-\udfff]")
_NOT_TEXT = re.compile(r"[\0\r\ufeff]")


def plain(text: str) -> str:
    """Drop byte order marks, as import does. A NUL or a carriage return becomes a space."""
    if not _NOT_TEXT.search(text):
        return text
    return _NOT_TEXT.sub(" ", text.replace("\ufeff", "").rstrip("\r"))


def storable(
    outputs: Generator[Output, None, None], system: System, limit: int, folder: Path
) -> Generator[Output, None, None]:
    """Yield the outputs as plain text. One that cannot be a segment ends the run.

    That output and the rest of its batch may have cost money, so they are saved in `folder`.
    """
    changed: list[int] = []
    with closing(outputs):
        for line, output in enumerate(outputs, 1):
            text = plain(output.text)
            if fault := _fault(text, line, limit):
                rest = islice(outputs, -line % system.batch_size)
                _save(chain([output], rest), folder / UNSTORED_FILE)
                raise LabError(
                    f"{system.noun[0].upper()}{system.noun[1:]} failed. {fault} That output and "
                    f"the rest of its batch are in {folder / UNSTORED_FILE}"
                )
            if text != output.text:
                changed.append(line)
                output = replace(output, text=text)
            yield output
    if changed:
        log.warning(
            "NUL, carriage returns or byte order marks were taken out of %s, first at line %s.",
            counted(len(changed), "output"),
            f"{changed[0]:,}",
        )


def _fault(text: str, line: int, limit: int) -> str | None:
    if len(text) > limit:
        return (
            f"Its output for line {line:,} has {len(text):,} characters, which is over the limit "
            f"of {limit:,} characters for a segment."
        )
    if _NOT_IN_A_LINE.search(text):
        return f"Each output must be one line of text, but that for line {line:,} is {text!r:.80}."
    return None


def _save(outputs: Iterable[Output], path: Path) -> None:
    with (
        path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
        suppress(LabError),  # a later failure must not hide the first
    ):
        file.writelines(output.text.replace("\n", "\\n") + "\n" for output in outputs)
