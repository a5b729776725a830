"""What has been measured on a corpus or a translation, as the commands print it."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult

from copylab import Result
from copylab.lab.browsing import as_choices
from copylab.model.records import Kind
from copylab.model.sentences import Choice, Fault
from copylab.runs import catalogue
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.sentences import SentencesScreen
from copylab_tui.widgets.document import Document, report

# Each with the command that measures it.
_OF_TRANSLATIONS: dict[Kind, str] = {"score": "score", "audit": "copies audit"}
_OF_CORPORA: dict[Kind, str] = {
    "labels": "copies label",
    "tag counts": "copies tags",
    "contexts": "copies contexts",
}


class FindingsScreen(LabScreen):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "sentences(None)", "Its sentences", "Sentences"),
        key("m", "sentences('missed')", "The sentences with a missed copy", "Missed"),
        key("w", "sentences('wrong')", "The sentences with a wrong copy", "Wrong"),
        key("c", "count", "The sentences of any other count, word or slice", "Open a count"),
    ]
    ABOUT = "`copylab report RUN` writes these tables as a page, and as CSV, Markdown and LaTeX."

    def __init__(self, subject: Result, only: Result | None = None) -> None:
        super().__init__()
        self._subject, self._only, self._document = subject, only, Document()

    def compose_body(self) -> ComposeResult:
        yield self._document

    def heading(self) -> tuple[Text, str]:
        subject = self._subject
        return plain(
            f"{subject.kind.title()} {subject.name}"
        ), f"run {self._only.run}" if self._only else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "count":
            return self.contents.latest("audit", self._subject) is not None
        if action != "sentences":
            return True
        return (
            self._subject.kind == "translation" if parameters[0] else self._subject.kind != "system"
        )

    def renew(self) -> None:
        self._document.show(self._content)

    def _content(self, width: int) -> Iterator[Text]:
        subject = self._subject
        kinds = _OF_TRANSLATIONS if subject.kind == "translation" else _OF_CORPORA
        latest = {step: self.contents.latest(kind, subject) for kind, step in kinds.items()}
        if self._only and (run := self.contents.run(self._only.run)):
            latest = {run.step: self._only}
        for step, result in latest.items():
            if found := result and catalogue.of_step(step, result.name, result.summary):
                yield from wrapped(plain(found.title, "bold underline"), width)
                yield from (*report(found, width), Text())
        if lacking := [f"`copylab {step} {subject.name}`" for step, r in latest.items() if not r]:
            yield from wrapped(plain(f"For more, run {' or '.join(lacking)}."), width)

    async def _list(self, choice: Choice) -> None:
        if self._subject.id in self.contents.by_id:
            await self.open(SentencesScreen(self.contents.text(self._subject), choice))

    async def action_sentences(self, fault: Fault | None) -> None:
        await self._list(Choice(fault))

    async def action_count(self) -> None:
        audit = self.contents.latest("audit", self._subject)
        counts = as_choices(audit) if audit else ()
        if options := [(f"{count:>7,}  {choice.filters[0]}", choice) for count, choice in counts]:
            await self.choose("The latest audit's counts", options, self._list)
