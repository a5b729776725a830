"""An in-memory table whose rows can be sorted, filtered and marked."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from rich.text import Text

from copylab.reports.document import Column
from copylab.reports.terminal import printable
from copylab_tui.looks import fitted, header_line, narrowed, plain
from copylab_tui.widgets.rows import Rows

_Thing = TypeVar("_Thing")


class Labelled(NamedTuple):
    """A cell that shows `text` and is sorted by `order`."""

    order: Any
    text: str

    def __str__(self) -> str:
        return self.text


class Entry(NamedTuple, Generic[_Thing]):
    key: Hashable  # identifies the row, so that the cursor and the marks survive a refresh
    thing: _Thing
    values: Sequence[Any]
    settings: str = ""  # a search for name=value looks here too
    styles: Mapping[int, str] = {}  # by column


class Table(Rows, Generic[_Thing]):
    def __init__(self, columns: Sequence[Column], moved: Callable[[], None] = lambda: None) -> None:
        super().__init__(moved)
        self.columns, self.search = columns, ""
        self.order: int | None = None  # a column
        self.descending = False
        self._marked: list[Hashable] = []
        self._entries: Sequence[Entry[_Thing]] = []
        self._shown: list[Entry[_Thing]] = []
        self._cells: dict[Hashable, list[str]] = {}
        self._natural: list[int] = []
        self._widths: dict[int, list[int]] = {}

    @property
    def count(self) -> int:
        return len(self._shown)

    @property
    def current(self) -> _Thing | None:
        return self._shown[self.cursor].thing if self._shown else None

    @property
    def marked(self) -> list[_Thing]:
        """In the order of marking."""
        things = {entry.key: entry.thing for entry in self._entries}
        return [things[key] for key in self._marked if key in things]

    def set_columns(self, columns: Sequence[Column]) -> None:
        """Keep the sort order if its column remains. Call `show` next."""
        sorted_by = None if self.order is None else self.columns[self.order]
        self.order = columns.index(sorted_by) if sorted_by in columns else None
        self.columns = columns

    def show(self, entries: Sequence[Entry[_Thing]]) -> None:
        self._entries = entries
        self._cells = {
            entry.key: [
                printable(c.cell(v)) for c, v in zip(self.columns, entry.values, strict=True)
            ]
            for entry in entries
        }
        headed = [[column.heading + " " for column in self.columns], *self._cells.values()]
        self._natural = [max(map(cell_len, column)) for column in zip(*headed, strict=True)]
        self._widths = {}
        self.relist(keep_cursor=True)

    def relist(self, *, keep_cursor: bool = False) -> None:
        held = self._shown[self.cursor].key if keep_cursor and self._shown else None
        words = self.search.casefold().split()

        def matches(entry: Entry[_Thing]) -> bool:
            cells, settings = " ".join(self._cells[entry.key]).casefold(), entry.settings.casefold()
            return all(word in cells or ("=" in word and word in settings) for word in words)

        self._shown = list(filter(matches, self._entries))
        if (at := self.order) is not None:
            known = [entry for entry in self._shown if entry.values[at] is not None]
            known.sort(key=lambda entry: _sort_key(entry.values[at]), reverse=self.descending)
            self._shown = known + [entry for entry in self._shown if entry.values[at] is None]
        elif self.descending:
            self._shown.reverse()
        self.select(held)

    def first_value(self, column: int) -> Any:
        return next((e.values[column] for e in self._entries if e.values[column] is not None), None)

    def select(self, key: Hashable) -> None:
        self.go_to(next((at for at, entry in enumerate(self._shown) if entry.key == key), 0))

    def toggle_mark(self) -> None:
        if self._shown:
            key = self._shown[self.cursor].key
            if key in self._marked:
                self._marked.remove(key)
            else:
                self._marked.append(key)
            self.redraw()

    def unmark(self) -> None:
        self._marked = []
        self.redraw()

    def _line(self, start: str, cells: Sequence[Text], width: int) -> Text:
        if width not in self._widths:
            flexible = [column.form == "text" for column in self.columns]
            self._widths[width] = narrowed(self._natural, flexible, width - 2 - len(self.columns))
        parts = zip(cells, self._widths[width], self.columns, strict=False)
        line = Text(" ").join(fitted(cell, w, right=c.form != "text") for cell, w, c in parts)
        return fitted(Text.assemble(start, line), width)

    def header(self, width: int) -> list[Text]:
        if not self._entries:
            return []
        arrow = "↓" if self.descending else "↑"
        cells = [column.heading for column in self.columns]
        if (at := self.order) is not None:
            cells[at] = cells[at] + arrow if self.columns[at].form == "text" else arrow + cells[at]
        return [header_line(self._line("  ", list(map(plain, cells)), width))]

    def row(self, index: int, width: int) -> list[Text]:
        entry = self._shown[index]
        cells = [Text(c, entry.styles.get(at, "")) for at, c in enumerate(self._cells[entry.key])]
        return [self._line(" *" if entry.key in self._marked else "  ", cells, width)]


def _sort_key(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value
