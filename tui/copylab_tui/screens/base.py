"""What every screen has: a title, a status line, keys, dialogs, and its queries."""

import os
import re
import shlex
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol, TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widget import Widget

from copylab import Result
from copylab.lab.browsing import Browsing
from copylab.model.contents import Contents
from copylab.reports import rows
from copylab.reports.document import Report
from copylab_tui.destinations import Checked, Destination
from copylab_tui.errands import Errands, Then, completed
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, spread, wrapped
from copylab_tui.screens.dialogs import Menu, Page, Question
from copylab_tui.screens.help import help_page
from copylab_tui.screens.paced import PacedScreen
from copylab_tui.session import SECTIONS, Session
from copylab_tui.widgets.document import report
from copylab_tui.widgets.key_line import KeyLine
from copylab_tui.widgets.pane import Pane

if TYPE_CHECKING:
    import pyarrow as pa

_Answer = TypeVar("_Answer")
_Reader = Callable[[Browsing], "pa.RecordBatchReader"]

_MESSAGE_LINES = 6
_NEVER_QUEUED = ("q", "question_mark", "f1", *map(str, range(1, len(SECTIONS) + 1)))


class _Browser(Protocol):
    """What a screen needs from the app."""

    session: Session

    def screen_for(self, destination: Destination) -> "LabScreen": ...


class _Body(Container):
    BLANK = True


