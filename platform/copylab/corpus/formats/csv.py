"""CSV as spreadsheets save it: with commas or semicolons, and perhaps a title and empty rows."""

import csv
import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

from copylab.corpus.files import MAX_SEGMENT_CHARACTERS, InputFile, read_lines, too_long
from copylab.corpus.formats.interface import Format, Request
from copylab.corpus.formats.shared import columns
from copylab.corpus.formats.shared.columns import HEADER_ROWS, Row
from copylab.corpus.records import MAX_LINE_CHARACTERS, Rows, one_line
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t"}
_SAMPLE_ROWS = 200


def _rows(request: Request, delimiter: str) -> Iterator[Row]:
    file = request.file
    line, characters = 1, 0  # of the current row, which may span many lines

    def lines() -> Iterator[str]:
        nonlocal characters
        for text in read_lines(file, request.encoding, MAX_LINE_CHARACTERS):
            if characters + len(text) > MAX_LINE_CHARACTERS:
                raise too_long(file, line, MAX_LINE_CHARACTERS)
            characters += len(text) + 1
            yield f"{text}\n"

    separator = _DELIMITERS[delimiter]
    table = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=True)
    try:
        for cells in table:
            if any(map(str.strip, cells)) and not (line == 1 and cells[0].startswith("sep=")):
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


def _sample(request: Request, delimiter: str) -> list[Row]:
    """The first rows, up to any that cannot be read with this delimiter."""
    rows: list[Row] = []
    with suppress(LabError):
        rows.extend(columns.sample(_rows(request, delimiter), _SAMPLE_ROWS))
    return rows


def _find_delimiter(request: Request, samples: dict[str, list[Row]]) -> tuple[str, int]:
    """Return the delimiter and the number of rows above the header."""
    if request.options.header is not False:
        for above in range(HEADER_ROWS):
            for delimiter, rows in samples.items():
                if above < len(rows) and columns.is_header(request, rows[above][1]):
                    return delimiter, above
    split = {name: sum(len(cells) > 1 for _, cells in rows) for name, rows in samples.items()}
    even = {name: len({len(cells) for _, cells in rows}) == 1 for name, rows in samples.items()}
    best, *others = sorted(samples, key=lambda name: (split[name], even[name]), reverse=True)
    for other in others:
        if split[best] and (split[other], even[other]) == (split[best], even[best]):
            raise LabError(
                f"{request.file.path} may have {best}s or {other}s between its columns. Say which "
                "with --delimiter."
            )
    return best, 0


def _require_titles(file: InputFile, above: list[Row], header: Row) -> None:
    if all(len(cells) == len(header[1]) and all(map(str.strip, cells)) for _, cells in above):
        raise LabError(
            f"{file.path}, line {header[0]}: this looks like a header, but the rows above it look "
            "like text. --header leaves them out, and --no-header keeps every row."
        )


def _warn_if_uneven(file: InputFile, rows: list[Row], delimiter: str) -> None:
    """Spreadsheets write every cell. So uneven rows were typed by hand, and may be shifted."""
    for (before, cells), (line, others) in pairwise(rows):
        if len(cells) != len(others):
            log.warning(
                "%s: line %d has %s, and line %d has %d. A segment with a %s needs quotes.",
                *(file.path, before, counted(len(cells), "column"), line, len(others), delimiter),
            )
            return


def _read(request: Request) -> Rows:
    file, options = request.file, request.options
    candidates = [options.delimiter] if options.delimiter else list(_DELIMITERS)
    samples: dict[str, list[Row]] = {name: _sample(request, name) for name in candidates}
    found, above = _find_delimiter(request, samples)

    def rows() -> Iterator[Row]:
        return islice(_rows(request, found), above, None)

    first = next(rows(), (1, [""]))
    layout = columns.find_layout(request, first)
    if above:
        if options.header is None:
            _require_titles(file, samples[found][:above], first)
        log.info("%s: left out %s above the header.", file.path, counted(above, "row"))
    if not layout.header and options.header is None:
        if not all(map(str.strip, first[1][: len(request.languages)])) and len(samples[found]) > 1:
            raise LabError(
                f"{file.path}, line {first[0]}: this looks like a title, but no header below it "
                f"names {' and '.join(request.languages)}. Remove it, or give --no-header."
            )
        log.warning(
            "Line %d of %s is taken as text: %r. If it is a header, give --header; if it is not, "
            "--no-header turns this warning off.",
            first[0],
            file.path,
            " | ".join(first[1])[:60],
        )
    _warn_if_uneven(file, samples[found][above + layout.header :], found)
    return Rows(lambda: columns.records(file, rows(), layout, found))


FORMAT = Format("CSV", endings=[".csv"], options=["columns", "header", "delimiter"], read=_read)
