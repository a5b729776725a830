"""The sentences of a corpus, a selection, or one or more translations."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text

from copylab import Result
from copylab.errors import counted
from copylab.lab.browsing import Browsing, tags_of
from copylab.model.pairs import DOCUMENT
from copylab.model.sentences import Bitext, Choice, Fault, LineSlice, Sentence
from copylab_tui.destinations import CoverageCurves, Place, Reports
from copylab_tui.keys import Keys, key
from copylab_tui.looks import MARK_HELP, OUTCOME_MENU, plain
from copylab_tui.screens.base import LabScreen
from copylab_tui.widgets.paged import PagedRows
from copylab_tui.widgets.sentence_rows import Layout, letter

_MEANINGS = {
    "chrf": "worst first",
    "loss": "how far A's chrF is below the best other translation's",
    "missed": "missed copies",
    "wrong": "wrong copies",
    "status": "of the model's answer",
    "copies": "copied source tokens",
    "length": "source tokens",
}
_UNFINISHED = "status != 'complete'"
_UNUSED = 1  # in the last column, tmux puts a combining mark on the letter before its own
_LARGEST_FIRST = ("loss", "missed", "wrong", "copies", "length", "log_score")


def _meaning(text: Bitext, name: str) -> str:
    if not (column := text.scores.get(name)):
        return _MEANINGS.get(name.rstrip("0123456789"), "")
    if column.is_loss:
        return f"how much worse A's {column.title} is than the best other's"
    return "worst first"


def _first_choice(text: Bitext, choice: Choice) -> Choice:
    """Sort a comparison so that the first translation's worst sentences come first."""
    if (column := text.scores.get(choice.order)) and (column.is_loss or not text.translations[1:]):
        return choice
    if "loss" in text.columns:
        return replace(choice, order="loss", descending=True)
    if choice.order in text.columns:
        return choice
    return replace(choice, order="line", descending=False)


