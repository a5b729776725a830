"""Tab-separated pairs. Unlike in CSV, quotes are text."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copylab.corpus.files import MAX_SEGMENT_CHARACTERS, InputFile, checked_length, read_lines
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)

_MAX_LINE_CHARACTERS = 10 * MAX_SEGMENT_CHARACTERS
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


def find_layout(
    file: InputFile,
    encoding: str,
    languages: Sequence[str],
    columns: str | None,
    header: bool | None,
) -> Layout:
    first = next(read_lines(file, encoding, _MAX_LINE_CHARACTERS), "")
    cells = [cell.strip().casefold() for cell in first.split("\t")]
    named = [
        index
        for side, language in enumerate(languages)
        for index in [i for i, cell in enumerate(cells) if cell in _headings(language, side)][:1]
    ]
    names_sides = len(set(named)) == len(languages)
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
                f"where {needed} are needed. For text in one language, use --source."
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
