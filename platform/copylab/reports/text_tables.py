"""A table as lines of text that fit a terminal's width. No column is left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

import wcwidth

from copylab.reports.document import Table
from copylab.reports.terminal import Line, distinguishing, printable

_GAP = 2
_WRAPPED = 12  # columns of text are wrapped to this width before a table is split
_NARROWEST = 4  # and to this if it still does not fit
_ABBREVIATIONS = {
    "transductive": "trans.",
    "reformatted": "reform.",
    "translation": "transl.",
    "substitution": "subst.",
}


@dataclass
class _Column:
    group: str
    heading: str
    cells: list[str]
    is_figure: bool
    width: int = 0

    def measure(self, *, wrap_heading: bool) -> None:
        heading = self.heading.split() if wrap_heading else [self.heading]
        self.width = max(1, *map(wcwidth.width, [*heading, *self.cells]))

    def abbreviate(self) -> None:
        if self.heading == "translation" and not self.is_figure:
            self.cells = distinguishing(self.cells)
        else:
            self.heading = _ABBREVIATIONS.get(self.heading, self.heading)

    def lines(self, text: str) -> list[str]:
        fits = wcwidth.width(text) <= self.width
        pad = wcwidth.rjust if self.is_figure else wcwidth.ljust
        return [
            pad(line, self.width) for line in ([text] if fits else wcwidth.wrap(text, self.width))
        ]


def table_lines(table: Table, width: int) -> Iterator[Line]:
    """If the table is too wide, shorten its names, then wrap its headings, then split it."""
    columns = [
        _Column(printable(c.group), printable(c.heading), [*map(printable, cells)], is_figure)
        for c, is_figure, *cells in zip(table.columns, table.figures, *table.cells(), strict=True)
    ]
    for attempt in ("whole", "abbreviated", "wrapped"):
        for column in columns:
            if attempt == "abbreviated":
                column.abbreviate()
            column.measure(wrap_heading=attempt == "wrapped")
        for group in _groups(columns):
            group[-1].width += max(wcwidth.width(group[0].group) - _width(group), 0)
        if _width(columns) <= width:
            break
    pieces = list(_pieces(columns, width))
    for piece in pieces:
        _narrow_texts(piece, width)
    for number, piece in enumerate(pieces):
        if number:
            yield []
        yield from _piece_lines(piece)


def _width(columns: Sequence[_Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _groups(columns: Sequence[_Column]) -> list[list[_Column]]:
    """Neighbours under the same upper heading. A column without one stands alone."""
    return [list(group) for _, group in groupby(columns, lambda c: c.group or id(c))]


def _pieces(columns: Sequence[_Column], width: int) -> Iterator[list[_Column]]:
    """Share out the columns of figures. Each piece repeats the texts, which name its rows."""
    room = width - sum(min(c.width, _WRAPPED) + _GAP for c in columns if not c.is_figure)
    pieces: list[list[_Column]] = [[]]
    for group in _groups([column for column in columns if column.is_figure]):
        for together in [group] if _width(group) <= room else [[column] for column in group]:
            if pieces[-1] and _width(pieces[-1] + together) > room:
                pieces.append([])
            pieces[-1] += together
    for piece in pieces:
        yield [c for c in columns if not c.is_figure or any(c is own for own in piece)]


def _narrow_texts(piece: Sequence[_Column], width: int) -> None:
    """The widest columns of text give way first."""
    for cap in range(min(max(column.width for column in piece), width), _NARROWEST - 1, -1):
        for column in piece:
            if not column.is_figure:
                column.width = min(column.width, cap)
        if _width(piece) <= width:
            return


def _piece_lines(piece: Sequence[_Column]) -> Iterator[Line]:
    def row(texts: Sequence[str], style: str = "") -> Iterator[Line]:
        for parts in zip_longest(*map(_Column.lines, piece, texts)):
            padded = (part or " " * c.width for part, c in zip(parts, piece, strict=True))
            yield [((" " * _GAP).join(padded).rstrip(), style)]

    def spanning(group: Sequence[_Column]) -> str:
        name, width = group[0].group, _width(group)
        if name and wcwidth.width(name) + 4 <= width:
            return wcwidth.center(f" {name} ", width, "-")
        return wcwidth.center(name, width)

    if any(column.group for column in piece):
        yield [((" " * _GAP).join(map(spanning, _groups(piece))).rstrip(), "bold")]
    yield from row([column.heading for column in piece], "bold")
    for cells in zip(*(column.cells for column in piece), strict=True):
        yield from row(cells)
