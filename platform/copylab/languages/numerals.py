"""The numbers of a text, in digits, in words or in both, each with its possible readings.

A text is cut into atoms: digits, number words and scale words. Neighbouring atoms are added and
multiplied as in speech, so "3万5000", "35 thousand" and "35,000" have the same value.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from copylab.languages import dates, digits
from copylab.languages.digits import Value
from copylab.languages.language import Language
from copylab.languages.number_words import NumberWords, Scale
from copylab.languages.spelling import LETTER, bare

_ROMAN = re.compile(r"(?=[IVX])(X{0,3})(IX|IV|V?I{0,3})(?:e|er|ème|th)?")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_MONEY = re.compile(r"[$£¥₠-⃀][\d.,]+$")
_GAPS = frozenset(["", " ", "  ", "-", "‑", "\u2010"])
_LARGE = 999_999_999.0
_RANGE_GAP = 16  # characters, as in "3 to 4 million"


class Form(Enum):
    DIGITS = "digits"
    LABEL = "digits in a name, such as A4"
    WORD = "a cardinal number in words"
    ORDINAL = "an ordinal word or a Roman numeral"
    MONTH = "a month's name"
    HINT = "what is often no number, such as 'thousands', 'I' and 'May'"
    SCALE = "a scale word, while it is an atom"


@dataclass(slots=True)
class Numeral:
    start: int
    end: int
    form: Form
    values: tuple[Value, ...]  # the likeliest comes first
    parts: tuple[int | Decimal, ...] = ()  # the numbers that it may be instead, as of a date
    clock: tuple[int, int] | None = None
    unscaled: tuple[Value, ...] = ()  # 2 for "2 million"
    factor: int = 1  # and 1,000,000

    @property
    def has_digits(self) -> bool:
        return self.form is Form.DIGITS or self.form is Form.LABEL

    @property
    def quantities(self) -> list[int | Decimal]:
        return [value for value in self.values if not isinstance(value, str)]

    @property
    def size(self) -> float:
        """Its likeliest value. A date or a phone number counts as a large number."""
        return _LARGE if isinstance(self.values[0], str) else float(self.values[0])


class _Atom(NamedTuple):
    start: int
    end: int
    form: Form
    value: Value
    read: digits.Digits | None = None
    scale: Scale | None = None


class _Reader:
    def __init__(self, language: Language) -> None:
        self.words = words = NumberWords.of(language)
        self.marks, self.months = digits.decimal_marks(language), dates.months(language)
        self.is_spaced = language.has_spaces
        word = f"{LETTER}+"
        if not self.is_spaced:
            known = sorted({*words.values, *words.scales, *self.months}, key=len, reverse=True)
            starts = re.escape("".join({name[0] for name in known}))
            word = "[A-Za-z]+" + f"|(?=[{starts}])(?:{'|'.join(map(re.escape, known))})" * any(
                known
            )
        self.token = re.compile(f"({digits.PATTERN})|{word}", re.ASCII)
        self.meaning = lru_cache(1 << 16)(self._meaning)

    def _meaning(self, word: str) -> tuple[Form, int] | None:
        key, words = bare(word), self.words
        if key in words.scales:
            return Form.SCALE, words.scales[key]
        if roman := _ROMAN.fullmatch(word):
            return Form.ORDINAL if roman.end(2) > 1 else Form.HINT, 10 * len(
                roman[1]
            ) + _ROMAN_UNITS.index(roman[2])
        if key in words.values:
            return Form.ORDINAL if key in words.ordinals else Form.WORD, words.values[key]
        if key in self.months:
            return Form.MONTH, self.months[key][0]
        return (Form.WORD, -1) if key in words.beginnings else None

    def atoms(self, text: str) -> Iterator[_Atom]:
        done, after_number = 0, -9
        for token in self.token.finditer(text):
            if token.lastindex:
                start, after_number = token.span()
                read = digits.read(token[0], self.marks)
                form = Form.LABEL if _is_in_name(text, start) else Form.DIGITS
                yield _Atom(start, after_number, form, read.values[0], read)
                continue
            meaning = self.meaning(token[0])
            start = token.start()
            if (meaning is None and start - after_number > 2) or start < done:
                continue
            if meaning and meaning[0] is not Form.SCALE:
                done, (form, value) = self._longest(text, token, meaning)
                if value >= 0:
                    after_number = done
                    yield _Atom(start, done, form, value)
            elif scale := self.words.scale(bare(token[0][:40])):
                if start == after_number and _MONEY.search(text, max(start - 12, 0), start):
                    scale = scale._replace(is_certain=len(scale.factors) == 1)  # "$3m"
                after_number = token.end()
                yield _Atom(start, after_number, Form.SCALE, max(scale.factors), None, scale)

    def _longest(
        self, text: str, token: re.Match[str], meaning: tuple[Form, int]
    ) -> tuple[int, tuple[Form, int]]:
        """A number of several words, such as "quatre-vingt-dix"."""
        key, best = bare(token[0]), (token.end(), meaning)
        while key in self.words.beginnings and text[token.end() : token.end() + 1] in _GAPS:
            if not (following := self.token.match(text, token.end() + 1)):
                break
            token, key = following, key + bare(following[0])
            if key in self.words.values:
                best = token.end(), (Form.WORD, self.words.values[key])
        return best

    def continues(self, text: str, group: list[_Atom], atom: _Atom) -> bool:
        last = group[-1]
        gap = text[last.end : atom.start]
        if isinstance(last.value, str) or isinstance(atom.value, str) or len(group) > 12:
            return False
        is_joined = atom.form is Form.WORD and not last.read and gap.strip() in self.words.joiners
        if gap not in _GAPS and not is_joined:
            return False
        if Form.MONTH in (last.form, atom.form) or Form.HINT in (last.form, atom.form):
            return False
        if last.scale and not last.scale.is_certain:
            return False
        if atom.scale:
            return not last.scale or atom.value != last.value
        if last.read or (atom.read and not last.scale):
            return False
        figures = str(last.value or 1000)  # the zero of 两千零五 skips places
        room = 10 ** (len(figures) - len(figures.rstrip("0")))
        return (
            (atom.value > 0 or not gap)
            and atom.value < room
            and not (last.scale and self.words.scale_comes_first)
        )


def _is_in_name(text: str, start: int) -> bool:
    """As in "A4", "mp3" and "COVID-19"."""
    before = text[max(start - 12, 0) : start]
    if before.endswith("-"):
        return bool(before[-2:-1].isalpha() and before.split()[-1][0].isupper())
    return before[-1:].isupper() or before[-1:].islower()


def _terms(first: int | Decimal, group: list[_Atom], last_factor: int) -> list[int | Decimal]:
    """[30000, 5000] for "3万5000". A scale word multiplies the smaller terms before it."""
    terms = [first]
    for atom in group[1:]:
        value = last_factor if atom is group[-1] and atom.scale else atom.value
        assert not isinstance(value, str)
        if atom.scale:
            total = (
                terms.pop() if len(terms) == 1 and atom is group[1] and not group[0].scale else 0
            )
            while terms and terms[-1] < value:
                total += terms.pop()
            value *= total or 1
        terms.append(value)
    return terms


def _numeral(group: list[_Atom]) -> Numeral:
    first, last = group[0], group[-1]
    read = first.read or digits.Digits((first.value,))
    if len(group) == 1:
        return Numeral(first.start, first.end, first.form, *read)
    factors = sorted(last.scale.factors) if last.scale else [1]
    sums = [_terms(n, group, by) for n in read.values if not isinstance(n, str) for by in factors]
    values: tuple[Value, ...] = tuple(map(sum, sums))
    if last.scale and not last.scale.is_certain:
        numeral = _numeral(group[:-1])
        numeral.values += values
        numeral.factor = factors[0]
        return numeral
    if (
        not last.scale
        and group[-2].scale
        and group[-2].end == last.start
        and last.value in range(10)
    ):
        values += (values[0] - last.value + last.value * group[-2].value // 10,)  # 一万六 is 16,000
    parts = tuple(sums[0]) if len(sums[0]) > 1 else ()
    if first.scale and not last.scale and first.form is Form.SCALE:
        first = first._replace(form=Form.WORD)
    unscaled = read.values if group[1].scale else ()
    return Numeral(first.start, last.end, first.form, values, parts, None, unscaled, factors[0])


def _share_scale(first: Numeral, second: Numeral) -> None:
    """The 3 of "3 to 4 million" may be 3 million, and so may that of the Swahili "milioni 3"."""
    if isinstance(value := first.values[0], str):
        return
    if first.form is Form.SCALE and second.start - first.end < 2:
        second.values += tuple(value * n for n in second.values if not isinstance(n, str))
    elif not first.unscaled and (factor := second.factor) > 1:
        first.values += tuple(factor * n for n in first.values if not isinstance(n, str))


def _share_digits(first: Numeral, second: Numeral) -> None:
    """十四五 is "14 or 15", and 二〇一九 is 2019."""
    first.form = second.form = Form.HINT
    second.values += (int(first.size) // 10 * 10 + int(second.size),)


def _is_doubtful(numeral: Numeral, text: str) -> bool:
    """A month counts only beside digits. A capital in mid-sentence makes a name: "Nine News"."""
    before = text[max(numeral.start - 4, 0) : numeral.start]
    if numeral.form is Form.MONTH:
        return not any(map(str.isdigit, before + text[numeral.end : numeral.end + 3]))
    is_name = text[numeral.start : numeral.end].istitle() and before[-2:-1].isalpha()
    return numeral.form is Form.SCALE or (is_name and numeral.form is Form.WORD)


_reader = cache(_Reader)


def guess(text: str, language: Language) -> Iterator[Numeral]:
    """Words that begin as a number word does. Many are no numbers, such as "tennis"."""
    words = NumberWords.of(language)
    for word in re.finditer(f"{LETTER}{{4,40}}", text) if language.has_spaces else ():
        if not word[0].istitle() and (value := words.at_start(bare(word[0]))):
            yield Numeral(*word.span(), Form.WORD, (value,))


def find(text: str, language: Language) -> list[Numeral]:
    """`text` must be as `digits.plain` gives it."""
    reader = _reader(language)
    groups: list[list[_Atom]] = []
    for atom in reader.atoms(text):
        if groups and reader.continues(text, groups[-1], atom):
            groups[-1].append(atom)
        elif not atom.scale or atom.scale.is_certain:
            groups.append([atom])
    numerals = [_numeral(group) for group in groups]
    for first, second in zip(numerals, numerals[1:], strict=False):
        if second.start - first.end <= _RANGE_GAP:
            _share_scale(first, second)
        if second.start == first.end and first.form is second.form is Form.WORD:
            _share_digits(first, second)
    for numeral in numerals:
        if not numeral.has_digits and _is_doubtful(numeral, text):
            numeral.form = Form.HINT
    return numerals
