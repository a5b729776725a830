"""One sentence: its tokens, marked by their part in copying, and its attention."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from copylab import Result
from copylab.lab.browsing import Browsing
from copylab.records import Mark, Sentence, Token
from copylab_tui.screens.base import LabScreen, plain
from copylab_tui.widgets.heat_map import HeatMap

# A sign as well as a colour, for terminals and readers without the colour.
_MARKS: dict[Mark, tuple[str, str, str]] = {
    "copied": ("=", "bold green", "copied"),
    "missed": ("!", "bold red", "missed copy"),
    "extra": ("+", "bold yellow", "copied, but not in the reference"),
}


def _marked(token: Token) -> Text:
    sign, style, _ = _MARKS[token.mark] if token.mark else ("", "", "")
    return plain(sign + token.text, style)


def _legend(sentence: Sentence) -> Text:
    if sentence.target is not None and not sentence.labelled:
        return Text("No copy labels yet: `copylab copies label` makes them.", "dim")
    used = {token.mark for token in sentence.source}
    keys = [
        Text(sign + text, style) for mark, (sign, style, text) in _MARKS.items() if mark in used
    ]
    if sentence.cropped:
        keys.append(Text("The source was too long, and was cropped.", "bold"))
    return Text("  ").join(keys)


class SentenceScreen(LabScreen):
    DEFAULT_CSS = """
    SentenceScreen VerticalScroll { padding: 0 1; }
    SentenceScreen.with-attention VerticalScroll { height: auto; max-height: 45%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "step(1)", "Next"),
        Binding("p", "step(-1)", "Previous"),
        Binding("escape", "app.pop_screen", "Back"),
    ]

    def __init__(
        self, browsing: Browsing, text: Result, line: int, on_move: Callable[[int], None]
    ) -> None:
        super().__init__(browsing)
        self._text, self._line, self._on_move = text, line, on_move
        self._tokens, self._heat_map = Static(), HeatMap()
        self._scroller = VerticalScroll(self._tokens)

    def compose_body(self) -> ComposeResult:
        yield self._scroller
        yield self._heat_map

    def on_mount(self) -> None:
        self.action_step(0)

    def action_step(self, lines: int) -> None:
        self._line = min(max(self._line + lines, 1), self._text.lines)
        self._on_move(self._line)
        self.load("sentence", partial(self.browsing.sentence, self._text, self._line), self._show)

    def _show(self, sentence: Sentence) -> None:
        self.entitle(f"{self._text.name}: line {sentence.line:,} of {self._text.lines:,}")
        target = "target" if sentence.output is None else "reference"
        sides = {"source": sentence.source, target: sentence.target, "output": sentence.output}
        grid = Table.grid(padding=(0, 1))
        grid.add_column(style="dim", no_wrap=True)
        grid.add_column(overflow="fold")
        for name, tokens in sides.items():
            if tokens is not None:
                grid.add_row(name, Text(" ").join(map(_marked, tokens)))
        if legend := _legend(sentence):
            grid.add_row("key", legend)
        self._tokens.update(grid)
        self._scroller.scroll_home(animate=False)
        self.set_class(sentence.attention is not None, "with-attention")
        self._heat_map.show(sentence.attention)
        self.set_focus(self._heat_map if sentence.attention else self._scroller)
