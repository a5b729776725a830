"""The sides of a line as they were written: wrapped, and each scrolled to its highlight."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from wcwidth import iter_line_breaks

from copylab.model.sentences import Span
from copylab_tui.keys import Keys, key
from copylab_tui.looks import fitted, plain
from copylab_tui.terminal.bidi import CLUSTER, as_passage, is_right_to_left
from copylab_tui.widgets.pane import Pane

# Neither depends on its colour.
FOUND, ALSO_FOUND = "reverse bold red", "underline bold"
SCROLLING: Keys = [  # for a screen that has the action
    key("space", "scroll_text(0, 1)", "Scroll the texts down"),
    key("b", "scroll_text(0, -1)", "Scroll the texts up"),
]

_LONGEST_CLUSTER = 32  # how far a highlight may grow, to cover whole clusters
_MARGIN, _READABLE_WIDTH = 6, 110


class Side(NamedTuple):
    label: str  # of three letters at most
    text: str
    span: Span | None = None  # highlighted, and shown first
    others: Sequence[Span] = ()  # underlined


@lru_cache(16)
def line_starts(text: str, width: int) -> list[int]:
    """Break where Unicode allows it, and between clusters if a word is longer than a line."""
    starts, start, used = [0], 0, 0
    for end in (place.index for place in iter_line_breaks(text)):
        word = text[start:end]
        for piece in [word] if cell_len(word.rstrip(" ")) <= width else CLUSTER.findall(word):
            if used and piece.strip(" ") and used + cell_len(piece.rstrip(" ")) > width:
                starts.append(start)
                used = 0
            start, used = start + len(piece), used + cell_len(piece)
    return starts


def whole_clusters(text: str, span: Span) -> Span:
    """A terminal cannot highlight half of a syllable or of an emoji. An empty span grows too."""
    start = min(span[0], len(text) - 1)
    end = min(max(span[1], start + 1), len(text))
    near = max(start - _LONGEST_CLUSTER, 0)
    clusters = CLUSTER.findall(text[near : end + _LONGEST_CLUSTER])
    edges = list(accumulate(map(len, clusters), initial=near))
    return max(edge for edge in edges if edge <= start), min(e for e in edges if e >= end)


def shares(needs: Sequence[int], room: int) -> list[int]:
    """Divide the room evenly. What a short side leaves goes to the others."""
    given = [0] * len(needs)
    for done, at in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        given[at] = min(needs[at], max(room // (len(needs) - done), 1))
        room -= given[at]
    return given


class _Wrapped:
    def __init__(self, side: Side, width: int) -> None:
        self._label, self._width, self._is_empty = side.label, width, not side.text
        self._text = text = plain(side.text).plain or "(empty)"
        self._starts, self._turned = line_starts(text, width), is_right_to_left(text)
        looks = [(span, ALSO_FOUND) for span in side.others] + [(side.span, FOUND)]
        self._looks = [(whole_clusters(text, span), look) for span, look in looks if span]
        self._wanted = side.span or min(side.others, default=None)
        self.height = len(self._starts)

    @property
    def position(self) -> float | None:
        """How far into the text its highlight starts, from 0 to 1."""
        return self._wanted[0] / len(self._text) if self._wanted else None

    def first_line(self, room: int, position: float) -> int:
        """Centre the highlight. Without one, show the part that is at `position`."""
        start, end = self._wanted or [int(position * len(self._text))] * 2
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, max(end - 1, start)))
        top = first - max(room - (last - first + 1), 0) // 2
        return max(min(top, self.height - room), 0)

    def _line(self, number: int) -> Text:
        start, end = [*self._starts[number : number + 2], len(self._text)][:2]
        line = Text(self._text[start:end].rstrip(" "))
        if self._is_empty:
            return Text(line.plain, "dim")
        if cell_len(self._text[start:end]) <= self._width and not self._turned:
            line = Text(self._text[start:end])  # a highlight may be of a space
        for (first, stop), look in self._looks:
            if first < end and stop > start:
                line.stylize(look, max(first - start, 0), stop - start)
        return fitted(as_passage(line, self._turned), self._width, right=self._turned)

    def lines(self, top: int, room: int) -> Iterator[Text]:
        for number in range(top, top + room):
            above, below = number == top and top > 0, number == top + room - 1 < self.height - 1
            label = self._label if number == top else ""
            arrow = "↓" if below else "↑" if above else ""
            yield Text.assemble((f"{label:<4}", "dim"), f"{arrow:<2}", self._line(number))


class Written(Pane):
    DEFAULT_CSS = "Written { padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._sides: Sequence[Side] = ()
        self._scrolled: list[int] = []  # how many lines each side is from its highlight
        self._step = 1

    def show(self, sides: Sequence[Side]) -> None:
        if sides != self._sides:
            self._sides, self._scrolled = sides, [0] * len(sides)
            self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        room = max(min(width - _MARGIN, _READABLE_WIDTH), 2)
        sides = [_Wrapped(side, room) for side in self._sides]
        needs = [side.height for side in sides]
        is_spaced = sum(needs) + len(sides) - 1 <= height or height >= 4 * len(sides)
        rooms = shares(needs, height - (len(sides) - 1) * is_spaced)
        position = next((side.position for side in sides if side.position is not None), 0)
        self._step = min((r for r, need in zip(rooms, needs, strict=True) if r < need), default=1)
        for at, (side, lines) in enumerate(zip(sides, rooms, strict=True)):
            first = side.first_line(lines, position)
            top = max(min(first + self._scrolled[at], side.height - lines), 0)
            self._scrolled[at] = top - first
            yield from [Text()] * (is_spaced and at > 0)
            yield from side.lines(top, lines)

    def scroll_sides(self, lines: int = 0, pages: int = 0) -> None:
        step = lines + pages * max(self._step - 1, 1)
        self._scrolled = [scrolled + step for scrolled in self._scrolled]
        self.redraw()
