"""What every screen has: a title, a status line, keys, and queries that never block them."""

import os
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import isawaitable
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import Worker, get_current_worker

from copylab import LabError, Result
from copylab.contents import Contents
from copylab.lab.browsing import Browsing, CalledOff
from copylab_tui.keys import Keys, key, name_of
from copylab_tui.looks import plain, spread, wrapped
from copylab_tui.screens.dialogs import Menu, Page, Question
from copylab_tui.widgets.document import facts
from copylab_tui.widgets.key_line import KeyLine
from copylab_tui.widgets.pane import Pane

_Answer = TypeVar("_Answer")
Then = Callable[[_Answer], Awaitable[object] | None]

SECTIONS = ("Runs", "Translations", "Corpora", "Probes", "SQL")
_MESSAGE_LINES = 6


@dataclass
class Session:
    """What all screens share."""

    lab: Path
    ascii_only: bool
    open_first: int | None  # a run
    contents: Contents = field(default_factory=Contents)
    has_read: bool = False
    trouble: str = ""  # why the contents may be out of date
    came_from: str = SECTIONS[0]
    evidence: dict[int, int] = field(default_factory=dict)  # by result, the corpus chosen for it

    def training_for(self, subject: Result) -> Result | None:
        chosen = self.contents.by_id.get(self.evidence.get(subject.id, 0))
        return chosen or self.contents.evidence_for(subject)


