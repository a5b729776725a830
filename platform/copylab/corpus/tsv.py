"""Tab-separated pairs. Unlike in CSV, quotes are text, and an empty line is an empty pair."""

import logging
import re
from collections.abc import Iterator

from copylab.corpus import batches, columns
from copylab.corpus.columns import HEADER_ROWS, Choice, Row
from copylab.corpus.files import InputFile, read_lines
from copylab.corpus.records import MAX_LINE_CHARACTERS, Reader, fitting_columns
from copylab.errors import LabError

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 1_000
_AS_IN_CSV = re.compile(r'"[^"]*(?:""[^"]*)+"')


def reader(file: InputFile, encoding: str, choice: Choice) -> Reader:
    def rows() -> Iterator[Row]:
        lines = read_lines(file, encoding, MAX_LINE_CHARACTERS)
        return enumerate((line.split("\t") for line in lines), 1)

    top = list(batches.sample(rows(), _SAMPLE_ROWS)) or [(1, [""])]
    if choice.header is None and len(choice.languages) > 1:
        _refuse_hidden_header(file, top[:HEADER_ROWS], choice)
    if quoted := [line for line, cells in top if any(map(_AS_IN_CSV.fullmatch, cells))]:
        log.warning(
            "%s, line %d: these doubled quotes are kept as text. If a spreadsheet or pandas wrote "
            "the file, read it with --format csv.",
            file.path,
            quoted[0],
        )
    layout = columns.find_layout(file, top[0], choice)
    return lambda: columns.records(file, rows(), layout, "tab")


def _refuse_hidden_header(file: InputFile, top: list[Row], choice: Choice) -> None:
    """Two things that a spreadsheet does, which would otherwise be imported as text."""
    if fitting_columns(top[0][1], choice.languages):
        return
    for line, cells in top:
        if fitting_columns([cell.strip(' "') for cell in cells], choice.languages):
            fault = (
                "is in quotes, which are text in TSV. Read it with --format csv"
                if line == 1
                else "has other lines above it. Remove them"
            )
            raise LabError(
                f"{file.path}, line {line}: this header {fault}, or give --no-header to import "
                "every line as it is."
            )
