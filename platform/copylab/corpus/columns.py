"""Which columns of a table hold the sides, and its rows as records."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from copylab.corpus.files import InputFile, checked_length
from copylab.corpus.records import (
    DOCUMENT_HEADINGS,
    MAX_COLUMNS,
    Record,
    fitting_columns,
    named_columns,
    names_languages,
    wanted_columns,
)
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)

HEADER_ROWS = 10  # that are searched for a header

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True)
class Choice:
    """What the user said of a table."""

    languages: Sequence[str]
    columns: str | None = None
    header: bool | None = None

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether a row has the headings of --columns, or else names the sides."""
        wanted = wanted_columns(self.columns, self.languages) if self.columns else []
        if headings := {column for column in wanted if not column.isdecimal()}:
            return headings <= {cell.strip().casefold() for cell in cells}
        return bool(fitting_columns(cells, self.languages))


@dataclass(frozen=True)
class Layout:
    columns: list[int]  # from 0: the source, then each reference
    header: bool
    chosen: bool  # by the user or by heading, so that other columns are known to be unwanted
    document: int | None


def find_layout(file: InputFile, first: Row, choice: Choice) -> Layout:
    line, cells = first[0], [cell.strip().casefold() for cell in first[1]]
    named = bool(fitting_columns(cells, choice.languages))
    header = named if choice.header is None else choice.header
    if choice.columns is None:
        if choice.header is None and not named and names_languages(cells):
            raise LabError(
                f"{file.path}, line {line}: this header names {' and '.join(cells)}, but --langs "
                f"is {'-'.join(choice.languages)}. If it is no header, give --no-header."
            )
        chosen, columns = header and named, [*range(len(choice.languages))]
        if chosen:
            columns = named_columns(file, cells, choice.languages)
    else:
        wanted, chosen = wanted_columns(choice.columns, choice.languages), True
        header |= not all(column.isdecimal() for column in wanted)
        columns = [_column(file, column, cells) for column in wanted]
    if header and choice.header is None:
        log.info(
            "Line %d of %s is taken as a header; --no-header keeps it as text.", line, file.path
        )
    documents = (at for at, cell in enumerate(cells) if header and cell in DOCUMENT_HEADINGS)
    return Layout(columns, header, chosen, next(documents, None))


def _column(file: InputFile, column: str, headings: list[str]) -> int:
    if column.isdecimal() and len(column) < 10 and 0 < int(column) <= MAX_COLUMNS:
        return int(column) - 1
    if column not in headings:
        raise LabError(
            f"{file.path} has no column {column!r}. Give --columns as numbers from 1, or as "
            "headings of its first line."
        )
    return headings.index(column)


def records(
    file: InputFile, rows: Iterable[Row], layout: Layout, separator: str
) -> Iterator[Record]:
    """`separator` is the name of what stands between the cells."""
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
            raise LabError(
                f"{file.path}, line {line}: {len(cells)} columns. "
                + (
                    f"The first line has {width}, so a segment may hold a {separator}."
                    if layout.chosen
                    else "Choose the source and the target with --columns, as in --columns 1,2."
                )
            )
        cells += [""] * (max(needed, width) - len(cells))
        texts = [checked_length(cells[at], file, line) for at in layout.columns]
        yield Record(texts, None if layout.document is None else cells[layout.document] or None)
