"""A probe's figure above its table. A row opens into its sentences."""

from typing import ClassVar

from rich.text import Text

from copylab import Result
from copylab.reports.probes import ProbeReport, Row
from copylab.reports.text_figures import figure_lines
from copylab.runs import catalogue
from copylab_schemas.summaries.probes import ProbeSummary
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.probed import ProbedScreen
from copylab_tui.screens.tables import TableScreen
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.plot import Plot
from copylab_tui.widgets.table import Entry


class ProbeScreen(TableScreen[Row]):
    """The probe's report says what to show, one page at a time."""

    DEFAULT_CSS = """
    ProbeScreen #group { height: 2; padding: 0 1; }
    ProbeScreen Plot { max-height: 55%; margin-bottom: 1; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "List the sentences of this row", "Sentences"),
        key("right,l,tab", "group(1)", "Show the next group of words", "Next group"),
        key("left,h,shift+tab", "group(-1)", "Show the previous group of words"),
        key("i", "report", "Show the probe's tables", "Tables"),
    ]

    def __init__(self, probe: Result) -> None:
        summary = probe.summary_as(ProbeSummary)
        found = catalogue.of_step(f"probe {summary['probe']}", probe.name, summary)
        assert isinstance(found, ProbeReport)
        super().__init__(found.columns, note=found.caveat)
        self.ABOUT = f"{found.about} @ marks the bar of the row under the cursor."
        self._probe, self._report, self._at = probe, found, 0
        self._line, self._plot = Pane(self._draw_label, id="group"), Plot()
        self.body = [self._line, self._plot, self.table]

    def _draw_label(self, width: int, _: int) -> list[Text]:
        label, remark, _rows = self._report.pages[self._at]
        return wrapped(Text.assemble(plain(label, "bold"), ": ", plain(remark)), width, 2)

    def heading(self) -> tuple[Text, str]:
        pages = len(self._report.pages)
        group = f"group {self._at + 1} of {pages}, row " if pages > 1 else ""
        return plain(self._report.title), group + self.table.place

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "group" or len(self._report.pages) > 1

    def renew(self) -> None:
        self.action_group(0)

    def moved(self) -> None:
        super().moved()
        if row := self.table.current:
            self._plot.show(row.figure, row.point)

    def action_group(self, step: int) -> None:
        self._at = (self._at + step) % len(self._report.pages)
        self._line.redraw()
        rows = self._report.pages[self._at].rows
        figures = {id(row.figure): row.figure for row in rows}.values()
        # As high as the highest figure, so that the table stays in place.
        self._plot.styles.height = max(len([*figure_lines(f, 78, 10)]) for f in figures)
        self.table.show([Entry(at, row, row.cells) for at, row in enumerate(rows)])

    async def action_open(self) -> None:
        if row := self.table.current:
            await self.open(ProbedScreen(self._probe, row.where))

    async def action_report(self) -> None:
        await self.show_report(self._report)
