"""Tab-separated pairs. Unlike in CSV, quotes are text, and an empty line is an empty pair."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from copylab.corpus.files import read_lines
from copylab.corpus.formats.interface import Format, Request
from copylab.corpus.formats.shared import columns
from copylab.corpus.formats.shared.columns import HEADER_ROWS, Row
from copylab.corpus.headings import fitting_columns
from copylab.corpus.records import MAX_LINE_CHARACTERS, Record, Rows
from copylab.errors import LabError, counted
from copylab.runtime.saving import text_output

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 1_000
_AS_IN_CSV = re.compile(r'"[^"]*(?:""[^"]*)+"')


def _read(request: Request) -> Rows:
    file = request.file

    def rows() -> Iterator[Row]:
        lines = read_lines(file, request.encoding, MAX_LINE_CHARACTERS)
        return enumerate((line.split("\t") for line in lines), 1)

    top = list(columns.sample(rows(), _SAMPLE_ROWS)) or [(1, [""])]
    if request.options.header is None and len(request.languages) > 1:
        _refuse_hidden_header(request, top[:HEADER_ROWS])
    if quoted := [line for line, cells in top if any(map(_AS_IN_CSV.fullmatch, cells))]:
        log.warning(
            "%s, line %d: these doubled quotes are kept as text. If a spreadsheet or pandas wrote "
            "the file, read it with --format csv.",
            file.path,
            quoted[0],
        )
    layout = columns.find_layout(request, top[0])
    return Rows(lambda: columns.records(file, rows(), layout, "tab"))


def _refuse_hidden_header(request: Request, top: list[Row]) -> None:
    """A spreadsheet may quote the header, or put a title above it. Neither is a pair."""
    if fitting_columns(top[0][1], request.languages):
        return
    for line, cells in top:
        if fitting_columns([cell.strip(' "') for cell in cells], request.languages):
            fault = (
                "is in quotes, which are text in TSV. Read it with --format csv"
                if line == 1
                else "has other lines above it. Remove them"
            )
            raise LabError(
                f"{request.file.path}, line {line}: this header {fault}, or give --no-header to "
                "import every line as it is."
            )


def _write(path: Path, records: Iterable[Record], languages: Sequence[str]) -> None:
    """A missing reference is an empty cell."""
    empty = 0
    with text_output(path) as file:
        for number, record in enumerate(records, 1):
            texts = [text or "" for text in record.texts]
            empty += "" in record.texts[2:] or (texts[1:2] == [""] and any(texts[2:]))
            if len(texts) > 1 and any("\t" in text for text in texts):
                raise LabError(
                    f"Line {number} holds a tab, which TSV cannot keep. "
                    "Export JSON Lines, or aligned files with --source and --target."
                )
            file.write("\t".join(texts) + "\n")
    if empty:
        log.warning(
            "A reference is empty in %s. From TSV, it is read back as a missing one, which can "
            "change a score. JSON Lines and Parquet keep the difference.",
            counted(empty, "line"),
        )


FORMAT = Format("TSV", endings=[".tsv"], options=["columns", "header"], read=_read, write=_write)
