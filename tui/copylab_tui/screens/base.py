"""What every screen has: a title, a status line, and queries that never block the keyboard."""

from collections.abc import Callable
from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Footer, Static
from textual.worker import get_current_worker

from copylab import LabError
from copylab.lab.browsing import Browsing, Busy
from copylab.reports.terminal import printable

_Answer = TypeVar("_Answer")


def plain(text: str, style: str = "") -> Text:
    """Users' text, as neither markup nor escape sequences."""
    return Text(printable(text), style)


class LabScreen(Screen[None]):
    DEFAULT_CSS = """
    LabScreen #title { height: 1; padding: 0 1; background: $primary; text-style: bold; }
    LabScreen #status { display: none; padding: 0 1; background: $warning-muted; }
    """

    def __init__(self, browsing: Browsing) -> None:
        super().__init__()
        self.browsing = browsing

    def compose(self) -> ComposeResult:
        yield Static(id="title")
        yield Static(id="status")
        yield from self.compose_body()
        yield Footer()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def entitle(self, title: str) -> None:
        self.query_one("#title", Static).update(plain(title))

    def report(self, status: str) -> None:
        for line in self.query("#status").results(Static):
            line.update(plain(status))
            line.display = bool(status)

    def load(
        self, group: str, query: Callable[[], _Answer], show: Callable[[_Answer], None]
    ) -> None:
        """Query in a thread, again while the lab is busy. A later query of the group cancels it."""

        def work() -> None:
            worker = get_current_worker()

            def deliver(status: str, *answer: _Answer) -> None:
                if not worker.is_cancelled and self.is_attached:
                    self.report(status)
                    for found in answer:
                        show(found)

            while not worker.is_cancelled:
                try:
                    self.call_later(deliver, "", query())
                    return
                except LabError as error:
                    self.call_later(deliver, str(error))
                    if not isinstance(error, Busy):
                        return

        self.run_worker(work, group=group, exclusive=True, thread=True)
