"""Reviewing findings: their list, the text of one, and a key for each verdict."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.containers import Vertical

from copylab import LabError
from copylab.lab.browsing import Browsing
from copylab.model.review import Cell, CheckedText, Listed, Verdict
from copylab.model.sentences import Sentence
from copylab_tui.destinations import Place
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.evidence import EvidenceScreen, word_under
from copylab_tui.tally import Tally
from copylab_tui.widgets import finding_rows
from copylab_tui.widgets.paged import PagedRows
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.written import SCROLLING, Written

_TEXTS_AHEAD, _TEXTS_KEPT = 3, 50
_KIND_WIDTH = len("untranslated")
_MOVING = ("j", "k", "up", "down", "n", "p", "pageup", "pagedown")


class _Marked(NamedTuple):
    row: int
    id: str
    before: Verdict | None
    cursor: int  # where it went next


class ReviewScreen(LabScreen):
    DEFAULT_CSS = """
    ReviewScreen PagedRows { height: 25%; }
    ReviewScreen #finding { border-top: solid ansi_default; }
    ReviewScreen #message { height: 2; padding: 0 1; }
    ReviewScreen.-wide #body { layout: horizontal; }
    ReviewScreen.-wide PagedRows { height: 1fr; width: 40%; }
    ReviewScreen.-wide #finding { border-top: none; border-left: solid ansi_default; }
    ReviewScreen.-wide #message { height: 3; }
    ReviewScreen.-zoomed PagedRows { height: 1; }
    ReviewScreen.-wide.-zoomed PagedRows { height: 1fr; width: 20; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("r", "mark('real')", "Mark the finding as real, and go to the next", "Real"),
        key("f", "mark('false')", "Mark the finding as false, and go to the next", "False"),
        key("u", "undo", "Take back the verdict that you just gave, or else this one", "Undo"),
        key("e", "evidence", "Find the highlighted word in the training data", "Evidence"),
        key("s", "shuffle", "Switch between a random order and the lines' order", "Shuffle"),
        key("tab", "unreviewed", "Go to the next finding without a verdict"),
        key("enter", "open", "Open the line's tokens, copy marks and word links", "Open"),
        key("n", "step(1)", "Go to the next finding"),
        key("p,N", "step(-1)", "Go to the previous finding"),
        key("z", "zoom", "Shrink or restore the list, to see more of a long text", "Zoom"),
        *SCROLLING,
    ]
    ABOUT = (
        "A verdict is stored at once. It holds wherever the same source and output have the same "
        "finding, also in later checks. The precision is the share of real findings among those "
        "that you reviewed in this list. Its interval assumes a random sample, so press s first if "
        "you will not review them all."
    )
    SIGNS: ClassVar[dict[str, str]] = {
        "reversed": "the span of this finding",
        "underlined": "another finding's span; in a reference, the words that the finding quotes",
        "src, tgt": "the source, and a corpus's target",
        "out, old, ref": "the output, the baseline's output, and a reference",
        "↑ ↓": "the text goes on",
    }

    def __init__(self, cell: Cell) -> None:
        super().__init__()
        self._cell, self._shuffled, self._is_listed = cell, False, False
        self._rows: PagedRows[int, Listed] = PagedRows(
            self.load, lambda b, wanted: b.listed(cell, wanted), self._draw_row, self._moved
        )
        self._rows.margin, self._rows.arrived = 2 + len(str(cell.corpus.lines)), self._moved
        self._message_pane, self._written = Pane(self._draw_message, id="message"), Written()
        self._tally = Tally(self.session.scribe, self.load, self._rows.restyle)
        self._texts: dict[int, CheckedText] = {}
        self._asked: list[int] = []  # the lines whose texts are being read
        self._marked: list[_Marked] = []
        self.body = [self._rows, Vertical(self._message_pane, self._written, id="finding")]

    @property
    def _current(self) -> Listed | None:
        return self._rows.item(self._rows.keys[self._rows.cursor]) if self._rows.count else None

    def heading(self) -> tuple[Text, str]:
        cell, since = self._cell, self._cell.since
        what = " ".join(filter(None, (since and since.change, cell.kind, "findings")))
        where = f"of {cell.subject.name}"
        if since:
            names = [cell.subject.name, since.other.name][:: 1 if since.change == "new" else -1]
            where = "in {} since {}".format(*names)
        where += f", {cell.origin}" if cell.origin else f", line {cell.line:,}" if cell.line else ""
        state = "[removed] " * self._is_removed + "[shuffled] " * self._shuffled
        return plain(f"{state}{what[0].upper()}{what[1:]} {where}"), self._rows.place

    @property
    def _is_removed(self) -> bool:
        return (self._cell.findings or self._cell.subject).id not in self.contents.by_id

    def hint(self) -> Text:
        return self._tally.precision()

    def is_outdated(self) -> bool:
        """A verdict must never fall on a finding that is not on the screen yet."""
        current = self._current
        awaits_text = bool(current and self._asked and current.finding.line not in self._texts)
        awaits_tally = not self._tally.is_known and "verdicts" in self.errands
        opens = "list" in self.errands or "tokens" in self.errands
        return opens or awaits_tally or self._rows.is_awaited or awaits_text

    def must_wait(self, pressed: str) -> bool:
        is_free = pressed in _MOVING and "list" not in self.errands and "tokens" not in self.errands
        return not is_free and super().must_wait(pressed)

    def renew(self) -> None:
        if not self._is_removed:
            self._tally.read(self._cell)
            if not (self._is_listed or "list" in self.errands):
                self._list(self._shuffled)

    def _list(self, shuffled: bool) -> None:
        def show(addresses: Sequence[int]) -> None:
            self._shuffled, self._is_listed, self._marked = shuffled, True, []
            self._rows.when_empty = "There are no findings."
            self._rows.show(addresses)

        self.load("list", lambda b: b.addresses(self._cell, shuffled), show, doing="Listing")

    def _draw_row(self, _: int, listed: Listed, width: int) -> list[Text]:
        widths = [self._rows.margin] + [_KIND_WIDTH] * (self._cell.kind is None)
        return [finding_rows.row(listed.finding, self._tally.of(listed.id), widths, width)]

    def _draw_message(self, width: int, height: int) -> Iterator[Text]:
        if current := self._current:
            said = finding_rows.sentence(current.finding, self._tally.of(current.id))
            yield from wrapped(said, width, height)

    def _moved(self) -> None:
        current, rows = self._current, self._rows
        text = self._texts.get(current.finding.line) if current else None
        shown = finding_rows.sides(self._cell, text, current.finding) if current and text else ()
        self._written.show([*shown])
        self._message_pane.redraw()
        self.retitle()
        near = filter(None, map(rows.item, rows.keys[rows.cursor : rows.cursor + _TEXTS_AHEAD]))
        missing = [
            *dict.fromkeys(n.finding.line for n in near if n.finding.line not in self._texts)
        ]
        if current and missing and not self._asked:
            self._read(missing if text else missing[:1])

    def _read(self, lines: list[int]) -> None:
        def arrived(texts: dict[int, CheckedText]) -> None:
            self._texts, self._asked = dict([*(self._texts | texts).items()][-_TEXTS_KEPT:]), []
            self._moved()

        self._asked = lines
        self.load("texts", lambda b: b.texts(self._cell, lines), arrived, failed=lines.clear)

    def _set(self, index: int, id: str, verdict: Verdict | None) -> bool:
        try:
            self._tally.mark(self._rows.keys[index], id, verdict)
        except LabError as error:
            self.say(f"The verdict cannot be stored. {error}", error=True)
            return False
        return True

    def action_mark(self, verdict: Verdict) -> None:
        current, index = self._current, self._rows.cursor
        if current is None:
            return
        before = self._tally.of(current.id)
        if self._set(index, current.id, verdict):
            self._rows.go_to(index + 1)
            self._marked.append(_Marked(index, current.id, before, self._rows.cursor))
            if self._rows.cursor == index:
                self.say(f"That was the last finding. {self._tally.precision().plain}")

    def action_undo(self) -> None:
        current, cursor = self._current, self._rows.cursor
        if self._marked and self._marked[-1].cursor == cursor:
            index, id, before, _ = self._marked.pop()
            self._set(index, id, before)
            self._rows.go_to(index)
        elif current and self._tally.of(current.id):
            self._set(cursor, current.id, None)
        else:
            self.say("This finding has no verdict.")

    def action_step(self, step: int) -> None:
        self._rows.action_move(step)

    def action_unreviewed(self) -> None:
        rows = self._rows
        order = chain(range(rows.cursor + 1, rows.count), range(min(rows.cursor + 1, rows.count)))
        if (index := next((at for at in order if not self._tally.at(rows.keys[at])), None)) is None:
            self.say(f"Every finding has a verdict. {self._tally.precision().plain}")
        else:
            rows.go_to(index)

    def action_shuffle(self) -> None:
        self._list(not self._shuffled)

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")

    def action_scroll_text(self, lines: int, pages: int) -> None:
        self._written.scroll_sides(lines, pages)

    def _with_tokens(self, for_evidence: bool) -> None:
        if not (current := self._current) or self._is_removed:
            return
        subject, finding = self._cell.subject, current.finding
        text = self.contents.text(subject)

        def read(browsing: Browsing) -> Sentence:
            return browsing.sentences(text, [finding.line])[0]

        async def show(sentence: Sentence) -> None:
            spot, lookup = word_under(sentence, *finding_rows.spans(finding))
            if not for_evidence:
                await self.open(
                    Place(text, [finding.line], 0, lambda _: sentence, start=lambda _: spot)
                )
            elif lookup:
                await self.open(EvidenceScreen(subject, lookup))
            else:
                self.say("This finding has no highlighted word. Enter lets you choose one.")

        self.load("tokens", read, show)

    def action_evidence(self) -> None:
        self._with_tokens(for_evidence=True)

    def action_open(self) -> None:
        self._with_tokens(for_evidence=False)
