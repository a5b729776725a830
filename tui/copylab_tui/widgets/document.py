"""Text that scrolls: a report's tables, a run's facts, the help."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text

from copylab.reports.document import Report, Table
from copylab.reports.text_tables import table_lines
from copylab_tui.keys import Keys, key
from copylab_tui.looks import HEADING, fitted, hanging, plain, spread, wrapped
from copylab_tui.widgets.pane import Pane

Content = Callable[[int], Iterable[Text]]  # its lines for a width

_FAR = 10**9


class Document(Pane, can_focus=True):
    DEFAULT_CSS = "Document { padding: 0 1; }"
    BINDINGS: ClassVar[Keys] = [
        key("down,j", "scroll_by(1)", "Down"),
        key("up,k", "scroll_by(-1)", "Up"),
        key("pagedown,space,ctrl+f,ctrl+d", "page(1)", "A page down"),
        key("pageup,ctrl+b,ctrl+u", "page(-1)", "A page up"),
        key("home,g", f"scroll_by(-{_FAR})", "To the top"),
        key("end,G", f"scroll_by({_FAR})", "To the end"),
    ]

    def __init__(self, content: Content = lambda _: ()) -> None:
        super().__init__()
        self._content, self._top = content, 0
        self._lines: dict[int, list[Text]] = {}

    def show(self, content: Content) -> None:
        self._content, self._lines = content, {}
        self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        if width not in self._lines:
            self._lines = {width: list(self._content(width))}
        lines = self._lines[width]
        self._top = max(min(self._top, len(lines) - height), 0)
        shown = lines[self._top : self._top + height]
        if self._top + height < len(lines):
            shown[-1] = spread(Text(), Text("↓ more", "dim"), width)
        return shown

    def scroll_to_top(self) -> None:
        self.action_scroll_by(-_FAR)

    def action_scroll_by(self, lines: int) -> None:
        self._top = max(self._top + lines, 0)
        self.redraw()

    def action_page(self, pages: int) -> None:
        self.action_scroll_by(pages * (self.size.height - 2))


def facts(groups: Mapping[str, Mapping[str, str]], width: int) -> Iterator[Text]:
    """Titled groups of names and values."""
    names = [name for group in groups.values() for name in group]
    margin = min(max(map(cell_len, names), default=0), width // 2)
    for number, (title, group) in enumerate(groups.items()):
        yield from [Text()] * bool(number) + [plain(title, HEADING)] * bool(title)
        for name, value in group.items():
            # A long name may take the room that its value leaves, since its end tells it apart.
            room = max(margin, min(cell_len(name), width - 2 - cell_len(value)))
            label = fitted(plain(name, "dim"), room) + "  "
            yield from hanging(label, wrapped(plain(value), width - room - 2))


def report(found: Report, width: int) -> Iterator[Text]:
    for note in found.notes:
        yield from wrapped(plain(note, "dim"), width)
    for part in found.parts:
        if isinstance(part, Table) and part.rows:
            yield from (Text(), plain(part.title, HEADING))
            yield from tabulated(part, width)
            if part.note:
                yield from wrapped(plain(part.note, "dim"), width)


def tabulated(table: Table, width: int) -> Iterator[Text]:
    return (Text.assemble(*line) for line in table_lines(table, width))
