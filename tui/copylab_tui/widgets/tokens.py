"""One sentence as rows of marked tokens, with a cursor that highlights linked tokens."""

from collections.abc import Callable, Iterator
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Size

from copylab.model.sentences import Passage, Sentence, Token
from copylab_tui.keys import Keys, key
from copylab_tui.looks import CURSOR, LIT, MARKS, fitted, plain
from copylab_tui.terminal.bidi import as_passage, is_right_to_left
from copylab_tui.widgets.pane import Pane

SOURCE, TARGET, FIRST_OUTPUT = 0, 1, 2
_LONGEST_TOKEN = 200


class Spot(NamedTuple):
    side: int  # SOURCE, TARGET, or FIRST_OUTPUT and on
    position: int


class _Placed(NamedTuple):
    spot: Spot
    x: int
    text: Text


def marked(token: Token) -> Text:
    sign, style, _ = MARKS[token.mark] if token.mark else ("", "", "")
    return plain(sign + token.text[:_LONGEST_TOKEN], style)


class Tokens(Pane, can_focus=True):
    DEFAULT_CSS = "Tokens { padding: 0 1; height: auto; }"
    BINDINGS: ClassVar[Keys] = [
        key("right,l", "sideways(1)", "The token to the right"),
        key("left,h", "sideways(-1)", "The token to the left"),
        key("w", "step(1)", "The next token"),
        key("b", "step(-1)", "The previous token"),
        key("down,j", "climb(1)", "A line down"),
        key("up,k", "climb(-1)", "A line up"),
        key("home,0,g", "jump(False)", "The first token of this side"),
        key("end,dollar_sign,G", "jump(True)", "The last token of this side"),
        key("tab", "seek(1)", "The next marked token of the source", "Next mark"),
        key("shift+tab", "seek(-1)", "The previous marked token"),
    ]

    def __init__(self, moved: Callable[[], None]) -> None:
        super().__init__()
        self.cursor = Spot(SOURCE, 0)
        self.version = 0  # the translation by which the source is marked
        self._sentence: Sentence | None = None
        self._labels: list[str] = []
        self._moved, self._top = moved, 0
        self._layouts: dict[tuple[int, int], list[list[_Placed]]] = {}

    def show(self, sentence: Sentence, labels: list[str], cursor: Spot) -> None:
        """`labels` names every side, including a target that the sentence does not have."""
        self._sentence, self._labels, self._layouts, self._top = sentence, labels, {}, 0
        self.refresh(layout=True)
        self.go_to(cursor if self.side(cursor.side) else Spot(SOURCE, 0))

    def side(self, side: int) -> Passage | None:
        if (sentence := self._sentence) is None:
            return None
        if side == TARGET:
            return sentence.target
        if side >= FIRST_OUTPUT:
            return sentence.renderings[side - FIRST_OUTPUT].output
        return sentence.renderings[self.version].source if sentence.renderings else sentence.source

    def tokens(self, side: int) -> list[Token]:
        passage = self.side(side)
        return passage.tokens if passage else []

    @property
    def token(self) -> Token | None:
        tokens = self.tokens(self.cursor.side)
        return tokens[self.cursor.position] if self.cursor.position < len(tokens) else None

    def aligned(self, spot: Spot) -> list[Spot]:
        """The tokens linked to this one. Without links, and in the target, identical words."""
        if self._sentence is None or spot.position >= len(self.tokens(spot.side)):
            return []
        word, found = self.tokens(spot.side)[spot.position].text, list[Spot]()
        for side in range(len(self._labels)) if spot.side == SOURCE else [SOURCE]:
            output = max(side, spot.side) - FIRST_OUTPUT
            links = self._sentence.renderings[output].links if output >= 0 else None
            if links is not None and side == SOURCE:
                found += (
                    Spot(side, i) for i, linked in enumerate(links) if spot.position in linked
                )
            elif links is not None:
                found += (Spot(side, j) for j in links[spot.position])
            elif side != spot.side:
                found += (Spot(side, i) for i, t in enumerate(self.tokens(side)) if t.text == word)
        return found

    @property
    def _margin(self) -> int:
        return max(map(cell_len, self._labels), default=0) + 1

    def _layout(self, width: int) -> list[list[_Placed]]:
        """Lines of tokens. An empty side has a line with one blank token."""
        if (width, self.version) not in self._layouts:
            lines: list[list[_Placed]] = []
            room = max(width - self._margin, 2)
            for side in (side for side in range(len(self._labels)) if self.side(side)):
                x = room
                for position, token in enumerate(self.tokens(side) or [Token(" ")]):
                    text = marked(token)
                    text.truncate(room, overflow="ellipsis")
                    if x + text.cell_len > room or not position:
                        lines.append([])
                        x = 0
                    lines[-1].append(_Placed(Spot(side, position), x, text))
                    x += text.cell_len + 1
            self._layouts[width, self.version] = lines
        return self._layouts[width, self.version]

    def _find_cursor(self) -> tuple[list[list[_Placed]], int, _Placed | None]:
        lines = self._layout(self.size.width)
        found = ((y, p) for y, line in enumerate(lines) for p in line if p.spot == self.cursor)
        y, placed = next(found, (0, None))
        return lines, y, placed

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._layout(width))

    def draw(self, width: int, height: int) -> Iterator[Text]:
        lines, y, _ = self._find_cursor()
        self._top = max(min(self._top, y, len(lines) - height), y - height + 1, 0)
        lit = dict.fromkeys(self.aligned(self.cursor), LIT) | {self.cursor: CURSOR}
        for number, line in enumerate(lines[self._top : self._top + height], self._top):
            side, position = line[0].spot
            label = self._labels[side] if not position or number == self._top else ""
            if number == self._top + height - 1 and number < len(lines) - 1:
                label = label or "↓"
            drawn = Text(" ").join(
                Text(text.plain, lit[spot]) if spot in lit else text for spot, _, text in line
            )
            turned = self._is_turned(side)
            yield fitted(plain(label, "dim"), self._margin) + fitted(
                as_passage(drawn, turned), width - self._margin, right=turned
            )

    def _is_turned(self, side: int) -> bool:
        passage = self.side(side)
        return passage is not None and is_right_to_left(passage.text)

    def go_to(self, spot: Spot) -> None:
        self.cursor = Spot(spot.side, max(min(spot.position, len(self.tokens(spot.side)) - 1), 0))
        if spot.side >= FIRST_OUTPUT and self.version != spot.side - FIRST_OUTPUT:
            self.version = spot.side - FIRST_OUTPUT
            self.refresh(layout=True)
        self.redraw()
        self._moved()

    def action_step(self, step: int) -> None:
        spots = [placed.spot for line in self._layout(self.size.width) for placed in line]
        if self.cursor in spots:
            self.go_to(spots[max(min(spots.index(self.cursor) + step, len(spots) - 1), 0)])

    def action_sideways(self, step: int) -> None:
        """In right-to-left text, the cursor stops at the end, or it would turn back and forth."""
        side, position = self.cursor
        if self._is_turned(side):
            self.go_to(Spot(side, position - step))
        else:
            self.action_step(step)

    def action_climb(self, step: int) -> None:
        lines, y, placed = self._find_cursor()
        if placed and 0 <= y + step < len(lines):
            self.go_to(min(lines[y + step], key=lambda other: abs(other.x - placed.x)).spot)

    def action_jump(self, to_end: bool) -> None:
        self.go_to(Spot(self.cursor.side, len(self.tokens(self.cursor.side)) * to_end))

    def action_seek(self, step: int) -> None:
        marks = [at for at, token in enumerate(self.tokens(SOURCE)) if token.mark][::step]
        here = self.cursor.position if self.cursor.side == SOURCE else None
        ahead = [at for at in marks if here is not None and (at - here) * step > 0]
        if marks:
            self.go_to(Spot(SOURCE, (ahead or marks)[0]))
