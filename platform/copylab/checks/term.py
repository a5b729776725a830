"""Terms of the user's list that the source has and the output lacks.

`suite phrases` reads the same list and finds source terms the same way. It counts exact forms,
whereas this check also accepts a translation with another ending.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import regex

from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.text import Span, Text, quoted
from copylab.languages import words
from copylab.languages.normal_forms import normal, normalised
from copylab.text.finding import CHARACTER, Term, bare, has_unspaced_script
from copylab.text.terminology import Phrase, source_term

_KEY = 3  # letters by which a term is looked up


class _Entry(NamedTuple):
    sought: Term
    phrase: Phrase


class TermIndex:
    """Finds a list's terms in a text. A language model's prompt shows the same ones."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        for phrase in phrases:
            sought = source_term(_lower(phrase.term or phrase.forms[0]))
            self._entries[bare(sought.text)[:_KEY]].append(_Entry(sought, phrase))

    def found(self, text: Text) -> Iterator[tuple[Span, Phrase]]:
        lowered, offsets = _comparable(text.prose)
        letters = bare(lowered)
        keys = {letters[at : at + n] for at in range(len(letters)) for n in range(1, _KEY + 1)}
        for key in sorted(keys & self._entries.keys()):
            for sought, phrase in self._entries[key]:
                listed = phrase.term or phrase.forms[0]
                for start, end in sought.spans(lowered):
                    span = Span(offsets[start], offsets[end])
                    # "US" and "Bill" are not "us" and "bill".
                    if listed == listed.lower() or _has_capitals_of(text.at(span), listed):
                        yield span, phrase

    def longest(self, text: Text) -> dict[Phrase, Span]:
        """Each term's first place. Of overlapping ones, "hard disk" counts and "disk" does not."""
        places: dict[Phrase, Span] = {}
        end = 0
        for span, phrase in sorted(self.found(text), key=lambda f: (f[0].start, -f[0].end)):
            if span.end > end:
                places.setdefault(phrase, span)
            end = max(end, span.end)
        return places


class TermCheck(Check):
    """A term of --terms was not translated as the list asks."""

    def is_wanted(self) -> bool:
        return bool(self.settings.terms)

    @cached_property
    def _index(self) -> TermIndex:
        return TermIndex(self.settings.terms)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        judged = self._index.longest(pair.source)
        for phrase, span in judged.items():
            if _is_missed(phrase, pair):
                forms = " or ".join(map(quoted, phrase.forms[:3]))
                term = pair.source.quote(span)
                problem = f"was not translated as {forms}" if phrase.term else "is missing"
                yield Fault(f"The term {term} {problem}.", span)
        for phrase in self._of_references(pair):
            if phrase not in judged and _is_missed(phrase, pair):
                yield Fault(
                    f"The term {quoted(phrase.forms[0])} is missing, but the reference has it."
                )

    def _of_references(self, pair: Pair) -> list[Phrase]:
        """A phrase with no source term is also expected where the reference has it."""
        found = (phrase for text in pair.references[:1] for _, phrase in self._index.found(text))
        return [phrase for phrase in dict.fromkeys(found) if phrase.term is None]


def _lower(text: str) -> str:
    """Turkish İ and ı count as i, since a foreign word may be cased either way."""
    return normalised("NFC", text).replace("İ", "i").lower().replace("ı", "i")


def _comparable(text: str) -> tuple[str, "range | list[int]"]:
    """The text in lower case and NFC, with the stored position of each of its positions."""
    if len(lowered := _lower(text)) == len(text):
        return lowered, range(len(text) + 1)
    parts = [(_lower(found[0]), found.start()) for found in CHARACTER.finditer(text)]
    offsets = [start for part, start in parts for _ in part]
    return "".join(part for part, _ in parts), [*offsets, len(text)]


def _has_capitals_of(written: str, listed: str) -> bool:
    return sum(map(str.isupper, written)) >= sum(map(str.isupper, listed))


def _is_missed(phrase: Phrase, pair: Pair) -> bool:
    """Where no reference follows the list, the source's word has another sense."""
    if _has(pair.output, phrase):
        return False
    return not pair.references or any(_has(text, phrase) for text in pair.references)


def _has(text: Text, phrase: Phrase) -> bool:
    lowered = " ".join(_lower(text.text).split())
    forms = [_lower(form).removesuffix("*") for form in phrase.forms]
    if any(form in lowered for form in forms):
        return True
    unmarked = _unmarked(lowered)
    stems = ([_stem(word) for _, word in words.find(form)] for form in forms if _inflects(form))
    return any(of_form and all(stem in unmarked for stem in of_form) for of_form in stems)


def _inflects(form: str) -> bool:
    return not has_unspaced_script(form) and not any(map(str.isdigit, form))


def _unmarked(text: str) -> str:
    """Inflection may add an accent, as in Buch and Bücher."""
    return regex.sub(r"[\u0300-\u036f]", "", normal("NFD", text))


def _stem(word: str) -> str:
    """A word of four letters may change its last one, and a word of six its last two."""
    return _unmarked(word[: len(word) - bisect_left((3, 5), len(word))])
