"""The numbers of one text, and the ways in which it may express a number of another."""

import re
from decimal import Decimal
from functools import cached_property
from weakref import WeakKeyDictionary

from copylab.checks.text import Span, Text
from copylab.languages import dates, digits, numerals
from copylab.languages.digits import Value
from copylab.languages.number_words import NumberWords
from copylab.languages.numerals import LETTER, Form, Numeral
from copylab.languages.spelling import bare_text, stem
from copylab.languages.units import MONEY, Unit, UnitNames

_CHAIN = re.compile(r"\d+(?:(?:[-‐‑–./, ]|\) ?| ?\(| - |[.,] )\d+)*")
_NO_DIGIT = re.compile(r"\D")
_WORD = re.compile(f"{LETTER}+")
_BEFORE_UNIT = re.compile(r"[ '-]{0,2}")
_PREPOSITION = re.compile(r" [a-z]{1,2}[ ']")  # "2 millions de dollars"
MOST_EXAMINED = 40  # numbers of a text, in rules that compare each with each
_SHORTEST_CHAIN = 5
_NEAR = 20  # characters


class Side:
    """Get one with `Side.of`, so that the checks of numbers and of units read a text once."""

    _known: "WeakKeyDictionary[Text, Side]" = WeakKeyDictionary()

    def __init__(self, text: Text) -> None:
        self.language, self.plain = text.language, digits.plain(text.prose)
        self.numerals = numerals.find(self.plain, text.language)

    @staticmethod
    def of(text: Text) -> "Side":
        if (side := Side._known.get(text)) is None:
            side = Side._known[text] = Side(text)
        return side

    @property
    def words(self) -> NumberWords:
        return NumberWords.of(self.language)

    def written(self, numeral: Numeral) -> str:
        return self.plain[numeral.start : numeral.end]

    @cached_property
    def values(self) -> dict[Value, Numeral]:
        return {value: numeral for numeral in self.numerals for value in numeral.values}

    @cached_property
    def parts(self) -> set[int | Decimal]:
        return {part for numeral in self.numerals for part in numeral.parts}

    @cached_property
    def unscaled(self) -> dict[Value, Numeral]:
        return {value: numeral for numeral in self.numerals for value in numeral.unscaled}

    @cached_property
    def chains(self) -> dict[int, str]:
        """Digits that may belong together, as a phone number's do, by the start of each group."""
        found = {}
        for chain in _CHAIN.finditer(self.plain):
            if _SHORTEST_CHAIN <= len(joined := _NO_DIGIT.sub("", chain[0])) <= 30:
                found |= dict.fromkeys(range(*chain.span()), joined)
        return found

    @cached_property
    def bare(self) -> str:
        return bare_text(self.plain)

    @cached_property
    def bare_words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.bare))

    def around(self, numeral: Numeral) -> str:
        return bare_text(self.plain[max(numeral.start - _NEAR, 0) : numeral.end + _NEAR])

    def mentions(self, word: str) -> bool:
        """Whether it has a word, perhaps inflected, with a prefix or in a compound."""
        if len(word) < 3 and self.language.has_spaces and word.isascii():
            return any(own.startswith(word) for own in self.bare_words)
        return stem(word) in self.bare

    def spells(self, value: Value) -> bool:
        """Whether it has all the words of some spelling of a whole number."""
        if isinstance(value, str) or value % 1 or value > 10**15:
            return False
        return any(all(map(self.mentions, words)) for words in self.words.spellings(int(value)))

    def names_month(self, value: Value) -> bool:
        months = dates.months(self.language).items()
        return any(n == value and len(name) > 2 and self.mentions(name) for name, n in months)

    @cached_property
    def scales(self) -> set[int]:
        """The factors of the scale words that it has anywhere."""
        return {factor for word, factor in self.words.scales.items() if self.mentions(word)}

    @cached_property
    def lone_scales(self) -> set[int]:
        """Those that may have no digits, as in "half a million"."""
        counted = {n.values[0] for n in self.numerals if n.unscaled and n.form is Form.DIGITS}
        return set() if len(counted) >= len(self.scales) else self.scales

    @cached_property
    def clocks(self) -> set[tuple[int, int]]:
        return {numeral.clock for numeral in self.numerals if numeral.clock}

    @cached_property
    def parts_of_no_clock(self) -> set[int | Decimal]:
        timeless = (n for n in self.numerals if not n.clock or ":" not in self.written(n))
        return {part for numeral in timeless for part in numeral.parts}

    @cached_property
    def years(self) -> set[int]:
        return {n for n in (*self.values, *self.parts) if isinstance(n, int) and 1000 < n < 2200}

    def forms_of_year(self, year: int) -> set[int]:
        """How its language may write a year, or the decade or century that the year begins."""
        if not 1000 < year < 2200:
            return set()
        forms = {year % 100, *dates.local_years(year, self.language)}
        return forms | {year // 100 + 1} if year % 10 == 0 else forms

    def is_late(self, numeral: Numeral) -> bool:
        around = self.around(numeral)
        return any(word in around for word in dates.late_hours(self.language))

    def is_divided(self, chain: str) -> bool:
        return sum(self.chains.get(n.start) == chain for n in self.numerals) > 1

    @cached_property
    def says_minus(self) -> bool:
        return any(map(self.mentions, self.words.below_zero))

    def new_numerals(self, other: "Side") -> list[Numeral]:
        theirs = other.values.keys()
        return [n for n in self.numerals[:MOST_EXAMINED] if theirs.isdisjoint(n.values)]

    def has_new(self, units: frozenset[Unit], other: "Side") -> bool:
        """Whether it has a number in one of the units that the other text lacks."""
        return any(self.measures[n.start] & units for n in self.new_numerals(other))

    def measure(self, numeral: Numeral) -> tuple[frozenset[Unit], Span]:
        """What the unit or currency beside a number may be, and the span of both."""
        names, start, end = UnitNames.of(self.language), numeral.start, numeral.end
        before = self.plain[max(start - 5, 0) : start]
        for at in range(len(before)):
            units = names.names.get(before[at:].strip().lower(), frozenset())
            is_whole = not before[at - 1 : at].isalnum() or not before[at].isalpha()
            is_suffix = before[:at].rstrip()[-1:].isdigit()
            if is_whole and not is_suffix and units and all(u.quantity == MONEY for u in units):
                return units, Span(start - len(before[at:].lstrip()), end)
        for gap in (_BEFORE_UNIT, _PREPOSITION)[: 1 + bool(numeral.unscaled)]:
            if found := gap.match(self.plain, end):
                units, length = names.at_start(self.plain[found.end() : found.end() + 32])
                if units:
                    return units, Span(start, found.end() + length)
        return frozenset(), Span(start, end)

    @cached_property
    def measures(self) -> dict[int, frozenset[Unit]]:
        """The units by each number's start. In "10 to 20 miles", both numbers are miles."""
        found: dict[int, frozenset[Unit]] = {}
        following = None
        for numeral in reversed(self.numerals):
            units = self.measure(numeral)[0] if numeral.form is not Form.MONTH else frozenset()
            if not units and following and following.start - numeral.end <= 5:
                units = found[following.start]
            found[numeral.start], following = units, numeral
        return found

    def names(self, units: frozenset[Unit], shortest: int = 1) -> bool:
        """Whether it has a name of one of the units anywhere."""
        return any(
            self.mentions(name)
            if len(name) > 3 or not name.isascii() or not name.isalpha()
            else name in self.bare_words
            for name in UnitNames.of(self.language).of_unit(units)
            if len(name) >= shortest or not self.language.has_spaces
        )
