"""A ranking's table, from which each system opens into its sentences."""

from typing import ClassVar

from rich.text import Text

from copylab import Result
from copylab.reports import rankings
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain
from copylab_tui.screens.findings import FindingsScreen
from copylab_tui.screens.sentences import SentencesScreen
from copylab_tui.screens.tables import TableScreen
from copylab_tui.widgets.table import Entry


class RankingScreen(TableScreen[Result]):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Its sentences", "Sentences"),
        key("c", "compare", "Beside the marked ones, or else the baseline or the best", "Compare"),
        key("space", "mark", "Mark it, for c", "Mark"),
        key("i", "findings", "Its scores and its audit", "Audit"),
    ]
    ABOUT = "`copylab report RUN` has every paired test, and where the translations differ."

    def __init__(self, ranking: Result) -> None:
        self._ranking, self._rows = ranking, rankings.table(ranking.summary)
        super().__init__(self._rows.columns)

    def heading(self) -> tuple[Text, str]:
        return plain(self._rows.title), self.table.place

    def _translations(self) -> list[Result | None]:
        """Best first."""
        roles = (
            f"translation {system['place'] + 1}" for system in self._ranking.summary["systems"]
        )
        return [self.contents.input(self._ranking, role) for role in roles]

    def renew(self) -> None:
        rows = zip(self._translations(), self._rows.rows, strict=True)
        self.table.show([Entry(found.id, found, values) for found, values in rows if found])

    def action_mark(self) -> None:
        self.table.toggle_mark()

    async def action_open(self) -> None:
        if translation := self.table.current:
            await self.open(SentencesScreen(self.contents.text(translation)))

    async def action_findings(self) -> None:
        if translation := self.table.current:
            await self.open(FindingsScreen(translation))

    async def action_compare(self) -> None:
        if not (current := self.table.current):
            return
        others = [one for one in self._translations() if one and one.id != current.id]
        marked = [one for one in self.table.marked if one.id != current.id]
        baseline = [one for one in others if one.name == self._ranking.summary["baseline"]]
        await self.open(
            SentencesScreen(self.contents.text(current, *marked or baseline or others[:1]))
        )
