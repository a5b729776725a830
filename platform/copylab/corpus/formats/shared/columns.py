"""Choosing the columns of a table, and turning its rows into records."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from copylab.corpus import headings
from copylab.corpus.files import InputFile, checked_length
from copylab.corpus.formats.interface import Request
from copylab.corpus.records import Record, characters_in, take
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)

HEADER_ROWS = 10  # a header is searched for in this many rows
_SAMPLE_CHARACTERS = 4_000_000

Row = tuple[int, list[str]]  # the line number and the cells


@dataclass(frozen=True)
class Layout:
    columns: list[int]  # from 0: the source, then each reference
    header: bool
    chosen: bool  # whether --columns or the header chose them, so that others can be ignored
    document: int | None


def sample(rows: Iterable[Row], most: int) -> Iterator[Row]:
    return take(rows, most, _SAMPLE_CHARACTERS, lambda row: characters_in(row[1]))


def is_header(request: Request, cells: Sequence[str]) -> bool:
    """Whether a row has the headings that --columns gives, or else names the sides."""
    columns = request.options.columns
    wanted = headings.wanted_columns(columns, request.languages) if columns else []
    if names := {column for column in wanted if not column.isdecimal()}:
        return names <= {cell.strip().casefold() for cell in cells}
    return bool(headings.fitting_columns(cells, request.languages))


def find_layout(request: Request, first: Row) -> Layout:
    file, languages, options = request.file, request.languages, request.options
    line, cells = first[0], [cell.strip().casefold() for cell in first[1]]
    named = bool(headings.fitting_columns(cells, languages))
    header = named if options.header is None else options.header
    if options.columns is None:
        if options.header is None and not named and headings.names_languages(cells):
            raise LabError(
                f"{file.path}, line {line}: this header names {' and '.join(cells)}, but --langs "
                f"is {options.langs}. If it is not a header, give --no-header."
            )
        chosen, columns = header and named, [*range(len(languages))]
        if chosen:
            columns = headings.named_columns(file, cells, languages)
    else:
        wanted, chosen = headings.wanted_columns(options.columns, languages), True
        header |= not all(column.isdecimal() for column in wanted)
        columns = [_column(file, column, cells) for column in wanted]
    if header and options.header is None:
        log.info(
            "Line %d of %s is taken as a header; --no-header keeps it as text.", line, file.path
        )
    documents = (at for at, cell in enumerate(cells) if cell in headings.DOCUMENT_HEADINGS)
    return Layout(columns, header, chosen, next(documents, None) if header else None)


def _column(file: InputFile, column: str, cells: list[str]) -> int:
    if column.isdecimal() and len(column) < 10 and 0 < int(column) <= headings.MAX_COLUMNS:
        return int(column) - 1
    if column not in cells:
        raise LabError(
            f"{file.path} has no column {column!r}. Give --columns as numbers from 1, or as "
            "headings of its first line."
        )
    return cells.index(column)


def records(
    file: InputFile, rows: Iterable[Row], layout: Layout, separator: str
) -> Iterator[Record]:
    """`separator` names the delimiter in messages, such as "tab"."""
    needed, width = max(layout.columns) + 1, 0
    for line, cells in rows:
        if not width:
            width = len(cells)
            if layout.header:
                continue
        if len(cells) < needed and any(map(str.strip, cells)):
            found = counted(len(cells), f"{separator}-separated column")
            raise LabError(
                f"{file.path}, line {line}: {found}, "
                f"where {needed} are needed. Separate the sides with a {separator} or, for text in "
                "one language, use --source."
            )
        if any(map(str.strip, cells[max(width, needed) if layout.chosen else needed :])):
            # A stray separator inside a segment would otherwise cut it short, or shift the columns.
            hint = "Choose the source and the target with --columns, as in --columns 1,2."
            if layout.chosen:
                hint = f"The first line has {width}, so a segment may hold a {separator}."
            raise LabError(f"{file.path}, line {line}: {len(cells)} columns. {hint}")
        cells += [""] * (max(needed, width) - len(cells))
        texts = [checked_length(cells[at], file, line) for at in layout.columns]
        yield Record(texts, None if layout.document is None else cells[layout.document] or None)
