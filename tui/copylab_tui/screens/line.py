"""The base class of the screens that show a line's text with its findings."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text

from copylab import Result
from copylab.model.review import Cell, Listed
from copylab_tui.destinations import Place
from copylab_tui.keys import Keys, key
from copylab_tui.looks import spread
from copylab_tui.screens.place import PlaceScreen
from copylab_tui.widgets import finding_rows
from copylab_tui.widgets.pane import Pane

_MOST_LISTED = 3


class LineScreen(PlaceScreen):
    DEFAULT_CSS = "LineScreen #findings { dock: bottom; height: 0; padding: 0 1; }"
    BINDINGS: ClassVar[Keys] = [key("f", "findings", "Review the findings of this line")]

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.version = 0  # the translation whose findings are shown
        self.findings: list[Listed] = []
        self.findings_pane = Pane(self._draw_findings, id="findings")
        self._findings_of: tuple[Cell, Result | None] | None = None

    async def catch_up(self) -> None:
        await super().catch_up()
        self.read_findings()

    def must_wait(self, pressed: str) -> bool:
        return (pressed == "f" and "findings" in self.errands) or super().must_wait(pressed)

    def _draw_findings(self, width: int, height: int) -> Iterator[Text]:
        all_of = f" all {len(self.findings):,}" * (len(self.findings) > height)
        keys = Text.assemble(("f", "bold"), f" Review{all_of}")
        for at, one in enumerate(self.findings[:height]):
            yield spread(finding_rows.sentence(one.finding, None), Text() if at else keys, width)

    @property
    def subject(self) -> Result:
        text = self.place.text
        return text.translations[self.version].result if text.translations else text.corpus

    def read_findings(self) -> None:
        """Fill `findings` for the sentence that is shown, unless that is already done."""
        if self.sentence is None:
            return
        line, latest = self.sentence.line, self.contents.latest("findings", self.subject)
        cell = Cell(self.subject, self.place.text.corpus, line=line)

        def show(found: list[Listed]) -> None:
            self.findings = found
            self.show_findings()

        if self._findings_of != (cell, latest):
            self._findings_of = cell, latest
            self.errands.call_off("findings")
            show([])
            if latest:
                self.load("findings", lambda b: b.texts(cell, [line])[line].findings, show)

    def show_findings(self) -> None:
        """Called when `findings` has changed."""
        self.findings_pane.styles.height = min(len(self.findings), _MOST_LISTED)
        self.findings_pane.redraw()

    async def action_findings(self) -> None:
        if not self.contents.latest("findings", self.subject):
            self.say_unchecked(self.subject)
        elif self.findings:
            await self.open(Cell(self.subject, self.place.text.corpus, line=self.place.line))
        else:
            self.say("This line has no findings.")
