"""Curves and scattered points, drawn by plotext. Each series has a mark as well as a colour."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

from rich.text import Text

from copylab_tui.looks import CURSOR, fitted, plain
from copylab_tui.widgets.pane import Pane

_COLOURS = ("cyan", "magenta", "green", "red", "blue")
_CHOSEN = "@"
_SMALLEST = (24, 7)


class Series(NamedTuple):
    label: str  # none is shown if it is empty
    points: Sequence[tuple[float, float]]
    mark: str = ""  # without one, the finest line that the terminal can draw
    joined: bool = True


def _short(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if abs(value) >= size:
            return f"{value / (size if suffix != 'k' else 1e3):g}{suffix}"
    return f"{value:.4g}"


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: tuple[float, float] | None = None
    is_share: bool = False
    names: Sequence[str] = ()  # of 0, 1, ...


@dataclass(frozen=True)
class Chart:
    series: Sequence[Series]
    x: Axis
    y: Axis
    chosen: tuple[float, float] | None = None


def _scale(
    axis: Axis, values: Sequence[float], most: int
) -> tuple[tuple[float, float], list[float], list[str]]:
    """Limits, and at most so many ticks at round numbers, with their labels."""
    if axis.names:
        return (-0.5, len(axis.names) - 0.5), [*range(len(axis.names))], list(axis.names)
    low, high = axis.limits or (min(values), max(values))
    if low == high:
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    rough = (high - low) / max(most - 1, 2)
    power = 10.0 ** floor(log10(rough))
    step = next(power * size for size in (1, 2, 2.5, 5, 10) if power * size >= rough * 0.999)
    ticks = [step * n for n in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)]
    ticks = ticks if len(ticks) > 1 else [low, high]
    name: Callable[[float], str] = (lambda v: f"{v * 100:.4g}%") if axis.is_share else _short
    return (low, high), ticks, list(map(name, ticks))


class Plot(Pane):
    DEFAULT_CSS = "Plot { padding: 0 1; }"

    def __init__(self, *, ascii_only: bool, id: str | None = None) -> None:
        super().__init__(id=id)
        self._line = "*" if ascii_only else "braille"
        self._chart: Chart | None = None

    def show(self, chart: Chart | None) -> None:
        if chart != self._chart:
            self._chart = chart
            self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        chart = self._chart
        if (
            not chart
            or not any(s.points for s in chart.series)
            or min(width - _SMALLEST[0], height - _SMALLEST[1]) < 0
        ):
            return
        keys = [
            Text.assemble(
                (s.mark or ("*" if self._line == "*" else "─"), _colour(at)), " ", plain(s.label)
            )
            for at, s in enumerate(chart.series)
            if s.label and s.points
        ]
        yield fitted(Text("   ").join([plain(chart.y.label, "bold"), *keys]), width)
        for line in Text.from_ansi(self._built(chart, width, height - 2)).split("\n"):
            line.highlight_words([_CHOSEN], CURSOR)
            yield line
        yield fitted(plain(chart.x.label, "dim"), width, right=True)

    def _built(self, chart: Chart, width: int, height: int) -> str:
        from textual_plotext import (
            Plot as Canvas,
        )  # which a screen without a plot need not wait for

        canvas = Canvas()
        canvas.plotsize(width, height)
        canvas._set_size(width, height)  # as PlotextPlot does, or it keeps to the terminal's size
        canvas.theme("clear")
        xs, ys = zip(*(point for series in chart.series for point in series.points), strict=True)
        limits, ticks, labels = _scale(chart.x, xs, width // 12)
        canvas.xlim(*limits)
        canvas.xticks(ticks, labels)
        limits, ticks, labels = _scale(chart.y, ys, min(height // 3, 6))
        canvas.ylim(*limits)
        canvas.yticks(ticks, labels)
        for at, series in enumerate(chart.series):
            # More points than cells would only take time.
            points = series.points[
                :: max(len(series.points) // (4 * width), 1) if series.joined else 1
            ]
            if points:
                add = canvas.plot if series.joined else canvas.scatter
                add(*zip(*points, strict=True), marker=series.mark or self._line, color=_colour(at))
        if chart.chosen:
            canvas.scatter(*zip(chart.chosen), marker=_CHOSEN, color="default")
        return str(canvas.build()).rstrip("\n")


def _colour(series: int) -> str:
    return _COLOURS[series % len(_COLOURS)]
