"""Sentences and their training evidence, as people read them. None of it is public API."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from copylab.model.records import Result


class Translation(NamedTuple):
    result: Result
    audit: Result | None


@dataclass(frozen=True)
class Bitext:
    """A corpus or selection, its annotations, and the translations that are read beside it."""

    corpus: Result
    labels: Result | None = None
    tags: Result | None = None
    translations: tuple[Translation, ...] = ()

    @property
    def name(self) -> str:
        return self.translations[0].result.name if self.translations else self.corpus.name

    @property
    def has_target(self) -> bool:
        return bool(self.corpus.references)

    @property
    def knows_misses(self) -> bool:
        """Whether labels or an audit say what the first translation should have copied."""
        return bool(self.translations and (self.labels or self.translations[0].audit))

    @property
    def columns(self) -> list[str]:
        """What its sentences can be sorted, filtered and exported by."""
        compared = range(len(self.translations))
        of_translation, of_corpus = bool(self.translations), not self.translations
        of_selection = of_corpus and self.corpus.kind == "selection"
        has = {"line": True, "source": True}
        has["reference" if of_translation else "target"] = self.has_target
        for at in compared:
            has |= {numbered("output", at): True, numbered("chrf", at): self.has_target}
        has["loss"] = len(compared) > 1 and self.has_target
        has |= {"missed": self.knows_misses, "wrong": of_translation and self.has_target}
        has |= {"copies": of_corpus and bool(self.labels), "origin": of_corpus}
        has |= {"pool_line": of_selection, "log_score": of_selection, "length": True}
        return [name for name, present in has.items() if present]


def numbered(column: str, translation: int) -> str:
    """`output`, `output2` and so on."""
    return f"{column}{translation + 1}" if translation else column


class TrainingData(NamedTuple):
    """A labelled corpus, as evidence."""

    corpus: Result
    labels: Result
    tags: Result | None
    lexicon: Result | None


# 'dropped' and 'changed' are missed copies too, of which the links tell more.
Mark = Literal["copied", "missed", "dropped", "changed", "wrong"]
MARK_OF_OUTCOME: dict[str | None, Mark] = {
    "copied": "copied",
    "drop": "dropped",
    "change": "changed",
}
Fault = Literal["missed", "wrong"]
Span = tuple[int, int]


class Token(NamedTuple):
    text: str
    mark: Mark | None = None
    pos: str | None = None
    outcome: str | None = None
    detail: str | None = None


@dataclass(frozen=True)
class Passage:
    """One side of a sentence. `found` is where the pattern of a filter matches its text."""

    text: str
    tokens: list[Token]
    found: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Rendering:
    source: Passage  # marked by what this translation did with it
    output: Passage
    chrf: float | None
    links: list[list[int]] | None  # for each source token, the output tokens linked to it
    cropped: bool


@dataclass(frozen=True)
class Sentence:
    line: int
    source: Passage
    target: Passage | None
    renderings: list[Rendering]
    origin: str
    pool_line: int | None
    log_score: float | None


@dataclass(frozen=True)
class Attention:
    """`weights[o][s]` is what output unit o gives to source unit s. Units are subwords or words."""

    source: Sequence[str]
    output: Sequence[str]
    source_owners: Sequence[int]  # for each unit, the token that it is part of, or -1
    output_owners: Sequence[int]
    weights: Sequence[Sequence[float]]
    links: Sequence[Sequence[int]]  # for each output unit, the source units linked to it


@dataclass(frozen=True)
class Choice:
    """Which sentences are listed, and in what order.

    `fault`, `outcome` and `tag` must hold for one source token, in the first translation.
    """

    fault: Fault | None = None
    outcome: str | None = None  # of a missed copy
    tag: str | None = None
    pattern: str = ""
    condition: str = ""
    order: str = "line"
    descending: bool = False
    label: str = ""  # the condition in words

    @property
    def filters(self) -> list[str]:
        """Those that are set, in words."""
        token = " ".join(filter(None, (self.outcome or self.fault, self.tag)))
        return list(
            filter(
                None, (token, self.pattern and f"/{self.pattern}/", self.label or self.condition)
            )
        )

    def without_a_scan(self, text: Bitext) -> range | None:
        """Its lines, if they are simply all of them."""
        if self.filters or self.order != "line":
            return None
        return range(1, text.corpus.lines + 1)[:: -1 if self.descending else 1]

    def first_in(self, tokens: Sequence[Token]) -> int:
        """The source token to look at first: one that the filters ask for, else any error."""

        def interest(token: Token) -> tuple[bool, ...]:
            is_error = token.mark not in (None, "copied")
            fault = is_error and (token.mark == "wrong") == (self.fault == "wrong")
            outcome = self.outcome is not None and self.outcome in (token.outcome, token.detail)
            tagged = self.tag is not None and token.pos == self.tag
            if self.tag and not (self.fault or self.outcome):
                return tagged, is_error
            return fault, outcome, tagged, is_error, token.mark is not None

        return max(range(len(tokens)), key=lambda at: interest(tokens[at]), default=0)

    @property
    def smart_pattern(self) -> str:
        """A pattern without capitals ignores case."""
        letters = re.sub(r"\\[pPx]\{[^}]*\}|\\[pP]?.", "", self.pattern)
        return (
            f"(?i){self.pattern}" if self.pattern and letters == letters.lower() else self.pattern
        )


class Rate(NamedTuple):
    seen: int
    copied: int


class Occurrence(NamedTuple):
    line: int
    position: int  # from 0


class Concordance(NamedTuple):
    """`rate` counts every occurrence, though only the first ones may be listed."""

    rate: Rate
    copied: list[Occurrence]
    not_copied: list[Occurrence]


class Word(NamedTuple):
    """What a labelled corpus's counts and lexicon say about a word."""

    rate: Rate
    eligible: bool
    translations: list[tuple[str, float]]


class Probed(NamedTuple):
    """One sentence of a probe."""

    line: int
    context: str
    pos: str
    word: str
    source: str
    output: str
    outcome: str | None
    detail: str | None
    aligned_to: str | None


class Growth(NamedTuple):
    """How coverage grows down a training text: `shares['TCOV'][n - 1]` has one entry a size."""

    lines: list[int]
    words: list[int]
    shares: dict[str, list[list[float]]]
