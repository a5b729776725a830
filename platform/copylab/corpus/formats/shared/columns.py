"""Tables of text cells, as in TSV, CSV and Excel: finding the header, and choosing the columns."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, islice, pairwise

from copylab.corpus import headings, metadata
from copylab.corpus.files import InputFile, checked_length
from copylab.corpus.formats.interface import OutputRequest, Outputs, Request
from copylab.corpus.formats.shared import outputs
from copylab.corpus.formats.shared.directions import in_languages
from copylab.corpus.formats.shared.tables import SAMPLE_ROWS, Table
from copylab.corpus.records import Record, Rows, characters_in
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)

HEADER_ROWS = 10  # a header is searched for in this many rows
_SAMPLE_CHARACTERS = 4_000_000

Row = tuple[int, list[str]]  # the line number and the cells


@dataclass(frozen=True)
class Grid:
    file: InputFile
    rows: Callable[[], Iterator[Row]]  # the empty ones too
    separator: str | None = None  # its name in messages, such as "tab"; Excel has none
    # It is given the columns that are read as text, and the line where they begin.
    check: Callable[[Sequence[int], int], None] = lambda columns, line: None

    def top(self) -> list[Row]:
        return list(sample(self.rows(), SAMPLE_ROWS))

    def filled(self) -> "Grid":
        return replace(self, rows=lambda: filter(is_filled, self.rows()))

    def starting_at(self, line: int) -> "Grid":
        return replace(self, rows=lambda: dropwhile(lambda row: row[0] < line, self.rows()))


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))


def sample(rows: Iterable[Row], most: int) -> Iterator[Row]:
    """It gives each row as it is read, so that those before a faulty one can be used."""
    characters = 0
    for row in islice(rows, most):
        yield row
        if (characters := characters + characters_in(row[1])) >= _SAMPLE_CHARACTERS:
            return


def is_header(request: Request, cells: Sequence[str]) -> bool:
    """Whether a row has the headings that --columns gives, or else names the sides."""
    columns = request.options.columns
    wanted = headings.wanted_columns(columns, request.languages) if columns else []
    if names := {column for column in wanted if not column.isdecimal()}:
        return names <= {cell.strip().casefold() for cell in cells}
    return bool(headings.fitting_columns(cells, request.languages))


def find_header(top: Sequence[Row], fits: Callable[[Sequence[str]], bool]) -> int | None:
    """The number of rows above the header, if there is one."""
    return next((at for at, (_, cells) in enumerate(top[:HEADER_ROWS]) if fits(cells)), None)


def read_pairs(request: Request, grid: Grid) -> Rows:
    """The first row is the header, or else the first pair."""
    first = (grid.top() or [(1, [""])])[0]
    has_header = _has_header(request, first)
    rows = _pairs(request, grid, first, has_header)
    is_doubtful = not has_header and request.options.header is None
    cells = first[1][: headings.MAX_COLUMNS]
    if is_doubtful and any(headings.names_a_side(cell, request.languages) for cell in cells):
        _warn_of_first_row(grid.file, first)
    return rows


def read_sheet(request: Request, grid: Grid) -> Rows:
    """Read the pairs of a spreadsheet, which may have a title and empty rows."""
    file, options, grid = request.file, request.options, grid.filled()
    top = grid.top() or [(1, [""])]
    above = (options.header is not False and find_header(top, partial(is_header, request))) or 0
    first = top[above]
    has_header = _has_header(request, first)
    if above:
        if options.header is None and _look_like_text(top[:above], first):
            raise LabError(
                f"{file.path}, line {first[0]}: this looks like a header, but the rows above it "
                "look like text. --header leaves them out, and --no-header keeps every row."
            )
        log.info("%s: left out %s above the header.", file.path, counted(above, "row"))
    rows = _pairs(request, grid.starting_at(first[0]), first, has_header)
    if not has_header and options.header is None:
        if not all(map(str.strip, first[1][: len(request.languages)])) and len(top) > 1:
            raise LabError(
                f"{file.path}, line {first[0]}: this looks like a title, but no header below it "
                f"names {' and '.join(request.languages)}. Remove it, choose the columns with "
                "--columns, or give --no-header."
            )
        _warn_of_first_row(file, first)
    _warn_if_uneven(grid, top[above + has_header :])
    return rows


def read_outputs(request: OutputRequest, grid: Grid) -> Outputs:
    """A row is a header only by its words. The count of rows could hide an output too many."""
    top = grid.filled().top() or [(1, [""])]
    above = find_header(top, partial(outputs.is_header, request))
    if above and _look_like_text(top[:above], top[above]) and (request.column or "1").isdecimal():
        above = None
    line, cells = top[above or 0]
    start = 1 if above is None else line + 1
    names = [""] * len(cells) if above is None else cells
    table = _table(grid.starting_at(start), names, len(cells), len(cells), is_chosen=True)
    read, column = outputs.read(request, table)
    grid.check([column], start)
    if above is None:
        log.info("Line %d of %s is taken as text, and not as a header.", line, grid.file.path)
    return read


def _warn_of_first_row(file: InputFile, first: Row) -> None:
    log.warning(
        "Line %d of %s is taken as text: %r. If it is a header, give --header; if it is not, "
        "--no-header turns this warning off.",
        *(first[0], file.path, " | ".join(first[1])[:60]),
    )


def _look_like_text(above: Sequence[Row], header: Row) -> bool:
    return all(len(cells) == len(header[1]) and all(map(str.strip, cells)) for _, cells in above)


def _warn_if_uneven(grid: Grid, rows: Sequence[Row]) -> None:
    """Spreadsheets write every cell. So uneven rows were typed by hand, and may be shifted."""
    for (before, cells), (line, others) in pairwise(rows):
        if len(cells) != len(others):
            log.warning(
                "%s: line %d has %s, and line %d has %d. A segment with a %s needs quotes.",
                *(grid.file.path, before, counted(len(cells), "column")),
                *(line, len(others), grid.separator),
            )
            return


def _has_header(request: Request, first: Row) -> bool:
    file, options = request.file, request.options
    line, cells = first[0], [cell.strip().casefold() for cell in first[1]]
    wanted = headings.wanted_columns(options.columns, request.languages) if options.columns else []
    by_heading = not all(column.isdecimal() for column in wanted)
    if options.header is not None:
        return options.header or by_heading
    if by_heading or headings.fitting_columns(cells, request.languages):
        log.info(
            "Line %d of %s is taken as a header; --no-header keeps it as text.", line, file.path
        )
        return True
    if not wanted and headings.names_languages(cells):
        raise LabError(
            f"{file.path}, line {line}: this header names {' and '.join(cells)}, but --langs "
            f"is {options.langs}. If it is not a header, give --no-header."
        )
    return False


def _pairs(request: Request, grid: Grid, first: Row, has_header: bool) -> Rows:
    file, languages, given = request.file, request.languages, request.options.columns
    start = first[0] + has_header
    grid, names = grid.starting_at(start) if has_header else grid, first[1]
    table = _table(grid, names if has_header else [""] * len(names), 0, 0, is_chosen=True)
    columns, is_chosen = [*range(len(languages))], True
    if given:
        columns = [_column(table, name) for name in headings.wanted_columns(given, languages)]
    elif headings.fitting_columns(table.headings, languages) and has_header:
        columns = headings.named_columns(file, table.headings, languages, table.sample)
        if not columns:
            raise LabError(
                f"{file.path}, line {first[0]}: a column is headed like a language, but it holds "
                "numbers or codes. Choose the source and the target with --columns."
            )
        table.warn_of_unused_references(columns)
    else:
        is_chosen = False
    needed = max(columns[:2] if max(columns) < len(names) else columns) + 1
    most = max(len(names), max(columns) + 1) if is_chosen else needed
    table = _table(grid, table.headings, needed, most, is_chosen)
    grid.check(columns, start)
    table.warn_of_varieties(columns, languages)
    return Rows(partial(_records, in_languages(table, languages, columns), columns))


def _column(table: Table, column: str) -> int:
    if column.isdecimal() and len(column) < 10 and 0 < int(column) <= headings.MAX_COLUMNS:
        return int(column) - 1
    if not column or column not in table.headings:
        raise LabError(
            f"{table.file.path} has no column {column!r}. Give --columns as numbers from 1, or "
            "as headings of its first line."
        )
    return table.headings.index(column)


def _table(grid: Grid, names: Sequence[str], needed: int, most: int, is_chosen: bool) -> Table:
    """A row has from `needed` to `most` cells. `is_chosen` says that others may be ignored."""
    file, separator = grid.file, grid.separator

    def rows(columns: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
        width = max(columns) + 1
        for line, cells in grid.rows():
            if len(cells) < needed and any(map(str.strip, cells)):
                kind = f"{separator}-separated column" if separator else "column"
                hint = f" Separate the columns with a {separator}." if separator else ""
                if not is_chosen:
                    hint += " For text in one language, use --source."
                raise LabError(
                    f"{file.path}, line {line}: {counted(len(cells), kind)}, where {needed} are "
                    f"needed.{hint}"
                )
            if any(map(str.strip, cells[most:])):
                # A stray separator inside a segment would cut it short, or shift the columns.
                hint = "Choose the source and the target with --columns, as in --columns 1,2."
                if is_chosen:
                    hint = f"The first line has {len(names)}, so a segment may hold a {separator}."
                raise LabError(f"{file.path}, line {line}: {len(cells)} columns. {hint}")
            if len(cells) < width:
                cells = cells + [""] * (width - len(cells))
            yield line, [cells[at] for at in columns]

    kept = [name.strip().casefold() for name in names[: headings.MAX_COLUMNS]]
    top = [(cells + [""] * len(kept))[: len(kept)] for _, cells in grid.top()]
    return Table(file, kept, top, rows)


def _records(table: Table, columns: Sequence[int]) -> Iterator[Record]:
    """A cell cannot be null. So beside another reference, an empty one is a missing one."""
    document, width = table.document_column, len(columns)
    further = table.further_columns(columns)
    for line, cells in table.rows([*columns, *further, *([] if document is None else [document])]):
        texts: list[str | None] = [checked_length(cell, table.file, line) for cell in cells[:width]]
        if width > 2:
            texts[1:] = [cell if cell.strip() else None for cell in cells[1:width]]
        fields = (
            metadata.fields_of(zip(further.values(), cells[width:], strict=False))
            if further
            else None
        )
        yield Record(texts, None if document is None else cells[-1] or None, fields)
