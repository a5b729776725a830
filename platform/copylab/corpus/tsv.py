"""Tab-separated pairs. Unlike in CSV, quotes are text."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from copylab.corpus.files import MAX_SEGMENT_CHARACTERS, InputFile, checked_length, read_lines
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)

_MAX_LINE_CHARACTERS = 10 * MAX_SEGMENT_CHARACTERS
_HEADER_LINES = 10  # that are searched for a header
_ROLE_HEADINGS = (("source", "src"), ("target", "tgt", "trg", "reference", "ref", "translation"))


@dataclass(frozen=True)
class Layout:
    columns: list[int]  # from 0: the source, then each reference
    header: bool
    chosen: bool  # by the user or by heading, so that other columns are known to be unwanted


def _headings(language: str, side: int) -> set[str]:
    from sacremoses import NonbreakingPrefixes

    english_names = NonbreakingPrefixes().available_langs
    names = {name for name, code in english_names.items() if code == language}
    return {language, *names, *_ROLE_HEADINGS[side]}


def _cells(line: str) -> list[str]:
    return [cell.strip().casefold() for cell in line.split("\t")]


def _named_columns(cells: list[str], headings: list[set[str]]) -> list[int]:
    """The column of each side, if these cells are a header that names them all."""
    named = [i for side in headings for i in [i for i, c in enumerate(cells) if c in side][:1]]
    return named if len(set(named)) == len(headings) else []


def _refuse_hidden_header(file: InputFile, top: list[str], headings: list[set[str]]) -> None:
    """Two things that a spreadsheet does, which would otherwise be imported as text."""
    for number, line in enumerate(top, 1):
        if _named_columns([cell.strip('"') for cell in _cells(line)], headings):
            fault = (
                "is in quotes, which are text in TSV. Save the file without them"
                if number == 1
                else "has other lines above it. Remove them"
            )
            raise LabError(
                f"{file.path}, line {number}: this header {fault}, or give --no-header to import "
                "every line as it is."
            )


def find_layout(
    file: InputFile,
    encoding: str,
    languages: Sequence[str],
    columns: str | None,
    header: bool | None,
) -> Layout:
    top = list(islice(read_lines(file, encoding, _MAX_LINE_CHARACTERS), _HEADER_LINES)) or [""]
    headings = [_headings(language, side) for side, language in enumerate(languages)]
    cells = _cells(top[0])
    named = _named_columns(cells, headings)
    names_sides = bool(named)
    if header is None and not named and len(languages) > 1:
        _refuse_hidden_header(file, top, headings)
    if columns is None:
        has_header = names_sides if header is None else header
        by_heading = has_header and names_sides
        layout = Layout(named if by_heading else [*range(len(languages))], has_header, by_heading)
    else:
        wanted = [column.strip().casefold() for column in columns.split(",")]
        if len(wanted) < len(languages) or (len(wanted) > 1 and len(languages) == 1):
            raise LabError("--columns must give one column a language, then any more references.")
        by_heading = not all(column.isdecimal() for column in wanted)
        has_header = by_heading or (names_sides if header is None else header)
        layout = Layout([_column(file, column, cells) for column in wanted], has_header, True)
    if layout.header and header is None:
        log.info("Line 1 of %s is taken as a header; --no-header keeps it as text.", file.path)
    return layout


def _column(file: InputFile, column: str, headings: list[str]) -> int:
    if column.isdecimal() and int(column) > 0:
        return int(column) - 1
    if column not in headings:
        raise LabError(
            f"{file.path} has no column {column!r}. Give --columns as numbers from 1, or as "
            "headings of its first line."
        )
    return headings.index(column)


def read_rows(file: InputFile, encoding: str, layout: Layout) -> Iterator[tuple[str, ...]]:
    needed = max(layout.columns) + 1
    width = 0
    for number, line in enumerate(read_lines(file, encoding, _MAX_LINE_CHARACTERS), 1):
        cells = line.split("\t")
        width = width or len(cells)
        if number == 1 and layout.header:
            continue
        if not line.strip():
            cells = [*cells, *[""] * needed]
        elif len(cells) < needed:
            raise LabError(
                f"{file.path}, line {number}: {counted(len(cells), 'tab-separated column')}, "
                f"where {needed} are needed. Separate the sides with a tab or, for text in one "
                "language, use --source."
            )
        elif any(map(str.strip, cells[max(width, needed) if layout.chosen else needed :])):
            # A stray tab inside a segment would otherwise cut it short, or shift the columns.
            raise LabError(
                f"{file.path}, line {number}: {len(cells)} columns. "
                + (
                    f"Line 1 has {width}, so a segment may hold a tab."
                    if layout.chosen
                    else "Choose the source and the target with --columns, as in --columns 1,2."
                )
            )
        yield tuple(
            checked_length(cells[column], file, number, MAX_SEGMENT_CHARACTERS)
            for column in layout.columns
        )
