"""Rows that are fetched as they come near the view."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.text import Text

from copylab.lab.browsing import Browsing
from copylab_tui.looks import CURSOR
from copylab_tui.widgets.rows import Rows

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")

Load = Callable[..., None]  # a screen's `load`

_PAGES_AHEAD, _KEPT = 3, 600


class PagedRows(Rows, Generic[_Key, _Item]):
    def __init__(
        self,
        load: Load,
        fetch: Callable[[Browsing, list[_Key]], Sequence[_Item]],
        drawn: Callable[[_Key, _Item, int], list[Text]],
        moved: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(moved)
        self.keys: Sequence[_Key] = ()
        self.margin = 1  # the cells that show the cursor
        self.heading: Callable[[int], list[Text]] = lambda _: []
        self.arrived: Callable[[], None] = lambda: None  # called when rows in view have come
        self._start, self._fetch, self._drawn = load, fetch, drawn
        self._items: dict[_Key, _Item] = {}
        self._lines: dict[tuple[_Key, int], list[Text]] = {}
        self._asked: list[_Key] = []
        self._height, self._heading_up = 3, False

    @property
    def count(self) -> int:
        return len(self.keys)

    @property
    def is_awaited(self) -> bool:
        """Whether the cursor's row is being fetched."""
        return bool(self.count) and self.keys[self.cursor] in self._asked

    def item(self, wanted: _Key) -> _Item | None:
        return self._items.get(wanted)

    def show(self, keys: Sequence[_Key], cursor: int = 0) -> None:
        self.keys, self._items, self._lines, self._asked = keys, {}, {}, []
        self.go_to(cursor)

    def restyle(self) -> None:
        self._lines = {}
        self.go_to(self.cursor)

    def header(self, width: int) -> list[Text]:
        return self.heading(width)

    def row(self, index: int, width: int) -> list[Text]:
        wanted = self.keys[index]
        if wanted not in self._items:
            return [Text(" …".ljust(self.margin), "dim")] + [Text()] * (self._height - 1)
        if (wanted, width) not in self._lines:
            self._lines[wanted, width] = self._drawn(wanted, self._items[wanted], width)
        return self._lines[wanted, width]

    def height_of(self, index: int, width: int) -> int:
        return len(self.row(index, width))

    def with_cursor(self, lines: list[Text]) -> list[Text]:
        marked = [Text.assemble(">", lines[0][1:]), *(line.copy() for line in lines[1:])]
        for at, line in enumerate(marked):
            line.stylize(CURSOR if self.has_focus else "bold", 0, 1 if at else self.margin)
        return marked

    def go_to(self, index: int) -> None:
        if index != self.cursor:
            self._heading_up = index < self.cursor or index >= self.count - 1
        super().go_to(index)
        self._load()

    def on_resize(self) -> None:
        self._load()

    def _missing(self, first: int, stop: int) -> list[_Key]:
        return [k for k in self.keys[max(first, 0) : max(stop, 0)] if k not in self._items]

    def _load(self) -> None:
        """Fetch the visible rows first, and then the next pages in the direction of travel."""
        if not self.size.height:
            return
        view = self.in_view()
        page = len(view) + 1
        if missing := self._missing(view.start, view.stop):
            if not set(missing) <= set(self._asked):
                self._ask(missing)
        elif not self._asked and self._missing(view.start - page, view.stop + page):
            up, down = (_PAGES_AHEAD, 1) if self._heading_up else (1, _PAGES_AHEAD)
            self._ask(self._missing(view.start - up * page, view.stop + down * page))

    def _ask(self, keys: list[_Key]) -> None:
        def arrived(items: Sequence[_Item]) -> None:
            if self._asked is not keys:
                return
            view = self.in_view()
            awaited, self._asked = self._missing(view.start, view.stop), []
            self._items |= zip(keys, items, strict=True)
            if len(self._items) > _KEPT:
                near = set(self.keys[max(self.cursor - _KEPT // 3, 0) : self.cursor + _KEPT // 3])
                self._items = {k: item for k, item in self._items.items() if k in near}
                self._lines = {k: lines for k, lines in self._lines.items() if k[0] in near}
            if awaited:
                self._height = min(len(self.row(self.cursor, self.size.width)), 4)
                self.redraw()
                self.arrived()
            self._load()

        def failed() -> None:
            self._asked = []  # so that the next key tries again

        self._asked = keys
        self._start(f"page of {id(self)}", lambda b: self._fetch(b, keys), arrived, failed=failed)
