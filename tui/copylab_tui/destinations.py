"""What a screen can ask the app to open. `screens/opening.py` picks the screen for each.

A screen opens a destination, and not another screen, wherever an import would form a cycle or
would slow down the first screen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from copylab import Result, Run
from copylab.model.review import Cell
from copylab.model.sentences import Bitext, Choice, Sentence
from copylab_tui.widgets.tokens import Spot


@dataclass
class Place:
    """One sentence in a list of sentences."""

    text: Bitext
    lines: Sequence[int]
    index: int
    loaded: Callable[[int], Sentence | None] = lambda _: None  # a line that the list has cached
    moved: Callable[[int], None] = lambda _: None
    choice: Choice = field(default_factory=Choice)
    start: Callable[[int], Spot | None] = lambda _: None  # the token cursor, for each index

    @property
    def line(self) -> int:
        return self.lines[self.index]


class Reports(NamedTuple):
    """The reports on a corpus or a translation: all of them, or `only` one."""

    subject: Result
    only: Result | None = None


class Checked(NamedTuple):
    """The table of some results of the kind 'findings'."""

    findings: Sequence[Result]


class CoverageCurves(NamedTuple):
    corpora: list[Result]


Destination = Run | Result | Bitext | Place | Reports | Checked | Cell | CoverageCurves
