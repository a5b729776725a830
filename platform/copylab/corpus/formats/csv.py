"""CSV as spreadsheets save it: with commas or semicolons, and perhaps a title and empty rows."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from copylab.corpus.files import InputFile, read_lines, too_long
from copylab.corpus.formats.interface import Format, OutputRequest, Outputs, Request
from copylab.corpus.formats.shared import columns, outputs
from copylab.corpus.formats.shared.columns import Grid, Row
from copylab.corpus.formats.shared.tables import SAMPLE_ROWS
from copylab.corpus.records import MAX_LINE_CHARACTERS, Rows, one_line
from copylab.errors import LabError
from copylab.text.capacity import MAX_SEGMENT_CHARACTERS

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t"}


def _rows(file: InputFile, encoding: str, delimiter: str) -> Iterator[Row]:
    line, characters = 1, 0  # of the current row, which may span many lines

    def lines() -> Iterator[str]:
        nonlocal characters
        for text in read_lines(file, encoding, MAX_LINE_CHARACTERS, cr_ends_lines=True):
            if characters + len(text) > MAX_LINE_CHARACTERS:
                raise too_long(file, line, MAX_LINE_CHARACTERS)
            characters += len(text) + 1
            yield f"{text}\n"

    separator = _DELIMITERS[delimiter]
    table = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=True)
    try:
        for cells in table:
            if not (line == 1 and cells and cells[0].startswith("sep=")):
                yield line, [one_line(cell, file, line) for cell in cells]
            line, characters = table.line_num + 1, 0
    except csv.Error as error:
        fault = (
            f"a cell is over the limit of {MAX_SEGMENT_CHARACTERS:,} characters, or its quote is "
            "never closed."
            if "limit" in str(error)
            else f"this is not CSV with {delimiter}s ({error}). Double any quote inside quotes."
        )
        raise LabError(f"{file.path}, line {line}: {fault}") from None


def _grid(request: Request | OutputRequest, delimiter: str) -> Grid:
    return Grid(request.file, partial(_rows, request.file, request.encoding, delimiter), delimiter)


def _sample(grid: Grid) -> list[Row]:
    """The first rows, up to any that cannot be read with this delimiter."""
    rows: list[Row] = []
    with suppress(LabError):
        rows.extend(columns.sample(grid.filled().rows(), SAMPLE_ROWS))
    return rows


def _find_delimiter(request: Request) -> str:
    samples = {name: _sample(_grid(request, name)) for name in _DELIMITERS}
    if request.options.header is not False:
        fits = partial(columns.is_header, request)
        found = {name: columns.find_header(rows, fits) for name, rows in samples.items()}
        if above := {name: rows for name, rows in found.items() if rows is not None}:
            return min(above, key=above.__getitem__)
    split = {name: sum(len(cells) > 1 for _, cells in rows) for name, rows in samples.items()}
    even = {name: len({len(cells) for _, cells in rows}) == 1 for name, rows in samples.items()}
    best, *others = sorted(samples, key=lambda name: (split[name], even[name]), reverse=True)
    for other in others:
        if split[best] and (split[other], even[other]) == (split[best], even[best]):
            raise LabError(
                f"{request.file.path} may have {best}s or {other}s between its columns. Say which "
                "with --delimiter."
            )
    return best


def _read(request: Request) -> Rows:
    delimiter = request.options.delimiter or _find_delimiter(request)
    return columns.read_sheet(request, _grid(request, delimiter))


def _read_outputs(request: OutputRequest) -> Outputs:
    """Outputs may be the only column. A spreadsheet with semicolons then leaves commas bare."""

    def rank(delimiter: str) -> tuple[object, ...]:
        rows = _sample(_grid(request, delimiter))
        above = columns.find_header(rows, partial(outputs.is_header, request))
        widths = [len(cells) for _, cells in rows[above:]] or [0]
        is_split = min(widths) > 1 if above is None else widths[0] > 1
        return above is not None, is_split, len(rows), len(set(widths)) == 1

    return columns.read_outputs(request, _grid(request, max(_DELIMITERS, key=rank)))


FORMAT = Format(
    "CSV",
    endings=[".csv"],
    options=["columns", "header", "delimiter"],
    read=_read,
    read_outputs=_read_outputs,
)
