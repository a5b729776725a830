"""An experiment's comparison table. Each row opens the result that it describes."""

from typing import ClassVar

from copylab import Result
from copylab.reports import experiments
from copylab_schemas.summaries.experiments import ExperimentSummary
from copylab_tui.keys import Keys, key
from copylab_tui.screens.tables import TableScreen
from copylab_tui.widgets.table import Entry


class ExperimentScreen(TableScreen[int]):
    """Each row stands for a run. There is a table for each kind of row."""

    BINDINGS: ClassVar[Keys] = [
        key("c", "compare", "Show this translation and the marked ones side by side", "Compare"),
        key("space", "mark", "Mark the row, to compare it with c", "Mark"),
        key("t", "next", "Go to the experiment's next table", "Next table"),
    ]
    ABOUT = "`copylab report RUN` writes these tables, the means over seeds and each step's report."

    def __init__(self, experiment: Result, place: int = 0) -> None:
        self._experiment, self._place = experiment, place
        rows = experiment.summary_as(ExperimentSummary)["rows"]
        self._kinds = [*experiments.by_kind(rows).values()]
        self._rows = experiments.table(self._kinds[place])
        title = f"Experiment {experiment.name}: {self._rows.title.lower()}"
        super().__init__(self._rows.columns, title, self._rows.note)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("compare", "mark"):
            return bool(self._kinds[self._place][0]["kind"] == "translation")
        return action != "next" or self._place + 1 < len(self._kinds)

    def renew(self) -> None:
        rows = zip(self._kinds[self._place], self._rows.rows, strict=True)
        self.table.show([Entry(at, row["run"], cells) for at, (row, cells) in enumerate(rows)])

    async def action_next(self) -> None:
        await self.open(ExperimentScreen(self._experiment, self._place + 1))

    async def action_open(self) -> None:
        if run := self.contents.run(self.table.current or 0):
            await self.open(run)

    async def action_compare(self) -> None:
        runs = dict.fromkeys([self.table.current or 0, *self.table.marked])
        made = (self.contents.made_by(run) for run in runs)
        await self.compare([one for one in made if one and one.kind == "translation"])
