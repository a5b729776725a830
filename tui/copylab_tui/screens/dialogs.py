"""Dialogs that open over a screen: a question, a menu and a page of text."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, Static

from copylab_tui.keys import Keys, in_order, key
from copylab_tui.looks import fitted, plain
from copylab_tui.screens.paced import PacedScreen
from copylab_tui.widgets.document import Content, Document
from copylab_tui.widgets.key_line import KeyLine
from copylab_tui.widgets.rows import Rows

_Answer = TypeVar("_Answer")

_NUMBERED = 9


class Dialog(PacedScreen[_Answer | None], ModalScreen[_Answer | None], Generic[_Answer]):
    DEFAULT_CSS = """
    Dialog { align-vertical: bottom; }
    Dialog > Vertical {
        height: auto; max-height: 100%; background: ansi_default;
        border-top: solid ansi_default; border-title-style: bold;
    }
    """
    BINDINGS: ClassVar[Keys] = [key("escape", "cancel", "Go back", "Back")]

    def __init__(self, title: str, *body: Widget) -> None:
        super().__init__()
        self._title, self._body = title, body

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = plain(self._title)
            yield from self._body
            yield KeyLine()

    def on_mount(self) -> None:
        self.set_focus(next(widget for widget in self.query("*") if widget.can_focus))

    def render_lines(self, crop: Region) -> list[Strip]:
        """The screen behind, as it is. Textual would render and filter its lines a second time."""
        stack = self.app.screen_stack
        if self not in stack:
            return super().render_lines(crop)
        behind = stack[stack.index(self) - 1]._compositor.render_strips(self.outer_size)
        return [line.crop(*crop.column_span) for line in behind[crop.y : crop.bottom]]

    def action_cancel(self) -> None:
        self.dismiss(None)


class _Field(Input):
    BINDINGS: ClassVar[Keys] = in_order(Input.BINDINGS)


class Question(Dialog[str]):
    DEFAULT_CSS = "Question Static, Question Input.-textual-compact { padding: 0 1; }"
    BINDINGS: ClassVar[Keys] = [
        key("enter", "answer", "Accept", "Accept"),
        key("ctrl+u", "clear", "Clear the answer", "Clear"),
    ]

    def __init__(self, title: str, answer: str, hint: str) -> None:
        self._field = _Field(
            answer, restrict=r"[^\x00-\x1f\x7f-\x9f]*", select_on_focus=False, compact=True
        )
        self._field.cursor_blink = False
        hints = [Static(plain(hint, "dim"))] if hint else []
        super().__init__(title, *hints, self._field)

    def on_mount(self) -> None:
        self._field.action_end()

    def action_clear(self) -> None:
        self._field.clear()

    def action_answer(self) -> None:
        self.dismiss(self._field.value)


class _Options(Rows):
    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = labels

    @property
    def count(self) -> int:
        return len(self._labels)

    def row(self, index: int, width: int) -> list[Text]:
        number = f"  {index + 1 if index < _NUMBERED else ' '} "
        return [fitted(Text.assemble((number, "bold"), plain(self._labels[index])), width)]


class Menu(Dialog[int]):
    BINDINGS: ClassVar[Keys] = [
        key("enter,space", "choose", "Choose", "Choose"),
        key("slash", "find", "Go to the next option that has some text", "Find"),
        key("q", "cancel", "Go back"),
        *(key(str(number + 1), f"choose({number})", "") for number in range(_NUMBERED)),
    ]

    def __init__(self, title: str, labels: Sequence[str], current: int) -> None:
        self._options, self._labels, self._sought = _Options(labels), labels, ""
        self._options.cursor = current
        super().__init__(title, self._options)
        self._options.styles.height = min(len(labels), max(self.app.size.height - 6, 3))

    def action_choose(self, index: int | None = None) -> None:
        if index is None or index < self._options.count:
            self.dismiss(self._options.cursor if index is None else index)

    async def action_find(self) -> None:
        await self.app.push_screen(Question("Find", self._sought, ""), self._go_to_next)

    def _go_to_next(self, text: str | None) -> None:
        if text:
            self._sought, after = text, self._options.cursor + 1
            places = (*range(after, len(self._labels)), *range(after))
            found = (at for at in places if text.casefold() in self._labels[at].casefold())
            self._options.go_to(next(found, self._options.cursor))


class Page(Dialog[None]):
    """A full-screen text, such as the help."""

    DEFAULT_CSS = "Page > Vertical { height: 100%; }"
    BINDINGS: ClassVar[Keys] = [key("q,question_mark,enter", "cancel", "Go back")]

    def __init__(self, title: str, content: Content) -> None:
        super().__init__(title, Document(content))
