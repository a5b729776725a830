"""What a check must provide. copylab does the workers, storing, counts, tests and review."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from copylab.checks.text import Span, Text
from copylab.languages.language import Language
from copylab.text.terminology import Phrase


@dataclass(frozen=True)
class Settings:
    """What the user chose. It is the same for every line."""

    source_language: Language
    target_language: Language
    terms: tuple[Phrase, ...] = ()
    patterns: tuple[tuple[str, str], ...] = ()  # each has a name and a regular expression
    encoder: str | None = None  # a model's name or folder


@dataclass
class Pair:
    """One line. `references` is empty if it has none."""

    source: Text
    output: Text
    references: tuple[Text, ...] = ()
    similarity: float | None = None  # of the source's and the output's meaning, with an encoder


class Fault(NamedTuple):
    """What a check found: one plain sentence, and where to look. Either span may be missing."""

    message: str
    source: Span | None = None
    output: Span | None = None


class Check(ABC):
    """One kind of finding. When in doubt, a check is silent.

    Register a subclass in the entry-point group `copylab.checks`, under the kind's name. It is
    created even if its result is then reused, so load any model when it is first needed. The
    first line of its docstring is shown to users.
    """

    libraries: ClassVar[tuple[str, ...]] = ()  # distributions whose versions affect the findings

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def is_wanted(self) -> bool:
        """False if there is nothing to look for, as for `term` without a list of terms."""
        return True

    def unknown_language(self) -> Language | None:
        """The language that it cannot judge, if any. The check is then skipped."""
        return None

    @abstractmethod
    def faults(self, pair: Pair) -> Iterable[Fault]:
        """The faults of one line."""

    def faults_of_batch(self, pairs: Sequence[Pair]) -> Iterable[Iterable[Fault]]:
        """The faults of each line. Override this only for speed."""
        return map(self.faults, pairs)
