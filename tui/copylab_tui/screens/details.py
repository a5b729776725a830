"""How one run went: its metrics, inputs and parameters."""

from typing import ClassVar

from rich.table import Table
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from copylab import Run
from copylab.lab.browsing import Browsing
from copylab.reports.runs import sections
from copylab_tui.screens.base import LabScreen, plain


class DetailsScreen(LabScreen):
    DEFAULT_CSS = "DetailsScreen VerticalScroll { padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "app.pop_screen", "Back")]

    def __init__(self, browsing: Browsing, run: Run) -> None:
        super().__init__(browsing)
        (self._title, first), *others = sections(run).items()
        self._sections = [("", first), *others]

    def compose_body(self) -> ComposeResult:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for title, facts in self._sections:
            if title:
                grid.add_row()
                grid.add_row(plain(title, "bold"))
            for name, value in facts.items():
                grid.add_row(plain(name, "dim"), plain(value))
        yield VerticalScroll(Static(grid))

    def on_mount(self) -> None:
        self.entitle(self._title)
