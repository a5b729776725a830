"""A table whose cursor is on one cell. Its first column stays, and the others scroll."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text

from copylab_tui.keys import Keys, key
from copylab_tui.looks import CURSOR, fitted, header_line
from copylab_tui.widgets.table import Table

_Thing = TypeVar("_Thing")


class Cells(Table[_Thing]):
    BINDINGS: ClassVar[Keys] = [
        key("right,l", "shift(1)", "One column right"),
        key("left,h", "shift(-1)", "One column left"),
    ]
    column = _first = 1  # the cursor's, and the first that is shown after the names

    def _shown_columns(self, width: int) -> dict[int, int]:
        """The columns in view, with their widths."""
        widths = self._natural
        room = width - 4 - sum(widths[1:]) - len(widths[1:])
        names = min(widths[0], max(room, width // 3))

        def fit(first: int, last: int) -> bool:
            return 4 + names + sum(w + 1 for w in widths[first : last + 1]) <= width

        self._first = min(self._first, self.column)
        while self._first < self.column and not fit(self._first, self.column):
            self._first += 1
        while self._first > 1 and fit(self._first - 1, len(widths)):
            self._first -= 1
        shown = (at for at in range(self._first, len(widths)) if fit(self._first, at))
        return {0: names} | {at: widths[at] for at in shown}

    def _line(self, start: str, cells: Sequence[Text], width: int) -> Text:
        shown = self._shown_columns(width).items()
        parts = (fitted(cells[at], room, right=at > 0) for at, room in shown)
        return fitted(Text(start) + Text(" ").join(parts), width)

    def header(self, width: int) -> list[Text]:
        if not (lines := super().header(width)):
            return []
        left = "←" if self._first > 1 else " "
        right = "→" if max(self._shown_columns(width)) < len(self.columns) - 1 else " "
        return [header_line(Text.assemble(lines[0][:-2], left, right))]

    def with_cursor(self, lines: list[Text]) -> list[Text]:
        line, x = Text.assemble((">", "bold"), lines[0][1:]), self.size.width
        shown = self._shown_columns(x)
        # Counted from the right, because only a name can have wide characters.
        end = len(line) - (x - 1 - sum(room + 1 for at, room in shown.items() if at <= self.column))
        line.stylize(
            "bold", 0, end - sum(r + 1 for at, r in shown.items() if 0 < at <= self.column)
        )
        line.stylize(CURSOR, end - shown.get(self.column, 0), end)
        return [line]

    def action_shift(self, step: int) -> None:
        self.column = max(min(self.column + step, len(self.columns) - 1), 1)
        self.go_to(self.cursor)
