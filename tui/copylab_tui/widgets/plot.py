"""A widget that shows a report's figure."""

from collections.abc import Iterator

from rich.text import Text

from copylab.reports.document import Figure, Point
from copylab.reports.text_figures import CHOSEN, figure_lines
from copylab_tui.looks import CURSOR
from copylab_tui.widgets.pane import Pane


class Plot(Pane):
    DEFAULT_CSS = "Plot { padding: 0 1; display: none; }"

    def __init__(self) -> None:
        super().__init__()
        self._figure: Figure | None = None
        self._chosen: Point | None = None

    def show(self, figure: Figure | None, chosen: Point | None = None) -> None:
        self._figure, self._chosen = figure, chosen
        self.display = figure is not None
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        for line in figure_lines(self._figure, width, height, self._chosen) if self._figure else ():
            text = Text.assemble(*line)
            text.highlight_regex(f"^{CHOSEN}.*", CURSOR)
            yield text
