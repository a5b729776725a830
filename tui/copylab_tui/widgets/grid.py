"""A query's rows. Only visible rows are converted from Arrow. Wide results scroll by column."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text

from copylab.reports import rows
from copylab_tui.keys import Keys, key
from copylab_tui.looks import fitted, header_line, narrowed, plain
from copylab_tui.terminal.bidi import as_passage
from copylab_tui.widgets.rows import Rows

if TYPE_CHECKING:
    import pyarrow as pa

_SAMPLE, _LONGEST, _READABLE = 100, 300, 24


def _value(one: "pa.ChunkedArray") -> Any:
    try:
        return rows.values(one.combine_chunks())[0]
    except (OverflowError, ValueError):  # as for the date 'infinity'
        return "(cast this to VARCHAR)"


def _cell(value: Any) -> Text:
    return as_passage(plain(rows.shown(value)[:_LONGEST], "dim" if value is None else ""))


class Grid(Rows):
    BINDINGS: ClassVar[Keys] = [
        key("right,l", "shift(1)", "One column right"),
        key("left,h", "shift(-1)", "One column left"),
    ]

    def __init__(self, moved: Callable[[], None]) -> None:
        super().__init__(moved)
        self.table: pa.Table | None = None
        self._names: list[str] = []
        self._natural: list[int] = []
        self._figures: list[int] = []
        self._first = 0

    @property
    def count(self) -> int:
        return 0 if self.table is None else len(self.table)

    def show(self, table: "pa.Table") -> None:
        self.table, self._first = table, 0
        self._names = rows.distinct(table.schema.names)
        self._figures = rows.numeric_columns(table.schema)
        sample = {*range(min(_SAMPLE, self.count)), *range(max(self.count - 3, 0), self.count)}
        cells = [map(plain, self._names), *(map(_cell, self.values(index)) for index in sample)]
        self._natural = [
            max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)
        ]
        self.go_to(0)

    def clear(self) -> None:
        self.table = None
        self.go_to(0)

    def values(self, index: int) -> Sequence[Any]:
        assert self.table is not None
        return [_value(column.slice(index, 1)) for column in self.table.columns]

    def column(self, name: str) -> list[Any]:
        """All values of a column of names or numbers."""
        assert self.table is not None
        values: list[Any] = self.table.column(self._names.index(name)).to_pylist()
        return values

    @property
    def record(self) -> dict[str, Any]:
        return dict(zip(self._names, self.values(self.cursor), strict=True)) if self.count else {}

    def _line(self, cells: Sequence[Text], width: int) -> Text:
        columns = range(self._first, len(cells))
        flexible = [at not in self._figures for at in columns]
        widths = narrowed(
            self._natural[self._first :], flexible, width - 2 * len(columns), _READABLE
        )
        parts = (
            # Never cut a number, even if it is wider than those in the sample.
            fitted(cells[at], w if gives else max(w, cells[at].cell_len), right=not gives)
            for at, w, gives in zip(columns, widths, flexible, strict=True)
        )
        line = Text(" …" if self._first else "  ") + Text("  ").join(parts)
        line.rstrip()
        return fitted(line, width)

    def header(self, width: int) -> list[Text]:
        if self.table is None:
            return []
        return [header_line(self._line(list(map(plain, self._names)), width))]

    def row(self, index: int, width: int) -> list[Text]:
        return [self._line(list(map(_cell, self.values(index))), width)]

    def action_shift(self, step: int) -> None:
        self._first = max(min(self._first + step, len(self._names) - 1), 0)
        self.redraw()