class SentencesScreen(LabScreen):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Open the sentence", "Open"),
        key("m", "fault('missed')", "Show only sentences with a missed copy", "Missed"),
        key("w", "fault('wrong')", "Show only sentences with a wrong copy", "Wrong"),
        key(
            "u",
            "unfinished",
            "Show only answers that were cut off, refused or failed",
            "Unfinished",
        ),
        key("slash", "pattern", "Filter by a regular expression", "Find"),
        key("s", "sort", "Sort by a column", "Sort"),
        key("c", "compare", "Add a translation to the comparison, or remove one", "Compare"),
        key("b", "slice", "Filter by domain, document or other metadata", "Slice"),
        key("D", "document", "Show only this sentence's document, or all again", "Document"),
        key("o", "outcome", "Filter by what became of a missed copy", "Outcome"),
        key("t", "tag", "Filter by part of speech (of the error, after m, w or o)", "Tag"),
        key("f", "condition", "Filter by an SQL condition", "SQL filter"),
        key("x", "clear", "Clear the filters", "Clear"),
        key("r", "reverse", "Reverse the order", "Reverse"),
        key("colon", "line", "Go to a line", "Line"),
        key("e", "export", "Export the listed sentences, in their order", "Export"),
        key("i", "reports", "Show scores, audit, copy statistics and other reports", "Reports"),
        key("v", "coverage", "Plot the coverage curve", "Coverage"),
        key("d", "diff", "Switch between the word diff and the copy marks", "Diff"),
        key("a", "rotate", "Make the next translation the first one (A)", "Swap"),
        key("z", "brief", "Switch between whole sentences and their first line", "Brief"),
    ]
    SIGNS = MARK_HELP
    ABOUT = (
        "The figure under a line number is the sentence's chrF. In a comparison it is the loss: "
        "how far translation A is below the best other one. In a selection it is the log score. "
        "If the list is sorted by a metric, it is that metric's score.\n"
        "In a comparison, the metrics and the filters on copies apply to translation A."
    )

    def __init__(self, text: Bitext, choice: Choice | None = None) -> None:
        super().__init__()
        self._look = Layout(text)
        self._choice = Choice()
        self._refused: Choice | None = None  # a filter that failed, kept for editing
        first = _first_choice(text, choice or Choice())
        self._wanted: tuple[Bitext, Choice] | None = text, first
        self._rows: PagedRows[int, Sentence] = PagedRows(
            self.load, self._fetch, self._draw, self.retitle
        )
        self._rows.heading = lambda width: self._look.header(width - _UNUSED)
        self._rows.margin = self._look.gutter
        self.body = [self._rows]

    @property
    def _text(self) -> Bitext:
        return self._look.text

    @property
    def _asked(self) -> tuple[Bitext, Choice]:
        """The text and filters that were last requested. They may still be loading."""
        return self._wanted or (self._text, self._choice)

    def heading(self) -> tuple[Text, str]:
        text, choice = self._text, self._choice
        title = f"{text.corpus.kind.title()} {text.name}"
        if text.translations:
            title = " vs ".join(one.result.name for one in text.translations)
            title += f" on {text.corpus.name}"
        state = [*choice.filters] if self.contents.renewed(text) else ["removed"]
        if choice.order != "line" or choice.descending:
            state.append(f"by {choice.order} {'↓' if choice.descending else '↑'}")
        state_text = f"[{', '.join(state)}] " if state else ""
        return plain(state_text + title), self._rows.place

    def hint(self) -> Text:
        return self._look.key()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        versions = len(self._asked[0].translations)
        if action in ("fault", "outcome", "compare"):
            return versions > 0
        if action == "unfinished":
            return versions > 0 and self._asked[0].translations[0].has_unfinished_answers
        if action in ("diff", "rotate"):
            return versions > 1
        return action != "coverage" or not versions

    def renew(self) -> None:
        text, choice = self._asked
        renewed = self.contents.renewed(text) or text
        if choice.order not in renewed.columns:
            choice = _first_choice(renewed, choice)
        if renewed != text or (self._wanted and not self.is_outdated()):
            self._list(renewed, choice, keep_line=True)

    def is_outdated(self) -> bool:
        return "lines" in self.errands or "slices" in self.errands

    def must_wait(self, pressed: str) -> bool:
        """A digit after `b` is for the menu that is about to open, and not for another section."""
        return (pressed.isdecimal() and "slices" in self.errands) or super().must_wait(pressed)

    def cancel(self) -> bool:
        self._wanted = None
        cancelled = super().cancel()
        self._fall_back()
        return cancelled

    def _fall_back(self) -> None:
        """List all lines if the first query failed or was cancelled."""
        if self._choice == Choice() and not self._rows.count:
            self._rows.show(range(1, self._text.corpus.lines + 1))

    def _list(self, text: Bitext, choice: Choice, *, keep_line: bool = False) -> None:
        def show(lines: Sequence[int]) -> None:
            cursor = 0
            if keep_line and self._rows.count:
                with suppress(ValueError):
                    cursor = lines.index(self._rows.keys[self._rows.cursor])
            self._look = replace(self._look, text=text, order=choice.order)
            self._choice, self._wanted, self._refused = choice, None, None
            self._rows.when_empty = "\nNo sentence matches. x clears the filters."
            self._rows.show(lines, cursor)
            self.refresh_bindings()

        def failed() -> None:
            self._wanted, self._refused = None, choice
            self._fall_back()

        if not self.contents.renewed(text):
            self.say(f"{text.name!r} has been removed.", error=True)
            return
        self._wanted = text, choice
        if (lines := choice.without_a_scan(text)) is not None:
            self.errands.call_off("lines")
            show(lines)
        else:
            doing = "Searching" if choice.filters else "Sorting"
            self.load("lines", lambda b: b.lines(text, choice), show, doing=doing, failed=failed)

    def _change(self, **changes: Any) -> None:
        text, choice = self._asked
        self._list(text, replace(choice, **changes), keep_line="descending" not in changes)

    def _fetch(self, browsing: Browsing, lines: list[int]) -> list[Sentence]:
        return browsing.sentences(self._text, lines, self._choice.smart_pattern, self._choice.order)

    def _draw(self, _: int, sentence: Sentence, width: int) -> list[Text]:
        return self._look.row(sentence, width - _UNUSED)

    async def action_open(self) -> None:
        rows, text, lines = self._rows, self._text, self._rows.keys

        # The list may change while the sentence is open, for example when an audit finishes.
        def loaded(line: int) -> Sentence | None:
            return rows.item(line) if self._text is text else None

        def moved(index: int) -> None:
            if rows.keys is lines:
                rows.go_to(index)
            elif lines[index] in rows.keys:
                rows.go_to(rows.keys.index(lines[index]))

        if lines:
            await self.open(Place(text, lines, rows.cursor, loaded, moved, self._choice))

    def action_fault(self, fault: Fault) -> None:
        choice = self._asked[1]
        self._change(fault=None if choice.fault == fault else fault, outcome=None)

    def action_unfinished(self) -> None:
        if self._asked[1].condition == _UNFINISHED:
            self._change(condition="", label="")
        else:
            self._change(condition=_UNFINISHED, label="unfinished")

    async def action_outcome(self) -> None:
        await self.choose(
            "What became of a missed copy",
            OUTCOME_MENU,
            lambda outcome: self._change(outcome=outcome, fault=None),
            self._asked[1].outcome,
        )

    async def action_tag(self) -> None:
        text, choice = self._asked
        if text.tags is None:
            self.say(f"There are no tags yet. Run `copylab corpus tag {text.corpus.name}`.")
            return
        options = [("any", None), *((tag, tag) for tag in tags_of(text.tags))]
        await self.choose(
            "Part of speech of a source token", options, lambda t: self._change(tag=t), choice.tag
        )

    def _filter(self, choice: Choice) -> None:
        self._change(slices=choice.slices)

    def action_slice(self) -> None:
        corpus = self._asked[0].corpus

        def toggle(one: LineSlice) -> None:
            choice = self._asked[1]
            self._filter(choice.with_slice(one.field, None if one in choice.slices else one))

        async def offer(counts: dict[LineSlice, int]) -> None:
            chosen = self._asked[1].slices
            options = [
                (f"{'Clear ' * (one in chosen)}{one.label} ({counted(lines, 'line')})", one)
                for one, lines in counts.items()
            ]
            if options:
                await self.choose("Filter by", options, toggle, chosen[-1] if chosen else None)
            else:
                self.say("This text has no metadata. Add some with `copylab corpus annotate`.")

        self.load("slices", lambda b: b.slices(corpus), offer, doing="Reading the metadata")

    def action_document(self) -> None:
        text, choice = self._asked

        def show(fields: dict[str, str]) -> None:
            if DOCUMENT in fields:
                document = LineSlice(DOCUMENT, fields[DOCUMENT])
                self._filter(self._asked[1].with_slice(DOCUMENT, document))
            else:
                self.say("This sentence has no document. See `copylab corpus annotate`.")

        if choice.slice_of(DOCUMENT):
            self._filter(choice.with_slice(DOCUMENT, None))
        elif self._rows.count:
            line = self._rows.keys[self._rows.cursor]
            self.load(
                "slices",
                lambda b: b.fields_of_line(text.corpus, line),
                show,
                doing="Reading the metadata",
            )

    async def action_pattern(self) -> None:
        hint = "Example: (Mr|Mrs) \\pL+. A pattern without capitals ignores case."
        typed = (self._refused or self._asked[1]).pattern
        await self.ask("Regular expression", lambda p: self._change(pattern=p), typed, hint)

    async def action_condition(self) -> None:
        hint = f"Example: length > 30. Columns: {', '.join(self._asked[0].columns)}."
        typed = (self._refused or self._asked[1]).condition
        await self.ask(
            "SQL condition", lambda c: self._change(condition=c.strip(), label=""), typed, hint
        )

    def action_clear(self) -> None:
        text, choice = self._asked
        self._list(text, Choice(order=choice.order, descending=choice.descending), keep_line=True)

    async def action_sort(self) -> None:
        text, choice = self._asked
        width = max(10, *map(len, text.columns))
        options = [(f"{name:<{width}} {_meaning(text, name)}", name) for name in text.columns]

        def sort(column: str) -> None:
            score = text.scores.get(column)
            descending = score.largest_is_worst if score else column in _LARGEST_FIRST
            self._change(order=column, descending=descending)

        await self.choose("Sort by", options, sort, choice.order)

    def action_reverse(self) -> None:
        self._change(descending=not self._asked[1].descending)

    async def action_line(self) -> None:
        def go(answer: str) -> None:
            digits, total = re.sub(r"[\s,_]", "", answer), self._text.corpus.lines
            if not (digits.isdecimal() and len(digits) < 19 and 1 <= int(digits) <= total):
                self.say(f"Give a line from 1 to {total:,}.", error=True)
                return
            try:
                self._rows.go_to(self._rows.keys.index(int(digits)))
            except ValueError:
                self.say(f"Line {int(digits):,} is filtered out. x clears the filters.", error=True)

        await self.ask("Go to line", go)

    def _compare(self, translations: Sequence[Result]) -> None:
        if gone := [one.name for one in translations if one.id not in self.contents.by_id]:
            self.say(f"{gone[0]!r} has been removed.", error=True)
        else:
            text = self.contents.text(*translations)
            self._list(text, _first_choice(text, self._asked[1]))

    async def action_compare(self) -> None:
        text = self._asked[0]
        shown = [one.result for one in text.translations]
        ids = [one.id for one in shown]
        others = [
            t
            for t in self.contents.of_kind("translation")
            if t.parent_id == text.corpus.id and t.id not in ids
        ]
        options = [(other.name, [*shown, other]) for other in others]
        if len(shown) > 1:
            options += [
                (f"without {letter(at)}, {one.name}", shown[:at] + shown[at + 1 :])
                for at, one in enumerate(shown)
            ]
        if options:
            await self.choose("Compare with", options, self._compare)
        else:
            self.say(f"There is no other translation of {text.corpus.name!r}.")

    def action_rotate(self) -> None:
        first, *others = (one.result for one in self._asked[0].translations)
        self._compare([*others, first])

    def action_diff(self) -> None:
        self._look = replace(self._look, diff=not self._look.diff)
        self._rows.restyle()

    def action_brief(self) -> None:
        self._look = replace(self._look, brief=not self._look.brief)
        self._rows.restyle()

    async def action_export(self) -> None:
        text, lines = self._text, self._rows.keys
        size = counted(len(lines), "sentence")
        await self.export(size, text.name, lambda b: b.exported(text, lines), cancellable=True)

    async def action_reports(self) -> None:
        text = self._text
        await self.open(Reports(text.translations[0].result if text.translations else text.corpus))

    async def action_coverage(self) -> None:
        await self.open(CoverageCurves([self._text.corpus]))
