"""A screen around one table, with the keys that sort and search it."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text

from copylab import Result
from copylab.reports.document import Column
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain
from copylab_tui.screens.base import LabScreen
from copylab_tui.widgets.table import Table

_Thing = TypeVar("_Thing")


class TableScreen(LabScreen, Generic[_Thing]):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Open the row", "Open"),
        key("slash", "search", "Show only the rows that contain the words you type", "Filter"),
        key("s", "sort", "Sort by a column", "Sort"),
        key("r", "reverse", "Reverse the order"),
        key("x", "clear", "Clear the filter and the marks"),
    ]
    TABLE: ClassVar[type[Table[Any]]] = Table

    def __init__(self, columns: Sequence[Column], title: str = "", note: str = "") -> None:
        """Without a `title`, the title line lists the sections. `note` is for the status line."""
        super().__init__()
        self._heading, self.note = title, note
        self.table: Table[_Thing] = self.TABLE(columns, self.moved)
        self.body = [self.table]

    def heading(self) -> tuple[Text, str]:
        return plain(self._heading) or self.sections(), self.table.place

    def hint(self) -> Text:
        if search := self.table.search:
            return plain(f"Filter: {search}  (x clears it)", "bold")
        return plain(self.note, "dim")

    def is_outdated(self) -> bool:
        return not (self.session.has_read or self.session.trouble)

    def moved(self) -> None:
        self.retitle()

    async def compare(self, translations: Sequence[Result]) -> None:
        if len(translations) < 2:
            self.say("Mark a translation with Space, then press c on another.")
        elif len({translation.parent_id for translation in translations}) > 1:
            self.say("Only translations of the same corpus can be compared. x clears the marks.")
        else:
            await self.open(self.contents.text(*translations))

    def action_mark(self) -> None:
        self.table.toggle_mark()

    async def action_search(self) -> None:
        def search(words: str) -> None:
            self.table.search = words.strip()
            self.table.relist()

        await self.ask("Show only the rows that contain these words", search, self.table.search)

    async def action_sort(self) -> None:
        table = self.table

        def sort(column: int) -> None:
            texts = isinstance(table.first_value(column), str)
            table.order, table.descending = column, not texts
            table.relist()

        options = [(column.heading, at) for at, column in enumerate(table.columns)]
        await self.choose("Sort by", options, sort, table.order)

    def action_reverse(self) -> None:
        self.table.descending = not self.table.descending
        self.table.relist()

    def action_clear(self) -> None:
        self.table.search = ""
        self.table.unmark()
        self.table.relist(keep_cursor=True)
