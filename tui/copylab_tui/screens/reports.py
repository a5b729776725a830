"""The reports on a corpus or a translation, as the commands print them."""

import shlex
from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text

from copylab import Result
from copylab.lab.browsing import as_choices, steps_for
from copylab.model.sentences import Choice, Fault
from copylab.runs import catalogue
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.sentences import SentencesScreen
from copylab_tui.widgets.document import Document, report


class ReportsScreen(LabScreen):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "sentences(None)", "List all sentences", "Sentences"),
        key("m", "sentences('missed')", "List the sentences with a missed copy", "Missed"),
        key("w", "sentences('wrong')", "List the sentences with a wrong copy", "Wrong"),
        key("f", "findings", "Review the findings of its latest check", "Findings"),
        key("c", "count", "List the sentences behind any count of the audit", "Counts"),
    ]
    ABOUT = "`copylab report RUN` writes these tables as HTML, CSV, Markdown and LaTeX."

    def __init__(self, subject: Result, only: Result | None = None) -> None:
        super().__init__()
        self._subject, self._only, self._document = subject, only, Document()
        self.body = [self._document]

    def heading(self) -> tuple[Text, str]:
        title = f"{self._subject.kind.title()} {self._subject.name}"
        return plain(title), f"run {self._only.run}" if self._only else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "count":
            return self.contents.latest("audit", self._subject) is not None
        if action == "findings":
            return self.contents.latest("findings", self._subject) is not None
        if action != "sentences":
            return True
        kind, (fault,) = self._subject.kind, parameters
        return kind == "translation" if fault else kind != "system"

    def renew(self) -> None:
        self._document.show(self._content)

    def _content(self, width: int) -> Iterator[Text]:
        subject, done = self._subject, set()
        for result in [self._only] if self._only else self.contents.measurements(subject):
            run = self.contents.run(result.run)
            if run and (found := catalogue.of_step(run.step, result.name, result.summary)):
                done.add(run.step)
                yield from wrapped(plain(found.title, "bold underline"), width)
                yield from (*report(found, width), Text())
        if not self._only and (others := [s for s in steps_for(subject) if s not in done]):
            yield Text("For more reports, run:" if done else "There are no reports yet. Run:")
            for step in others:
                yield from wrapped(plain(f"  copylab {step} {shlex.quote(subject.name)}"), width)

    async def _list(self, choice: Choice) -> None:
        if self._subject.id in self.contents.by_id:
            await self.open(SentencesScreen(self.contents.text(self._subject), choice))

    async def action_sentences(self, fault: Fault | None) -> None:
        await self._list(Choice(fault))

    async def action_findings(self) -> None:
        await self.open_findings([self._subject])

    async def action_count(self) -> None:
        audit = self.contents.latest("audit", self._subject)
        counts = as_choices(audit) if audit else ()
        if options := [(f"{choice.filters[0]} ({count:,})", choice) for count, choice in counts]:
            await self.choose(
                "List the sentences behind a count of the latest audit", options, self._list
            )
