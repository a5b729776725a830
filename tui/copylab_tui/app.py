"""The application. It has five sections, each with its own stack of screens."""

import asyncio
import gc
import logging
import signal
from collections import deque
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import ClassVar

from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import get_current_worker

from copylab import Lab
from copylab.lab.browsing import Browsing, CalledOff
from copylab.model.contents import Contents
from copylab_tui.destinations import Destination
from copylab_tui.errands import explained
from copylab_tui.keys import Keys, key
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.paced import WIDE_COLUMNS
from copylab_tui.screens.results import CorporaScreen, ProbesScreen, TranslationsScreen
from copylab_tui.screens.runs import RunsScreen
from copylab_tui.session import Session
from copylab_tui.terminal.ascii import AsciiOnly, terminal_lacks_unicode
from copylab_tui.terminal.bidi import VisualOrder
from copylab_tui.terminal.driver import Terminal
from copylab_tui.terminal.widths import count_spacing_marks

log = logging.getLogger("copylab")

_POLL_SECONDS, _RELEASE_SECONDS = 1.0, 0.02
_COLLECTION_THRESHOLDS = (2_000, 3, 100)
_CANCELLING = ("escape", "ctrl+c")
_BURST_SECONDS = 0.5  # after this delay, a cancelling key drops the keys queued before it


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
    BINDINGS: ClassVar[Keys] = [
        key("ctrl+c", "interrupt", "Cancel the running query, or quit"),
        key("ctrl+r", "turn", "Turn right-to-left text around, if it reads backwards"),
    ]
    HORIZONTAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [  # type: ignore[misc]
        (0, "-narrow"),
        (WIDE_COLUMNS, "-wide"),
    ]
    MODES = {  # noqa: RUF012
        "Runs": RunsScreen,
        "Translations": TranslationsScreen,
        "Corpora": CorporaScreen,
        "Probes": ProbesScreen,
        "SQL": _console,
    }
    DEFAULT_MODE = "Runs"

    def __init__(
        self,
        lab: Lab,
        run: int | str | None = None,
        ascii_only: bool | None = None,
        terminal_bidi: bool = False,
    ) -> None:
        count_spacing_marks()
        self._visual_order = VisualOrder(enabled=not terminal_bidi)
        ascii_only = terminal_lacks_unicode() if ascii_only is None else ascii_only
        self._ascii: list[LineFilter] = [AsciiOnly()] if ascii_only else []
        super().__init__(Terminal, ansi_color=True)
        self.theme = "ansi-dark"
        self._held: deque[events.Key] = deque()
        self.session = Session(lab.path, run)

    def get_line_filters(self) -> list[LineFilter]:
        reordering = [self._visual_order] * self._visual_order.enabled
        return [*reordering, *super().get_line_filters(), *self._ascii]

    def screen_for(self, destination: Destination) -> LabScreen:
        from copylab_tui.screens import opening  # it imports screens that start-up does not need

        return opening.screen_for(self.session.contents, destination)

    def browse(self) -> None:
        """Run until the user quits or the connection drops, and then until verdicts are stored."""
        scribe = self.session.scribe
        # Many short collections that leave out the imported code, so that no key waits for one.
        gc.freeze()
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
        try:
            self.run(mouse=False)  # so that the terminal can still select and copy text
        finally:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a lost connection can send several
            scribe.changed = lambda: None
            if waiting := self.session.unsaved:
                log.warning("%s", waiting)
            scribe.finish()

    def on_mount(self) -> None:
        self._say_who_reorders()
        self.session.scribe.changed = lambda: self.call_later(self._catch_up)
        self.run_worker(self._watch, thread=True)
        release = partial(self.call_later, self._release)
        self._releasing = self.set_interval(_RELEASE_SECONDS, release, pause=True)

    def _watch(self) -> None:
        """Poll the lab's files, and read the lab again when they change."""
        worker, seen = get_current_worker(), None

        def tell(trouble: str) -> None:
            self.call_later(self._update, None, trouble)

        browsing = Browsing(self.session.lab, lambda: worker.is_cancelled, tell)
        while not worker.is_cancelled:
            try:
                if (stamp := browsing.stamp()) != seen:
                    self.call_later(self._update, browsing.contents(), "")
                    seen = stamp
            except CalledOff:
                return
            except Exception as error:
                tell(explained(error))
            worker.cancelled_event.wait(_POLL_SECONDS)

    async def _update(self, contents: Contents | None, trouble: str) -> None:
        self.session.trouble = trouble
        if contents is not None:
            self.session.contents, self.session.has_read = contents, True
        await self._catch_up()

    async def _catch_up(self) -> None:
        if isinstance(self.screen, LabScreen):
            await self.screen.catch_up()

    async def on_event(self, event: events.Event) -> None:
        """Queue keys while the screen is loading, so that they act on the new content."""
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
        elif self._held or (event.key not in _CANCELLING and self._must_wait(event)):
            self._held.append(event)
            self._releasing.resume()
        else:
            await self._press(event)

    def _must_wait(self, event: events.Key) -> bool:
        if isinstance(self.screen, LabScreen):
            return self.screen.must_wait(event.key)
        return self.screen.is_modal and not self.screen.is_mounted  # a query has just opened it

    async def _release(self) -> None:
        held = self._held
        if held and self._must_wait(held[0]):
            late = [
                e for e in held if e.key in _CANCELLING and e.time < monotonic() - _BURST_SECONDS
            ]
            if not late:
                return
            while held[0] is not late[0]:
                held.popleft()
        if held:
            await self._press(held.popleft())
            self.call_later(self._release)
        else:
            self._releasing.pause()

    async def _press(self, event: events.Key) -> None:
        if isinstance(self.screen, LabScreen):
            self.screen.forget_message()
        # Let a text field process the keys typed so far, before a key such as Enter reads it.
        if (field := self.focused) and field.check_consume_key("a", "a"):
            await _settled(self.screen)
            await _settled(field)
        await super().on_event(event)

    def _say_who_reorders(self) -> None:
        if isinstance(self._driver, Terminal):
            self._driver.let_reorder(not self._visual_order.enabled)

    def action_turn(self) -> None:
        ours = self._visual_order.enabled = not self._visual_order.enabled
        self._say_who_reorders()
        self.screen.refresh()
        if isinstance(self.screen, LabScreen):
            who = "The browser" if ours else "Your terminal"
            flag = "" if ours else " To start like this, give --terminal-bidi."
            self.screen.say(f"{who} now orders right-to-left text.{flag}")

    def action_interrupt(self) -> None:
        if not (isinstance(self.screen, LabScreen) and self.screen.cancel()):
            self.exit()


async def _settled(widget: Widget) -> None:
    done = asyncio.Event()
    if widget.call_later(done.set):
        with suppress(TimeoutError):  # it may close first
            await asyncio.wait_for(done.wait(), _POLL_SECONDS)
