"""A list of any number of lines, of which only those near the cursor are loaded."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.events import MouseScrollDown, MouseScrollUp
from textual.message import Message
from textual.widget import Widget

from copylab.records import Line
from copylab.reports.terminal import printable

_MARGIN_LINES = 100  # loaded on either side of what is visible
_SIDE_STYLES = {"src": "", "ref": "dim", "tgt": "dim", "out": "cyan"}


def _sides(line: Line) -> dict[str, str]:
    target = "tgt" if line.output is None else "ref"
    sides = {"src": line.source, target: line.target, "out": line.output}
    return {name: text for name, text in sides.items() if text is not None}


class LineList(Widget, can_focus=True):
    DEFAULT_CSS = "LineList { height: 1fr; text-wrap: nowrap; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open"),
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,space", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("home,g", "jump(False)", show=False),
        Binding("end,G", "jump(True)", show=False),
    ]

    @dataclass
    class Wanted(Message):
        """Answer with `supply`."""

        first: int
        count: int

    @dataclass
    class Chosen(Message):
        line: int

    def __init__(self, lines: int) -> None:
        super().__init__()
        self.cursor, self._top, self._count = 1, 1, lines
        self._loaded: dict[int, Line] = {}
        self._asked = range(0)
        self._rows_a_line = 1

    @property
    def _visible(self) -> range:
        lines = max(self.size.height // self._rows_a_line, 1)
        return range(self._top, min(self._top + lines, self._count + 1))

    def supply(self, lines: list[Line]) -> None:
        self._loaded = {line.line: line for line in lines}
        self._rows_a_line = len(_sides(lines[0]))
        self.go_to(self.cursor)

    def go_to(self, line: int) -> None:
        self.cursor = min(max(line, 1), self._count)
        page = max(self.size.height // self._rows_a_line, 1)
        self._top = min(max(self._top, self.cursor - page + 1), self.cursor)
        visible = self._visible
        if visible[0] not in self._asked or visible[-1] not in self._asked:
            self._asked = range(max(visible[0] - _MARGIN_LINES, 1), visible.stop + _MARGIN_LINES)
            self.post_message(self.Wanted(self._asked.start, len(self._asked)))
        self.refresh()

    def render(self) -> Text:
        digits, rows = len(str(self._count)), []
        for number in self._visible:
            chosen = number == self.cursor
            sides = _sides(self._loaded[number]) if number in self._loaded else {"": "..."}
            for index, (side, text) in enumerate(sides.items()):
                label = f"{'>' if chosen else ' '}{number:>{digits}}" if index == 0 else ""
                row = Text.assemble(
                    (label.ljust(digits + 1), "reverse bold" if chosen else "bold"),
                    (f" {side} ", "dim"),
                    (printable(text[: 2 * self.size.width]), _SIDE_STYLES.get(side, "")),
                )
                row.truncate(self.size.width, overflow="ellipsis")
                rows.append(row)
        return Text("\n").join(rows)

    def on_resize(self) -> None:
        self.go_to(self.cursor)

    def on_mouse_scroll_down(self, _: MouseScrollDown) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self, _: MouseScrollUp) -> None:
        self.action_move(-1)

    def action_move(self, lines: int) -> None:
        self.go_to(self.cursor + lines)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * len(self._visible))

    def action_jump(self, to_end: bool) -> None:
        self.go_to(self._count if to_end else 1)

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self.cursor))
