"""One sentence as it was written, with the spans of its findings."""

from typing import ClassVar

from copylab.model.sentences import Sentence
from copylab_tui.destinations import Place
from copylab_tui.keys import Keys, key
from copylab_tui.screens.line import LineScreen
from copylab_tui.widgets import finding_rows
from copylab_tui.widgets.sentence_rows import letter
from copylab_tui.widgets.written import SCROLLING, Side, Written


class WrittenScreen(LineScreen):
    BINDINGS: ClassVar[Keys] = [
        key("v", "back", "Go back to the tokens", "Tokens"),
        key("down,j", "scroll_text(1, 0)", "Scroll the texts down a line"),
        key("up,k", "scroll_text(-1, 0)", "Scroll the texts up a line"),
        *SCROLLING,
    ]
    ABOUT = "This is the text as it was imported. The spans of findings are underlined."

    def __init__(self, place: Place, version: int) -> None:
        super().__init__(place)
        self.version, self._written = version, Written()
        self.body = [self._written, self.findings_pane]

    def name_in_title(self) -> str:
        return self.subject.name

    def show(self, sentence: Sentence) -> None:
        self.read_findings()
        self.show_findings()

    def show_findings(self) -> None:
        super().show_findings()
        if (sentence := self.sentence) is None:
            return
        pairs = [finding_rows.spans(one.finding) for one in self.findings]
        given, written = ([span for pair in pairs if (span := pair[at])] for at in (0, 1))
        sides, versions = [Side("src", sentence.source.text, None, given)], sentence.renderings
        for at, version in enumerate(versions):
            label = letter(at) if len(versions) > 1 else "out"
            sides.append(Side(label, version.output.text, None, written * (at == self.version)))
        if target := sentence.target:
            sides.append(
                Side("ref", target.text) if versions else Side("tgt", target.text, None, written)
            )
        self._written.show(sides)

    def action_scroll_text(self, lines: int, pages: int) -> None:
        self._written.scroll_sides(lines, pages)
