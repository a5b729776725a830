"""A table as lines of text that fit a terminal's width. No column is left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest

import wcwidth

from copylab.reports.document import Table
from copylab.reports.terminal import Line, distinguishing, printable
from copylab.reports.text_examples import example_lines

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
    if table.is_examples:
        yield from example_lines(table, width)
        return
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
        if attempt == "abbreviated" and (steps := _in_steps(columns, table.narrow_columns, width)):
            yield from steps
            return
    pieces = list(_pieces(columns, width))
    for piece in pieces:
        _narrow_texts(piece, width)
    for number, piece in enumerate(pieces):
        if number:
            yield []
        yield from _piece_lines(piece)


def _in_steps(columns: Sequence[_Column], count: int, width: int) -> list[Line]:
    """The table with the last `count` headings on lines of their own, if it then fits."""
    if not count:
        return []
    wide, narrow = [replace(column) for column in columns[:-count]], columns[-count:]
    sizes = [max(map(len, column.cells)) for column in narrow]
    gap = _GAP if _width(wide) + sum(sizes) + _GAP * count <= width else 1
    room = width - sum(sizes) - gap * count
    if _width(wide) - max(wide[0].width - _WRAPPED, 0) > room:
        return []
    wide[0].width -= max(_width(wide) - room, 0)

    def spaced(texts: Iterable[str]) -> str:
        return "".join(text.rjust(gap + size) for text, size in zip(texts, sizes, strict=False))

    def row(texts: Iterable[str], rest: Iterable[str]) -> Iterator[str]:
        for at, parts in enumerate(zip_longest(*map(_Column.lines, wide, texts), fillvalue="")):
            padded = map(wcwidth.ljust, parts, (column.width for column in wide))
            yield ((" " * _GAP).join(padded) + spaced(() if at else rest)).rstrip()

    guides, lines = " " * _width(wide) + spaced("│" * count), list[Line]()
    for at, column in reversed([*enumerate(narrow)]):
        end = _width(wide) + sum(sizes[: at + 1]) + gap * (at + 1)
        lines.append(
            [(wcwidth.rjust(column.heading, end - 2), "bold"), (f" ┐{guides[end:]}", "dim")]
        )
    lines += [[(text, "bold")] for text in row((c.heading for c in wide), ())]
    heading = wcwidth.ljust(lines[-1][0][0], _width(wide))
    lines[-1] = [(heading, "bold"), (guides[_width(wide) :], "dim")]
    for cells in zip(*(column.cells for column in columns), strict=True):
        lines += [[(text, "")] for text in row(cells, cells[-count:])]
    return lines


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
