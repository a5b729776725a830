"""A list of any length, with a cursor. Only the rows in view are drawn."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from rich.text import Text

from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.widgets.pane import Pane


class Rows(Pane, can_focus=True):
    """A subclass whose rows take several lines overrides `height_of`."""

    BINDINGS: ClassVar[Keys] = [
        key("down,j", "move(1)", "Down"),
        key("up,k", "move(-1)", "Up"),
        key("pagedown,ctrl+f", "page(1)", "A page down"),
        key("pageup,ctrl+b", "page(-1)", "A page up"),
        key("ctrl+d", "page(0.5)", "Half a page down"),
        key("ctrl+u", "page(-0.5)", "Half a page up"),
        key("home,g", "jump(False)", "First row"),
        key("end,G", "jump(True)", "Last row"),
    ]

    def __init__(self, moved: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self.cursor = self._top = 0
        self.when_empty = ""
        self._moved = moved

    @property
    def count(self) -> int:
        raise NotImplementedError

    def row(self, index: int, width: int) -> list[Text]:
        raise NotImplementedError

    def height_of(self, index: int, width: int) -> int:
        return 1

    def header(self, width: int) -> list[Text]:
        return []

    def with_cursor(self, lines: list[Text]) -> list[Text]:
        line = Text.assemble(">", lines[0][1:])
        line.stylize("reverse" if self.has_focus else "bold")
        return [line, *lines[1:]]

    @property
    def place(self) -> str:
        return f"{self.cursor + 1:,} of {self.count:,}" if self.count else ""

    def in_view(self) -> range:
        """The visible rows, after scrolling just enough to show the cursor. The last may be cut."""
        width, height = self.size
        room = height - len(self.header(width))

        def fitting(indexes: range) -> int:
            left = room
            for number, index in enumerate(indexes):
                left -= self.height_of(index, width)
                if left < 0:
                    return number
            return len(indexes)

        self._top = min(self._top, self.cursor)
        above = fitting(range(self.cursor, self._top - 1, -1)) if self.count else 1
        self._top = max(self._top, self.cursor - max(above, 1) + 1)
        end = self._top + fitting(range(self._top, self.count))
        if end == self.count and self._top:  # no blank space below while rows are hidden above
            self._top = min(self._top, end - max(fitting(range(end - 1, -1, -1)), 1))
        return range(self._top, min(end + 1, self.count))

    def draw(self, width: int, height: int) -> Iterator[Text]:
        yield from self.header(width)
        if not self.count:
            for paragraph in self.when_empty.split("\n"):
                yield from (Text(" ") + line for line in wrapped(plain(paragraph), width - 2))
        for index in self.in_view():
            lines = self.row(index, width)
            yield from self.with_cursor(lines) if index == self.cursor else lines

    def go_to(self, index: int) -> None:
        self.cursor = max(min(index, self.count - 1), 0)
        self.redraw()
        self._moved()

    def action_move(self, rows: int) -> None:
        self.go_to(self.cursor + rows)

    def action_page(self, pages: float) -> None:
        rows = max(int((len(self.in_view()) - 1) * abs(pages)), 1) * (1 if pages > 0 else -1)
        self._top = max(self._top + rows, 0)
        self.go_to(self.cursor + rows)

    def action_jump(self, to_end: bool) -> None:
        self.go_to(self.count - 1 if to_end else 0)