class LabScreen(Screen[None]):
    DEFAULT_CSS = """
    LabScreen { overflow: hidden; }
    LabScreen > #title, LabScreen > #status { height: 1; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("escape", "back", "Cancel what is under way, else go back", "Back"),
        key("question_mark,f1", "help", "This help", "Help"),
        key("q", "app.quit", "Quit"),
        *(
            key(str(number), f"section({name!r})", f"{name}; there, back to its start")
            for number, name in enumerate(SECTIONS, 1)
        ),
    ]
    ABOUT: ClassVar[str] = ""  # the help's first paragraphs

    def __init__(self) -> None:
        super().__init__()
        self._seen: Contents | None = None
        self._title, self._status = (
            Pane(self._draw_title, id="title"),
            Pane(self._draw_status, id="status"),
        )
        self._message: Text | None = None
        self._progress: dict[str, str] = {}  # by the group of a query
        self._workers: dict[str, Worker[None]] = {}
        self._errands: dict[str, Worker[None]] = {}  # those that the user may cancel

    @property
    def session(self) -> Session:
        session: Session = self.app.session  # type: ignore[attr-defined]
        return session

    @property
    def contents(self) -> Contents:
        return self.session.contents

    def compose(self) -> ComposeResult:
        yield self._title
        yield Container(*self.compose_body(), id="body")
        yield self._status
        yield KeyLine()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def heading(self) -> tuple[Text, str]:
        """The two ends of the title line."""
        raise NotImplementedError

    def sections(self) -> Text:
        """A heading for the first screen of a section."""
        names = (
            Text(f" {number} {name} ", "not reverse" * (name == self.app.current_mode))
            for number, name in enumerate(SECTIONS, 1)
        )
        return Text().join(names)

    def hint(self) -> Text:
        """For the status line, while it has nothing else to say."""
        return Text()

    def renew(self) -> Awaitable[None] | None:
        """Called at first, and whenever the lab's contents have changed."""

    async def catch_up(self) -> None:
        if self._seen is not self.contents and self.is_mounted:
            self._seen = self.contents
            await _done(self.renew())
        self.retitle()

    async def on_screen_resume(self) -> None:
        await self.catch_up()

    async def open(self, screen: "LabScreen") -> None:
        await self.app.push_screen(screen)
        await screen.catch_up()

    def on_mount(self) -> None:
        self.set_focus(self.first_focus())

    def first_focus(self) -> Widget | None:
        return next((widget for widget in self.query("*") if widget.can_focus), None)

    def _draw_title(self, width: int, _: int) -> Iterator[Text]:
        left, right = self.heading()
        line = spread(
            left if left.plain[:1] == " " else Text(" ") + left, plain(right + " "), width
        )
        yield Text.assemble(line, style="reverse bold")

    def _status_lines(self, width: int) -> list[Text]:
        busy = next(filter(None, self._progress.values()), "")
        busy += "  (Esc cancels)" * bool(busy and self._errands)
        text = self._message or plain(busy or self.session.trouble, "bold")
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
        """It stays until the next key."""
        lines = (plain(line) for line in message.split("\n") if line.strip())
        self._message = Text("\n", "bold red" if error else "bold").join(lines)
        self.retitle()

    def forget_message(self) -> None:
        if self._message:
            self._message = None
            self.retitle()

    def load(
        self,
        group: str,
        query: Callable[[Browsing], _Answer],
        then: Then[_Answer],
        *,
        doing: str = "",
        failed: Callable[[], None] = lambda: None,
    ) -> None:
        """Query in a thread. A later query of the group calls it off, and with `doing` Esc too."""
        lab = self.session.lab

        def work() -> None:
            worker = get_current_worker()

            def tell(status: str) -> None:
                if not worker.is_cancelled and self._progress.get(group) != (status or doing):
                    self._progress[group] = status or doing
                    self.call_later(self.retitle)

            async def end(answer: list[_Answer], error: str) -> None:
                if not worker.is_cancelled:
                    self._progress.pop(group, None)
                    self._errands.pop(group, None)
                    self._workers.pop(group, None)
                    if error:
                        self.say(error, error=True)
                        failed()
                    for found in answer:
                        await _done(then(found))
                    self.retitle()

            try:
                answer = query(Browsing(lab, lambda: worker.is_cancelled, tell))
                self.call_later(end, [answer], "")
            except (LabError, OSError) as error:
                self.call_later(end, [], str(error))
            except CalledOff:
                pass

        self.call_off(group)
        self._workers[group] = self.run_worker(work, group=group, thread=True)
        if doing:
            self._errands[group], self._progress[group] = self._workers[group], doing
            self.retitle()

    def is_loading(self, group: str) -> bool:
        return group in self._workers

    def call_off(self, group: str) -> None:
        if worker := self._workers.pop(group, None):
            worker.cancel()
        self._errands.pop(group, None)
        if self._progress.pop(group, None):
            self.retitle()

    def cancel(self) -> bool:
        """Whether there was something to cancel."""
        groups = list(self._errands)
        for group in groups:
            self.call_off(group)
            self.say("Cancelled.")
        return bool(groups)

    async def ask(self, title: str, then: Then[str], answer: str = "", hint: str = "") -> None:
        async def answered(text: str | None) -> None:
            if text is not None:
                await _done(then(text))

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
                await _done(then(options[index][1]))

        at = next((at for at, (_, value) in enumerate(options) if value == current), 0)
        await self.app.push_screen(Menu(title, [label for label, _ in options], at), chosen)

    async def ask_for_file(
        self, title: str, name: str, endings: Sequence[str], then: Then[Path]
    ) -> None:
        """An existing file is replaced only after a second question."""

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
                await _done(then(path))

        listed = f"{', '.join(endings[:-1])} or {endings[-1]}"
        suggestion = re.sub(r"[^\w.-]+", "-", name).strip("-.") + endings[0]
        await self.ask(title, named, suggestion, f"The ending, {listed}, chooses the format.")

    async def action_back(self) -> None:
        if not self.cancel() and len(self.app.screen_stack) > 1:
            self.app.pop_screen()

    async def action_section(self, name: str) -> None:
        if name != self.app.current_mode:
            self.session.came_from = self.app.current_mode
            await self.app.switch_mode(name)
        else:
            while len(self.app.screen_stack) > 1:
                self.app.pop_screen()
        if isinstance(self.app.screen, LabScreen):
            await self.app.screen.catch_up()

    def help_extras(self) -> Mapping[str, Mapping[str, str]]:
        return {}

    async def action_help(self) -> None:
        everywhere = {b.tooltip for b in LabScreen.BINDINGS if isinstance(b, Binding)}
        groups: dict[str, dict[str, list[str]]] = {"Here": {}, "Moving": {}, "Everywhere": {}}
        for node, binding, _, explanation in self.active_bindings.values():
            if explanation and binding.priority:
                common = explanation in everywhere or node is self.app
                group = "Everywhere" if common else "Here" if node is self else "Moving"
                groups[group].setdefault(explanation, []).append(name_of(binding.key))
        listed = {
            t: {" ".join(k): e for e, k in group.items()} for t, group in groups.items() if group
        }
        here = {"Here": listed.pop("Here")} if "Here" in listed else {}

        def content(width: int) -> Iterator[Text]:
            for paragraph in self.ABOUT.split("\n"):
                yield from (*wrapped(Text(paragraph), min(width, 100)), Text())
            yield from facts({**here, **self.help_extras(), **listed}, width)

        await self.app.push_screen(Page("Help", content))


async def _done(answer: Awaitable[object] | None) -> None:
    if isawaitable(answer):
        await answer
