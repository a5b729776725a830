"""The base class of the screens that show one sentence of a list."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text

from copylab.model.records import ALIGNER
from copylab.model.sentences import Attention, Bitext, Sentence
from copylab_tui.destinations import Place
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain
from copylab_tui.screens.base import LabScreen


class PlaceScreen(LabScreen):
    BINDINGS: ClassVar[Keys] = [
        key("n", "step(1)", "Go to the next sentence of the list", "Next"),
        key("p,N", "step(-1)", "Go to the previous sentence", "Previous"),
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
            title += f" (loading line {place.line:,})"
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
        """`then` gets None if the system gives no attention."""
        assert self.sentence is not None
        translation, line = self.place.text.translations[version], self.sentence.line
        if translation.links == ALIGNER:
            self.errands.call_off("attention")
            then(None)
        else:
            self.load("attention", lambda b: b.attention(translation.result, line), then)

    def action_step(self, step: int) -> None:
        if not 0 <= self.place.index + step < len(self.place.lines):
            self.say(f"This is the {'last' if step > 0 else 'first'} sentence of the list.")
            return
        self.place.index += step
        self._fetch()
        self.place.moved(self.place.index)
