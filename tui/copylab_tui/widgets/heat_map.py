"""Attention as a heat map: a row an output subword, a column a source subword."""

import unicodedata
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget

from copylab.records import Attention
from copylab.reports.terminal import printable

# The least weight for each shade. Shades, unlike colours, work in any terminal.
_SHADES = ((0.7, "██"), (0.4, "▓▓"), (0.2, "▒▒"), (0.05, "░░"), (0.0, "· "))
_CELL, _MAX_LABEL = 2, 14


def _shade(weight: float) -> str:
    return next(shade for least, shade in _SHADES if weight >= least)


def _letters(subword: str) -> list[str]:
    """A column's label, to be read downwards."""
    bare = subword.removesuffix("@@").removeprefix("▁") or subword
    bare += "-" * subword.endswith("@@")
    return [letter for letter in printable(bare) if not unicodedata.combining(letter)]


def _window(first: int, cursor: int, size: int, count: int) -> range:
    """As many of `count` items as fit, moved no further from `first` than shows the cursor."""
    size = max(size, 1)
    first = max(min(max(first, cursor - size + 1), cursor, count - size), 0)
    return range(first, min(first + size, count))


class HeatMap(Widget, can_focus=True):
    DEFAULT_CSS = "HeatMap { height: 1fr; padding: 0 1; text-wrap: nowrap; display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "row(1)", "Output", key_display="↑↓"),
        Binding("up,k", "row(-1)", show=False),
        Binding("pagedown", "row(10)", show=False),
        Binding("pageup", "row(-10)", show=False),
        Binding("right,l", "column(1)", "Source", key_display="←→"),
        Binding("left,h", "column(-1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._attention: Attention | None = None
        self._row = self._column = 0
        self._rows = self._columns = range(0)

    def show(self, attention: Attention | None) -> None:
        self._attention, self.display = attention, attention is not None
        self._row, self._rows, self._columns = 0, range(0), range(0)
        self.action_row(0)

    def action_row(self, step: int) -> None:
        """The cursor goes to the source subword that the new row attends to most."""
        if attention := self._attention:
            self._row = min(max(self._row + step, 0), len(attention.output_subwords) - 1)
            self._column = [*attention.links, len(attention.source_subwords) - 1][self._row]
            self.refresh()

    def action_column(self, step: int) -> None:
        if attention := self._attention:
            self._column = min(max(self._column + step, 0), len(attention.source_subwords) - 1)
            self.refresh()

    def render(self) -> Text:
        if (attention := self._attention) is None:
            return Text()
        labels = [printable(subword) for subword in attention.output_subwords]
        letters = [_letters(subword) for subword in attention.source_subwords]
        margin = min(max(map(cell_len, labels)), _MAX_LABEL) + 1
        width, height = self.size
        depth = min(max(map(len, letters)), max(height // 3, height - 1 - len(labels), 1))
        self._rows = _window(self._rows.start, self._row, height - 1 - depth, len(labels))
        self._columns = _window(
            self._columns.start, self._column, (width - margin) // _CELL, len(letters)
        )
        lines = [self._caption(attention)]
        lines += [self._heading(letters, level, depth, margin) for level in range(depth)]
        for row in self._rows:
            line = Text(set_cell_size(labels[row], margin - 1), "reverse" * (row == self._row))
            lines.append(Text.assemble(line, " ", *self._cells(attention.weights[row], row)))
        return Text("\n").join(lines)

    def _caption(self, attention: Attention) -> Text:
        source, output = attention.source_subwords, attention.output_subwords
        weight = attention.weights[self._row][self._column]
        return Text.assemble(
            (printable(f"{source[self._column]} → {output[self._row]}  {weight:.2f}"), "bold"),
            (f"   {attention.origin}; source {self._column + 1}/{len(source)}", "dim"),
            (f", output {self._row + 1}/{len(output)}", "dim"),
        )

    def _heading(self, letters: list[list[str]], level: int, depth: int, margin: int) -> Text:
        line = Text(" " * margin)
        for column in self._columns:
            label = letters[column]
            if len(label) > depth:
                label = [*label[: depth - 1], "⋮"]
            letter = ([" "] * (depth - len(label)) + label)[level]
            line.append(set_cell_size(letter, _CELL), "reverse" * (column == self._column))
        return line

    def _cells(self, weights: list[float], row: int) -> list[tuple[str, str]]:
        shades = [_shade(weights[column]) for column in self._columns]
        cells = [(shade, "dim" if shade == _SHADES[-1][1] else "cyan") for shade in shades]
        if row == self._row:
            cells[self._column - self._columns.start] = ("[]", "bold reverse yellow")
        return cells
