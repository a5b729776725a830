"""Judging meaning with any encoder.

Models differ in their range of cosines and in their languages. So each model is first tried on
CLDR's phrases in both languages. If it matches them, their cosines set the scale: 0 is unrelated
text, and 1 is an exact translation. If it does not, it gives similarities but no findings.
"""

import logging
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np
import regex

from copylab.checks.encoder.embeddings import Encoder, Vectors
from copylab.checks.interface import Pair, Settings
from copylab.checks.text import Span, Text
from copylab.languages.length import length
from copylab.languages.phrases import phrases_of

log = logging.getLogger(__name__)

_FEWEST_MATCHES = 0.75  # of CLDR's phrases
# These three are on the scale from 0 to 1:
_DETACHED = 0.27
_NO_COUNTERPART = 0.38
_GAIN = 0.03  # how much more alike two texts must become when a part of one is taken out
_SHORTEST = 30  # letters; shorter texts are often idioms, which encoders take literally
_LONGEST = 5_000  # letters; a longer text is judged only as a whole
_CLAUSE_END = regex.compile(r"[,;:،؛–—]\s++|[，；：、]")


class Meaning:
    """Get one with `Meaning.of`."""

    def __init__(self, encoder: Encoder, unrelated: float, exact: float) -> None:
        self._encoder, self._unrelated, self._range = encoder, unrelated, exact - unrelated

    @staticmethod
    @lru_cache(64)
    def of(settings: Settings) -> "Meaning | None":
        """None without an encoder, or if it cannot be shown to know both languages."""
        if not settings.encoder:
            return None
        encoder = Encoder.of(settings.encoder)
        languages = settings.source_language, settings.target_language
        source, target = map(phrases_of, languages)
        if source and target:
            cosines = encoder.similarities(source.dates, target.dates)
            if np.mean(cosines.argmax(axis=1) == np.arange(len(cosines))) >= _FEWEST_MATCHES:
                unrelated = encoder.similarities(source.countries[::20], target.dates)
                return Meaning(
                    encoder, float(np.median(unrelated)), float(np.median(cosines.diagonal()))
                )
        log.warning(
            "copylab cannot confirm that the encoder knows both %s and %s. "
            "It gives each line a similarity, but no findings.",
            *(language.name for language in languages),
        )
        return None

    def closeness(self, first: list[str], second: list[str]) -> Vectors:
        """Of all pairs, on the scale from 0 to 1. Each text of `first` has a row."""
        return (self._encoder.similarities(first, second) - self._unrelated) / self._range

    def prepare(self, pairs: Iterable[Pair]) -> None:
        """Encode the parts of many lines together, which is faster than line by line."""
        texts = [text for pair in pairs for text in (pair.source, pair.output)]
        self._encoder.embed([text.at(span) for text in texts for span in _parts(text)])

    def is_detached(self, pair: Pair) -> bool:
        """Whether the output has nothing to do with the source, any part of it, or a reference."""
        source, output = pair.source, pair.output
        if length(source.prose) < _SHORTEST or not output.words:
            return False
        if self.closeness([source.text], [output.text]).item() >= _DETACHED:
            return False
        given = [*map(source.at, _parts(source)), *(text.text for text in pair.references)]
        written = [output.text, *map(output.at, _parts(output))]
        return bool(self.closeness([source.text, *given], written).max() < 1.5 * _DETACHED)

    def dropped(self, pair: Pair) -> list[Span]:
        """The sentences and clauses of the source that the output lacks and each reference has."""
        source = pair.source
        lone = self._unmatched(source, _parts(source), pair.output) if may_drop(pair) else []
        return [s for s in lone if all(self._has(text, source.at(s)) for text in pair.references)]

    def added(self, pair: Pair) -> list[Span]:
        """The sentences of the output that the source and the references lack.

        A clause is not enough, because it may spell out an abbreviation such as "tbh".
        """
        output = pair.output
        lone = self._unmatched(output, output.sentences, pair.source) if may_add(pair) else []
        return [s for s in lone if not any(self._has(t, output.at(s)) for t in pair.references)]

    def gains(self, text: Text, spans: list[Span], other: Text) -> list[float]:
        """How much closer `text` comes to `other` without each of these spans."""
        if text.length > _LONGEST:  # one span would hardly show, and each costs the whole text
            return [0.0] * len(spans)
        without = [text.text[: span.start] + text.text[span.end :] for span in spans]
        whole, *rests = self.closeness([text.text, *without], [other.text])[:, 0]
        return [float(rest - whole) for rest in rests]

    def _has(self, text: Text, part: str) -> bool:
        return bool(self._best([part], text)[0] >= _NO_COUNTERPART)

    def _best(self, parts: list[str], text: Text) -> Vectors:
        """How close each part comes to the text, or to any part of that."""
        best: Vectors = self.closeness(parts, [text.text, *map(text.at, _parts(text))]).max(axis=1)
        return best

    def _unmatched(self, text: Text, parts: list[Span], other: Text) -> list[Span]:
        """The parts of `text` that `other` lacks.

        Nothing in `other` is close to such a part, and the texts are closer without it.
        """
        best = self._best([*map(text.at, parts)], other)
        if best.max() < _NO_COUNTERPART:  # the whole line is detached
            return []
        lone = _joined(parts, [*(best < _NO_COUNTERPART)])
        lone = [span for span in lone if length(text.prose[span.start : span.end]) >= _SHORTEST]
        gains = self.gains(text, lone, other)
        return [span for span, gain in zip(lone, gains, strict=True) if gain > _GAIN]


def may_drop(pair: Pair) -> bool:
    """Whether the output is short enough for a closer look, which most lines do not need."""
    source, output = pair.source, pair.output
    share = 1.05 if len(output.sentences) < len(source.sentences) else 0.8
    return 0 < output.length < share * source.length and len(_parts(source)) > 1


def may_add(pair: Pair) -> bool:
    source, output = pair.source, pair.output
    has_more = len(output.sentences) > len(source.sentences) > 0
    return has_more and 0.95 * source.length < output.length <= _LONGEST


def _parts(text: Text) -> list[Span]:
    """Its sentences, cut into clauses where both sides are long enough to be judged."""
    if text.length > _LONGEST:
        return []
    parts = []
    for start, end in text.sentences:
        for mark in _CLAUSE_END.finditer(text.text, start, end):
            sides = text.text[start : mark.start()], text.text[mark.end() : end]
            if min(map(length, sides)) >= _SHORTEST:
                parts.append(Span(start, mark.start()))
                start = mark.end()
        parts.append(Span(start, end))
    return parts


def _joined(parts: list[Span], chosen: list[bool]) -> list[Span]:
    """The chosen parts, with neighbours made into one."""
    runs = groupby(zip(parts, chosen, strict=True), key=itemgetter(1))
    kept = ([span for span, _ in run] for is_chosen, run in runs if is_chosen)
    return [Span(run[0].start, run[-1].end) for run in kept]
