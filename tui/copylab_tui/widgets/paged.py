"""Rows that are fetched as they come near the view."""

from collections.abc import Callable, Hashable, Sequence
from time import monotonic
from typing import Generic, TypeVar

from rich.text import Text

from copylab.lab.browsing import Browsing
from copylab_tui.looks import CURSOR
from copylab_tui.widgets.rows import Rows

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")

Load = Callable[..., None]  # a screen's `load`

_PAGES_AHEAD = 4
_SPARE_ROWS = 3  # since the heights of rows are not known before they come
_AFTER_DRAWING_SECONDS, _SLICE_SECONDS = 0.05, 0.004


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
        self._will_prepare = False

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
        return self._laid_out(wanted, width)

    def _laid_out(self, wanted: _Key, width: int) -> list[Text]:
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
        """Fetch the visible rows at once, and others when the screen has been drawn."""
        if not self.size.height:
            return
        view = self.in_view()
        if missing := self._missing(view.start, view.stop):
            if not set(missing) <= set(self._asked):
                self._ask(self._missing(view.start - _SPARE_ROWS, view.stop + _SPARE_ROWS))
        elif not self._will_prepare:
            self._will_prepare = True
            self.set_timer(_AFTER_DRAWING_SECONDS, self._prepare)

    def _ends(self, page: int) -> list[_Key]:
        rows = page + page // 2  # since they may be shorter than those in view
        return [*self.keys[max(self.count - rows, 0) :], *self.keys[:rows]]

    def _prepare(self) -> None:
        """Fetch and lay out what the next key may show: the pages around the view, and the ends."""
        self._will_prepare = False
        view, width = self.in_view(), self.size.width
        if self._asked or self._missing(view.start, view.stop):
            return
        page = len(view) + _SPARE_ROWS
        up, down = (_PAGES_AHEAD, 1) if self._heading_up else (1, _PAGES_AHEAD)
        near = self.keys[max(view.start - page, 0) : view.stop + page]
        ends = self._ends(page)
        if self._missing(view.start - min(up, 2) * page, view.stop + min(down, 2) * page):
            self._ask(self._missing(view.start - up * page, view.stop + down * page))
        elif missing := [key for key in dict.fromkeys(ends) if key not in self._items]:
            self._ask(missing)
        deadline = monotonic() + _SLICE_SECONDS
        for key in (*near[:: 1 if self._heading_up else -1], *ends):
            if key in self._items and (key, width) not in self._lines:
                if monotonic() > deadline:  # a key may be waiting
                    self._will_prepare = True
                    self.set_timer(_SLICE_SECONDS, self._prepare)
                    return
                self._laid_out(key, width)

    def _forget_far_rows(self) -> None:
        """It keeps all that `_prepare` wants, or the two would undo each other for ever."""
        page = self.size.height + 1 + _SPARE_ROWS  # at the most
        reach = (_PAGES_AHEAD + 1) * page
        if len(self._items) > 4 * reach:
            near = {
                *self.keys[max(self.cursor - reach, 0) : self.cursor + reach],
                *self._ends(page),
            }
            self._items = {k: item for k, item in self._items.items() if k in near}
            self._lines = {k: lines for k, lines in self._lines.items() if k[0] in near}

    def _ask(self, keys: list[_Key]) -> None:
        def arrived(items: Sequence[_Item]) -> None:
            if self._asked is not keys:
                return
            view = self.in_view()
            awaited, self._asked = self._missing(view.start, view.stop), []
            self._items |= zip(keys, items, strict=True)
            self._forget_far_rows()
            if awaited:
                heights = [self.height_of(index, self.size.width) for index in self.in_view()]
                self._height = min(sum(heights) // len(heights), 4)
                self.redraw()
                self.arrived()
            self._load()

        def failed() -> None:
            self._asked = []  # so that the next key tries again

        self._asked = keys
        self._start(f"page of {id(self)}", lambda b: self._fetch(b, keys), arrived, failed=failed)
