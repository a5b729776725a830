"""A place in a list of sentences, and what the screens that show one sentence share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from rich.text import Text

from copylab.model.records import ALIGNER
from copylab.model.sentences import Attention, Bitext, Choice, Sentence
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain
from copylab_tui.screens.base import LabScreen


@dataclass
class Place:
    text: Bitext
    lines: Sequence[int]
    index: int
    loaded: Callable[[int], Sentence | None] = lambda _: None  # by the list, which loads ahead
    moved: Callable[[int], None] = lambda _: None
    choice: Choice = field(default_factory=Choice)

    @property
    def line(self) -> int:
        return self.lines[self.index]


class PlaceScreen(LabScreen):
    BINDINGS: ClassVar[Keys] = [
        key("n", "step(1)", "The next sentence of the list", "Next"),
        key("p,N", "step(-1)", "The sentence before", "Previous"),
    ]

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place
        self.sentence: Sentence | None = None
        self._fetched: tuple[Bitext, int] | None = None

    def heading(self) -> tuple[Text, str]:
        place = self.place
        listed = "" if place.lines == range(1, place.text.corpus.lines + 1) else "listed: "
        shown = self.sentence.line if self.sentence else place.line
        title = f"{self.name_in_title()}, line {shown:,}"
        if not self.contents.renewed(place.text):
            title = f"[removed] {title}"
        elif shown != place.line:
            title += f", until line {place.line:,} is read"
        return plain(title), f"{listed}{place.index + 1:,} of {len(place.lines):,}"

    def is_outdated(self) -> bool:
        return "sentence" in self.errands

    def must_wait(self, pressed: str) -> bool:
        return pressed not in ("n", "p") and super().must_wait(pressed)

    def name_in_title(self) -> str:
        return self.place.text.name

    def show(self, sentence: Sentence) -> None:
        raise NotImplementedError

    async def catch_up(self) -> None:
        await super().catch_up()
        self._fetch()  # another screen may have moved the place

    def renew(self) -> None:
        renewed = self.contents.renewed(self.place.text)
        if renewed and renewed != self.place.text:
            self.place.text, self.place.loaded = renewed, lambda _: None

    def _fetch(self) -> None:
        text, line = self.place.text, self.place.line

        def show(sentence: Sentence) -> None:
            self.sentence = sentence
            self.show(sentence)

        if self._fetched != (text, line):
            self._fetched = text, line
            if loaded := self.place.loaded(line):
                self.errands.call_off("sentence")
                show(loaded)
            else:
                self.load("sentence", lambda b: b.sentences(text, [line])[0], show)
            self.retitle()

    def load_attention(self, version: int, then: Callable[[Attention | None], None]) -> None:
        """None is given for a system that has none."""
        assert self.sentence is not None
        translation, line = self.place.text.translations[version].result, self.sentence.line
        if translation.summary["links"] == ALIGNER:
            self.errands.call_off("attention")
            then(None)
        else:
            self.load("attention", lambda browsing: browsing.attention(translation, line), then)

    def action_step(self, step: int) -> None:
        if not 0 <= self.place.index + step < len(self.place.lines):
            self.say(f"This is the {'last' if step > 0 else 'first'} sentence of the list.")
            return
        self.place.index += step
        self._fetch()
        self.place.moved(self.place.index)
