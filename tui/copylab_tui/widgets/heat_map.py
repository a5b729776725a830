"""Attention as a heat map: one row per output word or subword, one column per source one."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text

from copylab.model.sentences import Attention
from copylab.reports.terminal import printable
from copylab_tui.keys import Keys, key
from copylab_tui.looks import CURSOR, fitted, spread
from copylab_tui.widgets.pane import Pane

# The least weight for each shade. Shades, unlike colours, work in any terminal.
_SHADES = ((0.7, "█"), (0.4, "▓"), (0.2, "▒"), (0.05, "░"))
_NARROWEST, _WIDEST = 2, 5  # of a cell
_LONGEST_LABEL = 16
_FAR = 10**6


def scale() -> Text:
    parts = (((shade * 2, "cyan"), f" {least:g}  ") for least, shade in reversed(_SHADES))
    return Text.assemble("weight of at least  ", *(part for pair in parts for part in pair))


def _window(first: int, cursor: int, size: int, count: int) -> range:
    """The visible range. It scrolls from `first` just enough to show the cursor with a margin."""
    size = max(size, 1)
    margin = min(2, (size - 1) // 2)
    first = max(min(max(first, cursor + margin - size + 1), cursor - margin, count - size), 0)
    return range(first, min(first + size, count))


class HeatMap(Pane, can_focus=True):
    DEFAULT_CSS = "HeatMap { padding: 0 1; }"
    BINDINGS: ClassVar[Keys] = [
        key("down,j", "move(1, 0)", "A row down"),
        key("up,k", "move(-1, 0)", "A row up"),
        key("right,l", "move(0, 1)", "A column right"),
        key("left,h", "move(0, -1)", "A column left"),
        key("tab,J", "follow(1)", "Next row, at its linked column", "Next link"),
        key("shift+tab,K", "follow(-1)", "Previous row, at its linked column"),
        key("pagedown,ctrl+f,ctrl+d", "page(1)", "A page down, at the linked column"),
        key("pageup,ctrl+b,ctrl+u", "page(-1)", "A page up, at the linked column"),
        key("g", f"follow(-{_FAR})", "The first row"),
        key("G", f"follow({_FAR})", "The last row"),
        key("home,0", f"move(0, -{_FAR})", "The first column"),
        key("end,dollar_sign", f"move(0, {_FAR})", "The last column"),
    ]

    def __init__(self, moved: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self.attention: Attention | None = None
        self.row = self.column = 0
        self._moved, self._rows, self._columns = moved, range(0), range(0)

    def show(self, attention: Attention | None) -> None:
        self.attention, self._rows, self._columns = attention, range(0), range(0)
        self.row = self.column = 0
        self.action_follow(0)
        self.redraw()

    def point_at(self, *, source: int | None = None, output: int | None = None) -> None:
        """Move to these tokens. If only one is given, pick the other by the highest weight."""
        if (attention := self.attention) is None:
            return
        rows = [at for at, owner in enumerate(attention.output_owners) if output in (owner, None)]
        columns = [
            at for at, owner in enumerate(attention.source_owners) if source in (owner, None)
        ]
        if rows and columns:
            _, _, row, column = max(
                (c in attention.links[r], attention.weights[r][c], -r, -c)
                for r in rows
                for c in columns
            )
            self.action_move(-row - self.row, -column - self.column)

    def action_move(self, rows: int, columns: int) -> None:
        if attention := self.attention:
            self.row = max(min(self.row + rows, len(attention.output) - 1), 0)
            self.column = max(min(self.column + columns, len(attention.source) - 1), 0)
            self.redraw()
            self._moved()

    def action_follow(self, rows: int) -> None:
        if attention := self.attention:
            row = max(min(self.row + rows, len(attention.output) - 1), 0)
            weights = attention.weights[row]
            linked = attention.links[row] or [at for at, weight in enumerate(weights) if weight]
            column = max(linked, key=weights.__getitem__, default=self.column)
            self.action_move(row - self.row, column - self.column)

    def action_page(self, pages: int) -> None:
        self.action_follow(pages * max(len(self._rows) - 1, 1))

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if (attention := self.attention) is None:
            return
        output, source = (list(map(printable, s)) for s in (attention.output, attention.source))
        margin = min(max(map(cell_len, output)), _LONGEST_LABEL, width // 4) + 1
        longest = min(max(map(cell_len, source)), _LONGEST_LABEL)
        room = width - margin - longest // 2  # the last labels reach past their columns
        cell = max(min(room // len(source), _WIDEST), _NARROWEST)
        depth = -(-(longest + 1) // cell)
        depth = max(min(depth, max(height // 3, height - len(output))), 1)
        hidden_rows = depth + len(output) > height
        self._columns = _window(self._columns.start, self.column, room // cell, len(source))
        size = height - depth - (hidden_rows or len(self._columns) < len(source))
        self._rows = _window(self._rows.start, self.row, size, len(output))
        for level in range(depth):
            yield Text(" " * margin) + self._stair(source, level, depth, cell, width - margin)
        for row in self._rows:
            label = fitted(Text(output[row], CURSOR * (row == self.row)), margin - 1, right=True)
            yield Text.assemble(label, " ", *self._cells(attention, row, cell))
        if len(self._rows) < len(output) or len(self._columns) < len(source):
            yield spread(Text(), Text(self._extent(len(output), len(source)), "dim"), width)

    def _stair(self, labels: list[str], level: int, depth: int, cell: int, room: int) -> Text:
        """One line of column labels. Labels are staggered over several lines so that they fit."""
        line = Text()
        for column in self._columns:
            if column % depth == level:
                start = (column - self._columns.start) * cell
                label = Text(labels[column], CURSOR * (column == self.column))
                label.truncate(min(depth * cell - 1, room - start), overflow="ellipsis")
                line += " " * (start - line.cell_len)
                line += label
        return line

    def _cells(self, attention: Attention, row: int, cell: int) -> Iterator[tuple[str, str]]:
        def drawn(column: int) -> tuple[str, str]:
            weight = attention.weights[row][column]
            if (row, column) == (self.row, self.column):
                return "[]" if cell < _WIDEST - 1 else f"{weight:.2f}".ljust(cell), CURSOR
            if shade := next((shade for least, shade in _SHADES if weight >= least), None):
                return shade * cell, "cyan"
            guide = "─" * cell if row == self.row else "│" if column == self.column else "·"
            return guide.ljust(cell), "dim"

        cells = ((text.ljust(cell), style) for text, style in map(drawn, self._columns))
        for style, run in groupby(cells, lambda pair: pair[1]):
            yield "".join(text for text, _ in run), style

    def _extent(self, rows: int, columns: int) -> str:
        spans = (("output", self._rows, rows), ("source", self._columns, columns))
        return ", ".join(
            f"{name} {s.start + 1}-{s.stop} of {n}" for name, s, n in spans if len(s) < n
        )
