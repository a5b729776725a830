"""Tab-separated pairs. Unlike in CSV, quotes are text, and an empty line is an empty pair."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from copylab.corpus.files import CrLineEnds, InputFile, read_lines
from copylab.corpus.formats.interface import Format, OutputRequest, Outputs, Request
from copylab.corpus.formats.shared import columns
from copylab.corpus.formats.shared.columns import HEADER_ROWS, Grid, Row
from copylab.corpus.formats.shared.outputs import is_header
from copylab.corpus.headings import fitting_columns
from copylab.corpus.records import MAX_LINE_CHARACTERS, Record, Rows
from copylab.errors import LabError, counted
from copylab.runtime.saving import text_output

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 1_000
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')


def _grid(request: Request | OutputRequest) -> Grid:
    lines = partial(read_lines, request.file, request.encoding, MAX_LINE_CHARACTERS)
    try:  # Excel for Mac ends its rows with CR, and may still have LF at the end or in a cell
        tabs = [part.count("\t") for part in next(lines(), "").split("\r", 2)[:2]]
        cr_ends_lines = len(tabs) == 2 and tabs[0] == tabs[1] > 0
    except CrLineEnds:
        cr_ends_lines = True

    def rows() -> Iterator[Row]:
        return enumerate((line.split("\t") for line in lines(cr_ends_lines)), 1)

    _warn_of_quotes(request.file, list(columns.sample(rows(), _SAMPLE_ROWS)))
    return Grid(request.file, rows, "tab")


def _warn_of_quotes(file: InputFile, top: list[Row]) -> None:
    """A spreadsheet doubles the quotes in a cell. Excel also quotes each cell that has a comma."""
    cells = [(line, cell) for line, cells in top for cell in cells]
    doubled = [line for line, cell in cells if '""' in cell[1:-1] and _QUOTED.fullmatch(cell)]
    with_commas = [(line, cell) for line, cell in cells if "," in cell]
    if doubled or (with_commas and all(_QUOTED.fullmatch(cell) for _, cell in with_commas)):
        log.warning(
            "%s, line %d: these %s are kept as text. If a spreadsheet or pandas wrote the file, "
            "read it with --format csv.",
            file.path,
            *((doubled[0], "doubled quotes") if doubled else (with_commas[0][0], "quotes")),
        )


def _read(request: Request) -> Rows:
    grid = _grid(request)
    if request.options.header is None and len(request.languages) > 1 and (top := grid.top()):
        _refuse_hidden_header(request, top[:HEADER_ROWS])
    return columns.read_pairs(request, grid)


def _read_outputs(request: OutputRequest) -> Outputs:
    grid = _grid(request)
    for line, cells in grid.top()[:1]:
        if is_header(request, [cell.strip('"') for cell in cells]) > is_header(request, cells):
            raise LabError(
                f"{grid.file.path}, line {line}: this header is in quotes, which are text in TSV. "
                "Read it with --format csv."
            )
    return columns.read_outputs(request, grid)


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


FORMAT = Format(
    "TSV",
    endings=[".tsv"],
    options=["columns", "header"],
    read=_read,
    read_outputs=_read_outputs,
    write=_write,
)
