"""How much of a test set a selection or a corpus covers, as more of it is taken."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from rich.text import Text

from copylab import Result
from copylab.languages.language import fits
from copylab.model.records import COVERAGE_ORDER
from copylab.model.sentences import Growth
from copylab.reports import curves
from copylab.reports.document import Column, Table
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain
from copylab_tui.screens.base import LabScreen
from copylab_tui.widgets.document import tabulated
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.plot import Plot

_MOST_CURVES = 5


class CoverageScreen(LabScreen):
    DEFAULT_CSS = "CoverageScreen #ends { padding: 0 1; }"
    BINDINGS: ClassVar[Keys] = [
        key("right,l", "order(1)", "Longer n-grams", "Longer"),
        key("left,h", "order(-1)", "Shorter n-grams", "Shorter"),
        key("s,tab", "side", "Switch between the source and the target", "Side"),
        key("c", "compare", "Add another selection or corpus, or take one away", "Compare"),
        key("t", "test", "Choose the test set", "Test set"),
    ]
    ABOUT = (
        "A curve shows the share of the test set's distinct n-grams that occur in the first lines "
        "of the data. SCOV is for the source side, and TCOV for the target side. The table has the "
        "shares for all lines."
    )

    def __init__(self, corpora: Sequence[Result], test: Result | None = None) -> None:
        super().__init__()
        self._corpora, self._test = list(corpora)[:_MOST_CURVES], test
        self._order, self._side = 2, "SCOV"
        self._grown: dict[tuple[int, int], Growth] = {}  # by the ids of the corpus and the test set
        self._plot, self._ends = Plot(), Pane(self._draw_ends, id="ends")
        self.body = [self._plot, self._ends]

    def on_mount(self) -> None:
        tests = (test for corpus in self._corpora for test in self.contents.tests(corpus))
        self._test = self._test or next(tests, None)
        self._grow()

    def heading(self) -> tuple[Text, str]:
        names = ", ".join(corpus.name for corpus in self._corpora)
        of_test = f" of {self._test.name}" if self._test else ""
        return plain(f"Coverage{of_test} by {names}"), ""

    def hint(self) -> Text:
        if self._test is None:
            return Text("Press t to choose the test set.", "bold")
        selected = [c.name for c in self._corpora if self.contents.input(c, "for") == self._test]
        note = f"Transductive: {', '.join(selected)} was selected for this text."
        return plain(note, "dim") if selected else Text()

    def _curves(self) -> list[tuple[Result, Growth]]:
        test = self._test.id if self._test else 0
        return [(c, growth) for c in self._corpora if (growth := self._grown.get((c.id, test)))]

    def _grow(self) -> None:
        self._draw()
        test = self._test
        if test and (lacking := [c for c in self._corpora if (c.id, test.id) not in self._grown]):

            def grown(growth: Growth) -> None:
                self._grown[lacking[0].id, test.id] = growth
                self._grow()

            def failed() -> None:
                if len(self._corpora) > 1:
                    self._corpora.remove(lacking[0])
                    self._grow()

            self.load(
                "growth",
                lambda b: b.growth(lacking[0], test),
                grown,
                doing="Matching n-grams",
                failed=failed,
            )

    def _draw(self) -> None:
        grown = self._curves()
        sides = sorted({side for _, growth in grown for side in growth.shares})
        self._side = self._side if self._side in sides or not sides else sides[0]
        lines = [
            (corpus.name, growth.words, growth.shares[self._side][self._order - 1])
            for corpus, growth in grown
            if self._side in growth.shares
        ]
        self._plot.show(curves.coverage(self._side, self._order, lines))
        self._ends.styles.height = 1 + len(grown)
        self._ends.redraw()
        self.retitle()

    def _draw_ends(self, width: int, _: int) -> Iterator[Text]:
        orders = [Column(f"n = {n}", "share") for n in range(1, COVERAGE_ORDER + 1)]
        rows = [
            [corpus.name, corpus.lines, growth.words[-1], *(curve[-1] for curve in shares)]
            for corpus, growth in self._curves()
            if (shares := growth.shares.get(self._side))
        ]
        headings = [Column(self._side), Column("lines", "count"), Column("words", "count"), *orders]
        if rows:
            yield from tabulated(Table("", "", headings, rows), width)

    def action_order(self, step: int) -> None:
        self._order = (self._order + step - 1) % COVERAGE_ORDER + 1
        self._draw()

    def action_side(self) -> None:
        self._side = "TCOV" if self._side == "SCOV" else "SCOV"
        self._draw()

    def _same_language(self) -> list[Result]:
        corpora = self.contents.of_kind("selection") + self.contents.of_kind("corpus")
        language = self._corpora[0].source_language
        return [c for c in corpora if any(fits(language, tag) for tag in c.langs.split("-"))]

    async def action_test(self) -> None:
        def chosen(test: Result) -> None:
            self._test = test
            self._grow()

        tests = sorted(self._same_language(), key=lambda corpus: corpus.lines)
        await self.choose(
            "Test set", [(f"{t.name}, {t.lines:,} lines", t) for t in tests], chosen, self._test
        )

    async def action_compare(self) -> None:
        def chosen(corpora: list[Result]) -> None:
            self._corpora = corpora
            self._grow()

        shown = self._corpora
        options = [
            (c.name, [*shown, c])
            for c in self._same_language()
            if c not in shown and c != self._test
        ]
        options = options * (len(shown) < _MOST_CURVES)
        options += [
            (f"without {c.name}", [o for o in shown if o is not c]) for c in shown if shown[1:]
        ]
        if options:
            await self.choose("Compare with", options, chosen)
