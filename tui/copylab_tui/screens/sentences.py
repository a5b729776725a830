"""The lines of a corpus, a selection or a translation."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from copylab import Result
from copylab.errors import counted
from copylab.lab.browsing import Browsing
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.sentence import SentenceScreen
from copylab_tui.widgets.line_list import LineList


class SentencesScreen(LabScreen):
    DEFAULT_CSS = "SentencesScreen Input { display: none; }"
    AUTO_FOCUS = "LineList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("colon", "ask_line", "Go to line", key_display=":"),
        Binding("escape", "back", "Back"),
    ]

    def __init__(self, browsing: Browsing, text: Result) -> None:
        super().__init__(browsing)
        self._text = text
        self._list = LineList(text.lines)
        self._question = Input(placeholder="Line number", restrict=r"[0-9]{0,12}", compact=True)

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._question

    def on_mount(self) -> None:
        text = self._text
        self.entitle(
            f"{text.kind.title()} {text.name}: {text.langs}, {counted(text.lines, 'line')}"
        )

    def on_line_list_wanted(self, wanted: LineList.Wanted) -> None:
        query = partial(self.browsing.lines, self._text, wanted.first, wanted.count)
        self.load("lines", query, self._list.supply)

    def on_line_list_chosen(self, chosen: LineList.Chosen) -> None:
        self.app.push_screen(
            SentenceScreen(self.browsing, self._text, chosen.line, on_move=self._list.go_to)
        )

    def action_ask_line(self) -> None:
        self._question.value, self._question.display = "", True
        self._question.focus()

    def on_input_submitted(self, answer: Input.Submitted) -> None:
        if answer.value:
            self._list.go_to(int(answer.value))
        self.action_back()

    def action_back(self) -> None:
        if self._question.display:
            self._question.display = False
            self._list.focus()
        else:
            self.app.pop_screen()
