"""The application, which opens on the list of runs."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from copylab import Lab
from copylab.lab.browsing import Browsing
from copylab_tui.screens.runs import RunsScreen

# How long a query waits for the lab before the screen says so. It then tries again.
_PATIENCE_SECONDS = 0.5


class Browser(App[None]):
    TITLE = "copylab"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(self, lab: Lab, run: int | None = None) -> None:
        super().__init__()
        self._first = RunsScreen(Browsing(lab, _PATIENCE_SECONDS), str(lab.path), run)

    def get_default_screen(self) -> RunsScreen:
        return self._first