class LabScreen(PacedScreen[None]):
    BLANK = True  # its widgets cover it, so Textual need not render it
    DEFAULT_CSS = """
    LabScreen { overflow: hidden; }
    LabScreen > #title, LabScreen > #status { height: 1; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("escape", "back", "Cancel the running query, or go back", "Back"),
        key("question_mark,f1", "help", "Show this help", "Help"),
        key("q", "app.quit", "Quit"),
        *(
            key(str(number), f"section({name!r})", f"Go to {name} (twice: to its first screen)")
            for number, name in enumerate(SECTIONS, 1)
        ),
    ]
    ABOUT: str = ""  # the help's first paragraphs
    SIGNS: ClassVar[Mapping[str, str]] = {}  # the marks that the help explains

    def __init__(self) -> None:
        super().__init__()
        self._seen: Contents | None = None
        self._title = Pane(self._draw_title, id="title")
        self._status = Pane(self._draw_status, id="status")
        self.body: list[Widget] = []  # what goes between the title and the status line
        self._message: Text | None = None
        self.errands = Errands(self, self.session.lab, self.retitle, partial(self.say, error=True))
        self.load = self.errands.start

    @property
    def session(self) -> Session:
        return cast(_Browser, self.app).session

    @property
    def contents(self) -> Contents:
        return self.session.contents

    def compose(self) -> ComposeResult:
        yield self._title
        yield _Body(*self.body, id="body")
        yield self._status
        yield KeyLine()

    def heading(self) -> tuple[Text, str]:
        """The left and the right part of the title line."""
        raise NotImplementedError

    def sections(self) -> Text:
        """A heading for the first screen of a section."""
        names = (
            Text(f" {number} {name} ", "not reverse" if name == self.app.current_mode else "")
            for number, name in enumerate(SECTIONS, 1)
        )
        return Text().join(names)

    def hint(self) -> Text:
        """What the status line shows when there is no message."""
        return Text()

    def is_outdated(self) -> bool:
        """Whether the screen is loading content that will replace what it shows."""
        return False

    def must_wait(self, pressed: str) -> bool:
        return pressed not in _NEVER_QUEUED and self.is_outdated()

    def renew(self) -> Awaitable[None] | None:
        """Called when the screen opens, and whenever the lab's contents have changed."""

    async def catch_up(self) -> None:
        if self._seen is not self.contents and self.is_mounted:
            self._seen = self.contents
            await completed(self.renew())
        self.retitle()

    async def on_screen_resume(self) -> None:
        await self.catch_up()

    async def open(self, screen: "LabScreen | Destination") -> None:
        if not isinstance(screen, LabScreen):
            screen = cast(_Browser, self.app).screen_for(screen)
        await self.app.push_screen(screen)
        await screen.catch_up()

    async def open_findings(self, subjects: Sequence[Result]) -> None:
        """Open the table of the latest findings of these translations or corpora."""
        if found := [*filter(None, (self.contents.latest("findings", one) for one in subjects))]:
            await self.open(Checked(found))
        elif subjects:
            self.say_unchecked(subjects[0])

    def say_unchecked(self, subject: Result) -> None:
        name = "--corpus " * (subject.kind != "translation") + shlex.quote(subject.name)
        self.say(f"It has not been checked yet. Run `copylab check {name}`.")

    def on_mount(self) -> None:
        candidates = self.query(self.AUTO_FOCUS or "*")
        self.set_focus(next((widget for widget in candidates if widget.can_focus), None))

    def _draw_title(self, width: int, _: int) -> Iterator[Text]:
        left, right = self.heading()
        indented = left if left.plain[:1] == " " else Text(" ") + left
        line = spread(indented, plain(right + " "), width)
        yield Text.assemble(line, style="reverse bold")

    def _status_lines(self, width: int) -> list[Text]:
        news = self.session.unsaved or self.errands.status or self.session.trouble
        text = self._message or plain(news, "bold")
        if not text:
            return wrapped(self.hint(), width - 2, 1)
        paragraphs = text.split("\n")
        return [line for part in paragraphs for line in wrapped(part, width - 2)][:_MESSAGE_LINES]

    def _draw_status(self, width: int, _: int) -> Iterator[Text]:
        return (Text(" ") + line for line in self._status_lines(width))

    def retitle(self) -> None:
        if self.is_mounted:
            self._status.styles.height = len(self._status_lines(self.app.size.width))
        self._title.redraw()
        self._status.redraw()

    def say(self, message: str, *, error: bool = False) -> None:
        """Show a message in the status line until the next key press."""
        lines = (plain(line) for line in message.split("\n") if line.strip())
        self._message = Text("\n", "bold red" if error else "bold").join(lines)
        self.retitle()

    def forget_message(self) -> None:
        if self._message:
            self._message = None
            self.retitle()

    def cancel(self) -> bool:
        """Cancel the running queries. Return False if there were none."""
        if cancelled := self.errands.cancel():
            self.say("Cancelled.")
        return cancelled

    async def ask(self, title: str, then: Then[str], answer: str = "", hint: str = "") -> None:
        async def answered(text: str | None) -> None:
            if text is not None:
                await completed(then(text))

        await self.app.push_screen(Question(title, answer, hint), answered)

    async def choose(
        self,
        title: str,
        options: Sequence[tuple[str, _Answer]],
        then: Then[_Answer],
        current: object = None,
    ) -> None:
        async def chosen(index: int | None) -> None:
            if index is not None:
                await completed(then(options[index][1]))

        at = next((at for at, (_, value) in enumerate(options) if value == current), 0)
        await self.app.push_screen(Menu(title, [label for label, _ in options], at), chosen)

    async def show_report(self, found: Report) -> None:
        await self.app.push_screen(Page(found.title, partial(report, found)))

    async def save(
        self,
        title: str,
        name: str,
        endings: Sequence[str],
        write: Callable[[Browsing, Path], str],
        *,
        cancellable: bool = False,
    ) -> None:
        """Ask for a file name, then run `write` in the background and show what it returns."""

        def then(path: Path) -> None:
            self.load(
                "save", lambda b: write(b, path), self.say, doing="Writing", cancellable=cancellable
            )

        async def named(answer: str) -> None:
            path = Path(os.path.expanduser(answer.strip()))  # noqa: PTH111 - Path's own may raise
            if path.suffix not in endings:
                await self.ask(title, named, answer, f"The name must end in {listed}.")
            elif os.path.exists(path):  # noqa: PTH110 - as above
                options = [("No, keep it", False), ("Yes, replace it", True)]
                await self.choose(
                    f"{path} exists. Replace it?", options, lambda yes: then(path) if yes else None
                )
            else:
                then(path)

        listed = f"{', '.join(endings[:-1])} or {endings[-1]}"
        suggestion = re.sub(r"[^\w.-]+", "-", name).strip("-.") + endings[0]
        await self.ask(title, named, suggestion, f"The extension chooses the format: {listed}.")

    async def export(self, size: str, name: str, read: _Reader, *, cancellable: bool) -> None:
        def write(browsing: Browsing, path: Path) -> str:
            rows.write_file(read(browsing), path)
            return f"Wrote {size} to {path}"

        await self.save(f"Export {size}", name, rows.ENDINGS, write, cancellable=cancellable)

    async def action_back(self) -> None:
        if not self.cancel() and len(self.app.screen_stack) > 1:
            self.app.pop_screen()

    async def action_section(self, name: str) -> None:
        if name != self.app.current_mode:
            self.session.came_from = self.app.current_mode
            await self.app.switch_mode(name)
        elif not self.cancel():
            while len(self.app.screen_stack) > 1:
                self.app.pop_screen()
        if isinstance(self.app.screen, LabScreen):
            await self.app.screen.catch_up()

    async def action_help(self) -> None:
        everywhere = {b.tooltip for b in LabScreen.BINDINGS if isinstance(b, Binding)}
        await self.app.push_screen(help_page(self, self.ABOUT, self.SIGNS, everywhere))
