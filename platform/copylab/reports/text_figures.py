"""A figure as lines of ASCII, for the command line and the browser. It needs no colour.

Text is too coarse for a scatter plot or for error bars. So only curves become a line chart, and
all else becomes labelled bars with their values.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from math import ceil, floor, isfinite, log10
from statistics import fmean
from typing import NamedTuple

import wcwidth

from copylab.reports.document import Column, Figure, Point, Series, Table
from copylab.reports.terminal import Line, printable
from copylab.reports.text_tables import table_lines

CHOSEN = "@"
_BINS = 4
_SHORTEST_BAR, _LONGEST_BAR = 5, 40
_SMALLEST_CHART = 24, 6  # columns and rows
_LOOKS = [("-", "cyan"), ("o", "magenta"), ("+", "green"), ("x", "red"), ("#", "blue")]


class _Bar(NamedTuple):
    label: str
    value: float
    interval: Sequence[float] | None
    points: Sequence[Point]


def figure_lines(
    figure: Figure, width: int, height: int, chosen: Point | None = None
) -> Iterator[Line]:
    """A line chart fills the height. Bars take a line each, and that of `chosen` is marked."""
    points = [point for series in figure.series for point in series.points]
    if not points:
        return
    if figure.x_axis == "count" and not (figure.y_is_share and points[0].interval):
        yield from _line_chart(figure, width, height)
        return
    widest = max(_width(line) for line in table_lines(_bar_table(figure, 1, chosen), width))
    length = min(max(width - widest, _SHORTEST_BAR), _LONGEST_BAR)
    yield from table_lines(_bar_table(figure, length, chosen), width)


def note(figure: Figure) -> str:
    """The note under the text. That of a scatter plot would describe what is not shown."""
    if figure.x_axis != "share":
        return figure.note
    return (
        f"Each bar pools the {figure.points_are} in a band. The range is their minimum and maximum."
    )


def _width(line: Line) -> int:
    return sum(wcwidth.width(text) for text, _ in line)


def _bars(figure: Figure, series: Series) -> Iterator[_Bar]:
    if figure.x_axis != "share":
        for point in series.points:
            label = figure.categories[int(point.x)] if figure.categories else f"{point.x:g}"
            yield _Bar(label, point.y, point.interval, [point])
        return
    bins: dict[int, list[Point]] = defaultdict(list)
    for point in series.points:
        bins[min(int(point.x * _BINS), _BINS - 1)].append(point)
    for at, points in sorted(bins.items()):
        ys = [point.y for point in points]
        mean = fmean(ys, [point.weight for point in points])
        label = f"{100 * at // _BINS}-{(at + 1) / _BINS:.0%}"
        yield _Bar(label, mean, (min(ys), max(ys)) if len(ys) > 1 else None, points)


def _bar_table(figure: Figure, length: int, chosen: Point | None) -> Table:
    groups = [(series.label, list(_bars(figure, series))) for series in figure.series]
    every = [bar for _, bars in groups for bar in bars]
    full = 1 if figure.y_is_share else max(bar.value for bar in every) or 1
    value = Column(figure.y_label, "share" if figure.y_is_share else "number")
    interval = Column("", "shares" if figure.y_is_share else "signeds")
    details = ["95% interval"] if any(bar.interval for bar in every) else []
    if figure.x_axis == "share":
        details = ["range", figure.points_are]
    headings = ["", figure.y_label, *details]
    rows = []
    for label, bars in groups:
        if bars and len(groups) > 1:
            rows.append([label, *[""] * len(headings)])
        for bar in bars:
            cells = [
                f"{CHOSEN if chosen in bar.points else ' '} {bar.label}",
                ("#" * round(bar.value / full * length)).ljust(length, "."),
                value.cell(bar.value),
                interval.cell(bar.interval),
                str(len(bar.points)),
            ]
            rows.append(cells[: 1 + len(headings)])
    return Table("", "", [Column(figure.x_label), *(Column(h, "spread") for h in headings)], rows)


class _Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "_Axis":
        low, high = min(values), max(values)
        margin = 0 if low < high else abs(low) / 10 or 1
        return cls(low - margin, high + margin)

    def place(self, value: float, cells: int) -> float:
        return (value - self.low) / (self.high - self.low) * (cells - 1)

    def ticks(self, most: int, finest: float = 0) -> list[float]:
        """Round numbers, at least `finest` apart."""
        rough = max((self.high - self.low) / max(most - 1, 2), finest)
        power = 10.0 ** floor(log10(rough))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough * 0.999)
        numbers = range(ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9) + 1)
        return [step * n for n in numbers] if len(numbers) > 1 or finest else [*self]


def _short(value: float) -> str:
    for start, unit, suffix in ((1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(value) >= start:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:.4g}"


def _trace(cells: list[Line], path: Sequence[tuple[float, float]], mark: str, colour: str) -> None:
    """Join the places, which are in columns and in rows from the bottom."""
    is_smooth = mark == "-" and len(path) > 1  # it then shows three heights within a row
    for (x0, y0), (x1, y1) in pairwise([path[0], *path]):
        steps = ceil(max(abs(x1 - x0), abs(y1 - y0), 1))
        for step in range(1, steps + 1):
            x, y = x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps
            shape = ".-'"[min(int((y - round(y) + 0.5) * 3), 2)] if is_smooth else mark
            if round(y) < len(cells) and round(x) < len(cells[0]):
                cells[round(y)][round(x)] = shape, colour


def _line_chart(figure: Figure, width: int, height: int) -> Iterator[Line]:
    curves = [
        (series.label, points, look)
        for series, look in zip(figure.series, cycle(_LOOKS))
        if (points := [point for point in series.points if isfinite(point.y)])
    ]
    if not curves or width < _SMALLEST_CHART[0] or height < _SMALLEST_CHART[1]:
        return
    shown = [p for _, points, _ in curves for p in points if p.x <= (figure.x_limit or p.x)]
    x_axis, y_axis = _Axis.of([p.x for p in shown]), _Axis.of([p.y for p in shown])
    key: list[Line] = [[(printable(figure.y_label), "bold")]]
    for label, _, (mark, colour) in curves if len(figure.series) > 1 else ():
        entry = [("   " + mark, colour), (f" {printable(label)}", "")]
        if _width(key[-1] + entry) > width:
            key.append([])
        key[-1] += entry
    rows = max(height - len(key) - 3, 2)
    labels = {
        round(y_axis.place(y, rows)): f"{y * 100:.4g}%" if figure.y_is_share else _short(y)
        for y in y_axis.ticks(min(rows // 2 + 1, 7))
    }
    margin = max(map(len, labels.values())) + 1
    columns = width - margin - 1
    cells = [[(" ", "")] * columns for _ in range(rows)]
    for _, points, look in reversed(curves):
        _trace(
            cells, [(x_axis.place(p.x, columns), y_axis.place(p.y, rows)) for p in points], *look
        )
    yield from key
    for row in reversed(range(rows)):
        yield [
            (f"{labels.get(row, ''):>{margin - 1}} {'+' if row in labels else '|'}", ""),
            *cells[row],
        ]
    ticks = {round(x_axis.place(x, columns)): _short(x) for x in x_axis.ticks(width // 9, 1)}
    rule = "".join("+" if at in ticks else "-" for at in range(columns))
    names = ""
    for at, name in ticks.items():
        names = names.ljust(min(margin + 1 + at - len(name) // 2, width - len(name))) + name
    yield [(f"{' ' * margin}+{rule}", "")]
    yield [(names, "")]
    yield [(wcwidth.rjust(printable(figure.x_label), width), "dim")]
