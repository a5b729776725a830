"""The lab's translations, corpora and probes, a table for each."""

from collections.abc import Sequence
from typing import Any, ClassVar

from copylab import Result
from copylab.model.records import Kind
from copylab.reports.document import Column, columns
from copylab_tui.keys import Keys, key
from copylab_tui.screens import opening
from copylab_tui.screens.tables import TableScreen
from copylab_tui.widgets.table import Entry


class ResultsScreen(TableScreen[Result]):
    BINDINGS: ClassVar[Keys] = [
        key("q", "app.quit", "Quit", "Quit"),
        key("escape", "clear", "Clear the filter and the marks"),
    ]
    KINDS: ClassVar[tuple[Kind, ...]]
    COLUMNS: ClassVar[list[Column]]
    WHEN_EMPTY: ClassVar[str]

    def __init__(self) -> None:
        super().__init__(self.COLUMNS)

    def values(self, result: Result) -> Sequence[Any]:
        raise NotImplementedError

    def measured(self, kind: Kind, result: Result) -> dict[str, Any]:
        found = self.contents.latest(kind, result)
        return found.summary if found else {}

    def renew(self) -> None:
        results = self.contents.of_kind(*self.KINDS)[::-1]
        self.table.when_empty = "None fits." if results else self.WHEN_EMPTY
        self.table.show([Entry(result.id, result, self.values(result)) for result in results])

    def chosen(self) -> list[Result]:
        """Those that are marked, and the one under the cursor."""
        results = filter(None, [*self.table.marked, self.table.current])
        return list({result.id: result for result in results}.values())

    def action_mark(self) -> None:
        self.table.toggle_mark()

    async def action_open(self) -> None:
        if result := self.table.current:
            await self.open(opening.of_result(self.contents, result))

    async def action_findings(self) -> None:
        from copylab_tui.screens.findings import FindingsScreen

        if result := self.table.current:
            await self.open(FindingsScreen(result))


class TranslationsScreen(ResultsScreen):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Its sentences", "Sentences"),
        key("space", "mark", "Mark it, for c", "Mark"),
        key("c", "compare", "The marked translations and this one, side by side", "Compare"),
        key("i", "findings", "Its scores and its audit", "Audit"),
    ]
    ABOUT = "Scores come from `copylab score`, and the copying figures from `copylab copies audit`."
    KINDS = ("translation",)
    COLUMNS: ClassVar[list[Column]] = columns(
        translation="text", corpus="text", lines="count", BLEU="score", chrF="score",
        recall="share", missed="count", wrong="count",
    )  # fmt: skip
    WHEN_EMPTY = (
        "\nNo translations yet. `copylab translate` and `copylab translation import` make them."
    )

    def values(self, result: Result) -> Sequence[Any]:
        found = self.measured("score", result) | self.measured("audit", result)
        figures = map(found.get, ("bleu", "chrf", "copy_recall", "missed", "wrong"))
        return result.name, self.contents.parent(result).name, result.lines, *figures

    async def action_compare(self) -> None:
        from copylab_tui.screens.sentences import SentencesScreen

        chosen = self.chosen()
        if len(chosen) < 2:
            self.say("Mark a translation with Space, then press c on another.")
        elif len({translation.parent_id for translation in chosen}) > 1:
            self.say("Only translations of one corpus can be compared. x clears the marks.")
        else:
            await self.open(SentencesScreen(self.contents.text(*chosen)))


class CorporaScreen(ResultsScreen):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Its sentences; a selection's are in rank order", "Sentences"),
        key("i", "findings", "Its copy statistics", "Copies"),
        key("v", "coverage", "Its coverage curve, with those of the marked ones", "Coverage"),
        key("space", "mark", "Mark it, for v", "Mark"),
    ]
    ABOUT = "Corpora and selections. Copied is the share of eligible source tokens, once labelled."
    KINDS = ("corpus", "selection")
    COLUMNS: ClassVar[list[Column]] = columns(
        name="text", langs="text", lines="count", words="count", copied="share", made_by="text"
    )
    WHEN_EMPTY = "\nNo corpora yet. `copylab corpus import` makes one."

    def values(self, result: Result) -> Sequence[Any]:
        run, rate = (
            self.contents.run(result.run),
            self.measured("labels", result).get("source", {}).get("rate"),
        )
        made_by = run.step.removeprefix("corpus ") if run else None
        if result.kind == "selection":
            made_by = f"{result.summary['method']} from {self.contents.parent(result).name}"
        return (
            result.name,
            result.langs,
            result.lines,
            result.summary["source_tokens"],
            rate,
            made_by,
        )

    async def action_coverage(self) -> None:
        from copylab_tui.screens.coverage import CoverageScreen

        if chosen := self.chosen():
            await self.open(CoverageScreen(chosen))


class ProbesScreen(ResultsScreen):
    ABOUT = "A context probe opens into its plot, and a casing probe into its table."
    KINDS = ("probe",)
    COLUMNS: ClassVar[list[Column]] = columns(
        probe="text", of="text", system="text", train="text", sentences="count", words="count"
    )
    WHEN_EMPTY = "\nNo probes yet. `copylab probe contexts` and `copylab probe casing` make them."

    def values(self, result: Result) -> Sequence[Any]:
        return result.name, *map(
            result.summary.get, ("probe", "system", "train", "sentences", "words")
        )
