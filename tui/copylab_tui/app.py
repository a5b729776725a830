"""The application: five sections, each with its own stack of screens, and the lab's contents."""

import asyncio
from typing import ClassVar

from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import get_current_worker

from copylab import Lab
from copylab.contents import Contents
from copylab.lab.browsing import Browsing, CalledOff
from copylab_tui.ascii import AsciiOnly, terminal_lacks_unicode
from copylab_tui.errands import explained
from copylab_tui.keys import Keys, key
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.results import CorporaScreen, ProbesScreen, TranslationsScreen
from copylab_tui.screens.runs import RunsScreen
from copylab_tui.session import Session

_POLL_SECONDS = 1.0


def _console() -> Screen[None]:
    from copylab_tui.screens.console import ConsoleScreen  # its editor is slow to import

    return ConsoleScreen()


class Browser(App[None], inherit_bindings=False):
    TITLE = "copylab"
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Input, Input:focus, TextArea, TextArea:focus { background: ansi_default; color: ansi_default; }
    Input > .input--cursor, Input > .input--selection,
    TextArea > .text-area--cursor, TextArea > .text-area--selection {
        background: ansi_default !important; color: ansi_default !important;
        text-style: reverse !important;
    }
    """
    BINDINGS: ClassVar[Keys] = [key("ctrl+c", "interrupt", "Cancel what is under way, else quit")]
    HORIZONTAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [(0, "-narrow"), (130, "-wide")]  # type: ignore[misc]
    MODES = {  # noqa: RUF012
        "Runs": RunsScreen,
        "Translations": TranslationsScreen,
        "Corpora": CorporaScreen,
        "Probes": ProbesScreen,
        "SQL": _console,
    }
    DEFAULT_MODE = "Runs"

    def __init__(self, lab: Lab, run: int | None = None, ascii_only: bool | None = None) -> None:
        ascii_only = terminal_lacks_unicode() if ascii_only is None else ascii_only
        self._ascii: list[LineFilter] = [AsciiOnly()] if ascii_only else []
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.session = Session(lab.path, ascii_only, run)

    def get_line_filters(self) -> list[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def on_mount(self) -> None:
        self.run_worker(self._watch, thread=True)

    def _watch(self) -> None:
        """The lab is opened only when its files have changed."""
        worker, seen = get_current_worker(), None

        def tell(trouble: str) -> None:
            self.call_later(self._learn, None, trouble)

        browsing = Browsing(self.session.lab, lambda: worker.is_cancelled, tell)
        while not worker.is_cancelled:
            try:
                if (stamp := browsing.stamp()) != seen:
                    self.call_later(self._learn, browsing.contents(), "")
                    seen = stamp
            except CalledOff:
                return
            except Exception as error:
                tell(explained(error))
            worker.cancelled_event.wait(_POLL_SECONDS)

    async def _learn(self, contents: Contents | None, trouble: str) -> None:
        self.session.trouble = trouble
        if contents is not None:
            self.session.contents, self.session.has_read = contents, True
        if isinstance(self.screen, LabScreen):
            await self.screen.catch_up()

    async def on_event(self, event: events.Event) -> None:
        """A text field takes in the keys typed so far before the next one can act on it."""
        is_typed = isinstance(event, events.Key) and not event.is_forwarded
        if is_typed and isinstance(self.screen, LabScreen):
            self.screen.forget_message()
        if is_typed and self.focused and self.focused.check_consume_key("a", "a"):
            await _settled(self.screen)
            await _settled(self.focused)
        await super().on_event(event)

    def action_interrupt(self) -> None:
        if not (isinstance(self.screen, LabScreen) and self.screen.cancel()):
            self.exit()


async def _settled(widget: Widget) -> None:
    done = asyncio.Event()
    if widget.call_later(done.set):
        await done.wait()
