"""Sorting a sentence's things and findings into classes.

The same rules sort a system's failures and the training pairs, so that their counts compare.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from copylab.checks.text import Text
from copylab.diagnosis import classes
from copylab.diagnosis.classes import CLASSES, LOWER_CASE, UPPER_CASE
from copylab.diagnosis.spotting import NAME, Spotter, Thing, of_words
from copylab.languages import words
from copylab.languages.language import Language
from copylab.languages.vocabulary import fold
from copylab.literals import variants
from copylab.model.findings import Finding

FREQUENT = 10  # occurrences in the training corpus
_NOT_LETTERS = regex.compile(r"[^\pL\pM\s'’.-]|\.\pL{2}")


class Case(NamedTuple):
    """One thing in a sentence, or one finding that is about no thing."""

    category: str
    span: tuple[int, int] | None  # in the source
    finding: Finding | None = None


class Item(NamedTuple):
    """A probe's sentence, and whether it failed, for `diagnose`, `corpus augment` and `prove`.

    The fields are columns of `store.probe_item`.
    """

    line: int
    source: str
    output: str
    word: str
    category: str
    casing: str
    context: str
    variant: str | None  # only in `probe literals`
    outcome: str | None
    message: str | None
    pos: str | None = None

    @property
    def should_translate(self) -> bool:
        return self.category.endswith("non-copy")

    @property
    def counts(self) -> bool:
        """Nobody knows what should become of a word to translate, once its casing is changed."""
        return not self.should_translate or self.casing == "natural"

    @property
    def has_failed(self) -> bool:
        return self.counts and (self.outcome == "copied") == self.should_translate

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of finding that its class may have."""
        if self.variant:
            return variants.CLASSES[self.category].kinds
        if self.should_translate:
            return CLASSES[classes.TO_TRANSLATE].kinds
        return (NAME, "number", "unit", "literal", "markup") if self.is_literal else (NAME,)

    @property
    def is_literal(self) -> bool:
        return bool(_NOT_LETTERS.search(self.word))

    @property
    def span(self) -> tuple[int, int] | None:
        word = regex.escape(self.word)
        found = regex.search(rf"(?<!\w){word}(?!\w)", self.source) or regex.search(
            word, self.source
        )
        return found.span() if found else None


class Sorter:
    def __init__(self, languages: tuple[Language, Language], tokens: Mapping[str, int]) -> None:
        """`tokens` has the counts of the training corpus's source."""
        self.languages, self._counts = languages, Counter[str]()
        for token, count in tokens.items():
            for _, word in words.find(token):
                self._counts[fold(word)] += count

    def _class(self, thing: Thing, in_training: bool) -> str | None:
        """A training pair does not count its own words: its name is unseen if no other has it."""
        if not thing.words:
            return thing.category
        seen = min(self._counts[word] - own * in_training for word, own in thing.words)
        if thing.category != NAME:
            return thing.category if seen < FREQUENT else None
        if seen >= FREQUENT:
            return classes.FREQUENT_NAME
        return classes.RARE_NAME if seen > 0 else classes.UNSEEN_NAME

    def _name(self, source: str, span: tuple[int, int], in_training: bool) -> str:
        text = Text(source, self.languages[0])
        inside = [word for word in text.words if word.start < span[1] and span[0] < word.end]
        found = inside and self._class(of_words(NAME, inside, text), in_training)
        return found or classes.rest_of(NAME)

    def cases(
        self, source: str, things: Iterable[Thing], findings: Sequence[Finding], in_training: bool
    ) -> dict[str, Case]:
        """One case for each class that the sentence has. It is a faulty one if there is any."""
        sorted_things = [(name, t) for t in things if (name := self._class(t, in_training))]
        found = {name: Case(name, (t.start, t.end)) for name, t in reversed(sorted_things)}
        for finding in reversed(findings):
            start, end = finding.source_start, finding.source_end
            span = None if start is None or end is None else (start, end)
            about = (
                name
                for name, thing in sorted_things
                if span and finding.kind in CLASSES[name].kinds and thing.overlaps(*span)
            )
            name = next(about, "")
            if not name and span and finding.kind == NAME:
                name = self._name(source, span, in_training)
            name = name or classes.rest_of(finding.kind)
            found[name] = Case(name, span, finding)
        return found

    def probed(self, item: Item) -> Case:
        span = item.span
        return Case(self._probed_class(item, span), span)

    def _probed_class(self, item: Item, span: tuple[int, int] | None) -> str:
        if item.should_translate:
            return classes.TO_TRANSLATE
        family = item.category if item.variant else None
        if span and family != NAME and (family or item.is_literal):
            spotter = Spotter(*self.languages, frozenset([family or "number"]))
            for thing in spotter.things(item.source, item.source):
                if thing.overlaps(*span) and family in (None, CLASSES[thing.category].family):
                    return thing.category
        if family and family != NAME:
            own = (name for name, one in CLASSES.items() if one.family == family)
            return classes.rest_of(family) if family == "number" else next(own)
        if item.word.islower() or (item.word.isupper() and len(item.word) > 1):
            return LOWER_CASE if item.word.islower() else UPPER_CASE
        return self._name(item.word, (0, len(item.word)), in_training=False)
