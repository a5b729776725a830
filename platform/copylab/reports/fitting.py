"""Fitting a table into a terminal's width, with no column lost."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copylab.reports.document import Table
from copylab.reports.terminal import distinguishing, printable

_GAP = 2
_FOLDED = 12  # the width to which a column of text may be folded
_SHORT = {
    "transductive": "trans.",
    "(embedded)": "(emb.)",
    "(reformatted)": "(ref.)",
    "(translation)": "(tr.)",
    "(substitution)": "(sub.)",
}


class Piece(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: Sequence[int]  # the columns that hold them


def fitted(table: Table, room: int) -> Iterator[Piece]:
    """As need be, names are cut short, headings folded, and the figures spread over pieces."""
    headings = [*map(printable, table.headings)]
    columns = [[*map(printable, column)] for column in zip(*table.cells(), strict=True)]

    def widths() -> list[int]:
        pairs = zip(headings, columns, strict=True)
        return [max(map(len, [*top.split("\n"), *cells])) + _GAP for top, cells in pairs]

    if sum(widths()) > room + _GAP:
        headings = [_SHORT.get(heading, heading) for heading in headings]
        if "translation" in headings:
            at = headings.index("translation")
            columns[at] = distinguishing(columns[at])
    if sum(widths()) > room + _GAP:
        headings = [
            textwrap.fill(heading, max(1, *map(len, cells)), break_long_words=False)
            for heading, cells in zip(headings, columns, strict=True)
        ]
    for chosen in _pieces(widths(), table.figures, room + _GAP):
        yield Piece(
            [headings[at] for at in chosen],
            [*zip(*(columns[at] for at in chosen), strict=True)],
            [place for place, at in enumerate(chosen) if table.figures[at]],
        )


def _pieces(widths: Sequence[int], figures: Sequence[bool], room: int) -> Iterator[list[int]]:
    """Each has all the columns of text, which say what its rows are."""
    texts = [at for at, is_figure in enumerate(figures) if not is_figure]
    room -= sum(min(widths[at], _FOLDED + _GAP) for at in texts)
    piece: list[int] = []
    for at in (at for at, is_figure in enumerate(figures) if is_figure):
        if piece and sum(widths[other] for other in (*piece, at)) > room:
            yield sorted([*texts, *piece])
            piece = []
        piece.append(at)
    yield sorted([*texts, *piece])
