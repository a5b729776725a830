"""A figure in ASCII, with a panel for each series, so that it needs no colour."""

import textwrap
from collections.abc import Callable, Sequence
from itertools import zip_longest

from copylab.reports.document import Figure, Point, Series
from copylab.reports.terminal import printable
from copylab.runtime.work import batched

_HEIGHT, _MARGIN, _GAP = 11, 5, 2
_NARROWEST, _WIDEST = 16, 36


def _row(share: float) -> int:
    return round((1 - min(max(share, 0), 1)) * (_HEIGHT - 1))


def _along(line: Sequence[Point], x: float) -> list[float]:
    """The line's height and its interval at x."""
    right = next(at for at, point in enumerate(line) if at and point.x >= x - 1e-9)
    ends = [[point.y, *(point.interval or [point.y] * 2)] for point in line[right - 1 : right + 1]]
    part = (x - line[right - 1].x) / (line[right].x - line[right - 1].x)
    return [a + part * (b - a) for a, b in zip(*ends, strict=True)]


def _canvas(series: Series, width: int, column: Callable[[float], int]) -> list[str]:
    cells = [[" "] * width for _ in range(_HEIGHT)]

    def bar(at: int, low: float, high: float, mark: str) -> None:
        for row in range(_row(high), _row(low) + 1):
            cells[row][at] = mark

    fit = []
    if line := series.line:
        for at in range(column(line[0].x), column(line[-1].x) + 1):
            height, low, high = _along(line, min(max(at / (width - 1), line[0].x), line[-1].x))
            bar(at, low, high, ":")
            fit.append((at, height))
    for point in series.points:
        if series.line is None and point.interval:
            bar(column(point.x), point.interval[0], point.interval[1], "|")
        cells[_row(point.y)][column(point.x)] = "o"
    for at, height in fit:
        cells[_row(height)][at] = "*" if cells[_row(height)][at] == "o" else "-"
    return ["".join(row) for row in cells]


def _ticks(labels: dict[int, str], width: int) -> str:
    line = ""
    for at, label in labels.items():
        start = min(max(at - len(label) // 2, 0), width - len(label))
        if start > len(line) or not line:
            line = line.ljust(start) + label
    return line.ljust(width)


def plot(figure: Figure, columns: int) -> list[str]:
    """The lines of a figure of shares."""
    across = min(len(figure.series), max((columns - _MARGIN + _GAP) // (_NARROWEST + _GAP), 1))
    width = min(max((columns - _MARGIN + _GAP) // across - _GAP, _NARROWEST), _WIDEST)
    xs = sorted({point.x for series in figure.series for point in series.points}) or [0]
    low, high, names = 0.0, 1.0, {0.0: "0%", 0.5: "50%", 1.0: "100%"}
    if figure.x_axis != "share":
        low, high = xs[0] - 0.5, xs[-1] + 0.5
        names = {x: figure.categories[int(x)] if figure.categories else f"{x:g}" for x in xs}

    def column(x: float) -> int:
        return round((x - low) / (high - low) * (width - 1))

    lines, ticks = [], _ticks({column(x): name for x, name in names.items()}, width)
    for panels in batched(figure.series, across):
        titles = zip_longest(
            *(textwrap.wrap(printable(s.label), width) for s in panels), fillvalue=""
        )
        lines += [
            " " * _MARGIN + (" " * _GAP).join(part.ljust(width) for part in row) for row in titles
        ]
        for row, parts in enumerate(zip(*(_canvas(s, width, column) for s in panels), strict=True)):
            label = f"{1 - row / (_HEIGHT - 1):.0%}" if row % 5 == 0 else ""
            lines.append(f"{label:>{_MARGIN - 1}}|" + " |".join(parts))
        lines.append(" " * (_MARGIN - 1) + "+" + "-+".join(["-" * width] * len(panels)))
        lines.append(" " * _MARGIN + (" " * _GAP).join([ticks] * len(panels)))
    key = "o a context, - the line (* both), : its interval" if figure.x_axis == "share" else ""
    axis = printable(figure.x_label)
    return [
        line.rstrip()
        for line in (*lines, " " * _MARGIN + axis, " " * _MARGIN + key)
        if line.strip()
    ]
