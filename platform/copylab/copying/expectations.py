"""Deciding which source tokens an output should copy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from copylab.copying.categories import Categorizer, Counts
from copylab.copying.templates import Context
from copylab.text.stems import is_word
from copylab_schemas.summaries.copies import ExpectedFrom

_SHORTEST_NAME = 3


@dataclass(frozen=True)
class Training:
    counts: Mapping[str, Counts]
    contexts: Mapping[tuple[str, str], Context]  # by context and tag
    categorize: Categorizer

    def translates(self, word: str) -> bool:
        seen, copied = self.counts[word]
        return seen > 0 and copied / seen <= self.categorize.non_copy_to


def names(tokens: Sequence[str], tags: Sequence[str]) -> list[bool]:
    """Whether each token is a proper noun. With no tagger, the first word never is."""
    first = next((at for at, token in enumerate(tokens) if is_word(token)), 0)
    return [tag == "PROPN" or (tag == "capitalised" and at != first) for at, tag in enumerate(tags)]


@dataclass(frozen=True)
class Expectation:
    """Marks the source tokens that the output should contain.

    These are the words of the user's list, if there is one. Otherwise they are the tokens that the
    reference copies. With no reference, they are the names that training does not translate.
    """

    listed: Collection[tuple[str, ...]] | None  # words and phrases
    has_reference: bool
    training: Training | None
    matched: set[tuple[str, ...]] = field(default_factory=set)  # the listed phrases seen so far

    @property
    def basis(self) -> ExpectedFrom:
        if self.listed is not None:
            return "list"
        return "reference" if self.has_reference else "proper nouns"

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, self.listed or ()))

    def _in_listed(self, tokens: Sequence[str], listed: Collection[tuple[str, ...]]) -> list[bool]:
        found = [False] * len(tokens)
        for length in self._lengths:
            for start in range(len(tokens) - length + 1):
                if (phrase := tuple(tokens[start : start + length])) in listed:
                    self.matched.add(phrase)
                    found[start : start + length] = [True] * length
        return found

    def __call__(
        self, tokens: Sequence[str], tags: Sequence[str], labels: Sequence[bool]
    ) -> Sequence[bool]:
        if self.listed is not None:
            return self._in_listed(tokens, self.listed)
        if self.has_reference:
            return labels
        return [
            name
            and len(token) >= _SHORTEST_NAME
            and not (self.training and self.training.translates(token))
            for token, name in zip(tokens, names(tokens, tags), strict=True)
        ]
