"""A widget that draws itself as lines of text."""

from collections.abc import Callable, Iterable
from itertools import islice

from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from copylab_tui.looks import CONSOLE


class Pane(Widget):
    DEFAULT_CSS = "Pane { height: 1fr; width: 1fr; }"
    ALLOW_SELECT = False

    def __init__(
        self, draw: Callable[[int, int], Iterable[Text]] | None = None, *, id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self._given = draw
        self._strips: list[Strip] = []
        self._drawn_for: Size | None = None

    def draw(self, width: int, height: int) -> Iterable[Text]:
        return self._given(width, height) if self._given else ()

    def redraw(self) -> None:
        self._drawn_for = None
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = size = self.size
        if height and self._drawn_for != size:
            self._drawn_for, style = size, self.rich_style
            self._strips = [
                Strip(Text.assemble(line).render(CONSOLE))
                .adjust_cell_length(width)
                .apply_style(style)
                for line in islice(self.draw(width, height), height)
            ]
            self._strips += [Strip.blank(width, style)] * (height - len(self._strips))
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strips[y]

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()
