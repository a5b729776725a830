"""The smallest parts of the numbers in a text: digits, number words, scale words and months."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from copylab.languages import dates, digits
from copylab.languages.language import Language
from copylab.languages.number_words import NumberWords, Scale
from copylab.languages.spelling import LETTER, bare

GAPS = frozenset(["", " ", "  ", "-", "‑", "\u2010"])  # between the parts of one number
_ROMAN = re.compile(r"(?=[IVX])(X{0,3})(IX|IV|V?I{0,3})(?:e|er|ème|th)?")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_MONEY = re.compile(r"[$£¥₠-⃀][\d.,]+$")


class Form(Enum):
    DIGITS = "digits"
    LABEL = "digits in a name, such as A4"
    WORD = "a cardinal number in words"
    ORDINAL = "an ordinal word or a Roman numeral"
    MONTH = "a month's name"
    HINT = "what is often no number, such as 'thousands', 'I' and 'May'"
    SCALE = "a word that multiplies"


class Atom(NamedTuple):
    start: int
    end: int
    form: Form
    value: digits.Value
    read: digits.Digits | None = None
    scale: Scale | None = None


_Meaning = tuple[Form, int]
_UNFINISHED = Form.WORD, -1  # a word that is a number only with the next


def _is_in_name(text: str, start: int) -> bool:
    """As in "A4", "mp3" and "COVID-19"."""
    before = text[max(start - 12, 0) : start]
    if before.endswith("-"):
        return before[-2:-1].isalpha() and before.split()[-1][0].isupper()
    return before[-1:].isupper() or before[-1:].islower()


class _Reader:
    def __init__(self, language: Language) -> None:
        self.words = NumberWords.of(language)
        self.marks, self.months = digits.decimal_marks(language), dates.months(language)
        tokens = [f"({digits.NUMERAL.pattern})", f"{LETTER}{{1,60}}"]
        if not language.has_spaces:  # then only the known words can be told from the rest
            known = sorted({*self.words.values, *self.words.scales, *self.months}, key=len)
            tokens[1] = "[A-Za-z]{1,60}"
            if starts := re.escape("".join({word[0] for word in known})):
                tokens.append(f"(?=[{starts}])(?:{'|'.join(map(re.escape, reversed(known)))})")
        self.token = re.compile("|".join(tokens), re.ASCII)
        self.meaning = lru_cache(1 << 16)(self._meaning)

    def _meaning(self, word: str) -> _Meaning | None:
        key, words = bare(word), self.words
        if key in words.scales:
            return Form.SCALE, words.scales[key]
        if roman := _ROMAN.fullmatch(word):
            value = 10 * len(roman[1]) + _ROMAN_UNITS.index(roman[2])
            return Form.ORDINAL if roman.end(2) > 1 else Form.HINT, value
        if key in words.values:
            return Form.ORDINAL if key in words.ordinals else Form.WORD, words.values[key]
        if key in self.months:
            return Form.MONTH, self.months[key][0]
        return _UNFINISHED if key in words.beginnings else None

    def _longest(self, text: str, token: re.Match[str], meaning: _Meaning) -> Atom:
        """A number of several words, such as "quatre-vingt-dix", is one atom."""
        key, atom = bare(token[0]), Atom(*token.span(), *meaning)
        while key in self.words.beginnings and text[token.end() : token.end() + 1] in GAPS:
            if not (following := self.token.match(text, token.end() + 1)):
                break
            token, key = following, key + bare(following[0])
            if key in self.words.values:
                atom = Atom(atom.start, token.end(), Form.WORD, self.words.values[key])
        return atom

    def atoms(self, text: str) -> Iterator[Atom]:
        end = -3  # of the last atom
        for token in self.token.finditer(text):
            start = token.start()
            if start < end:
                continue
            if token.lastindex:
                end, read = token.end(), digits.read(token[0], self.marks)
                form = Form.LABEL if _is_in_name(text, start) else Form.DIGITS
                yield Atom(start, end, form, read.values[0], read)
            elif (meaning := self.meaning(token[0])) and meaning[0] is not Form.SCALE:
                if (atom := self._longest(text, token, meaning)).value != _UNFINISHED[1]:
                    end = atom.end
                    yield atom
            elif (meaning or start - end < 3) and (scale := self.words.scale(bare(token[0]))):
                if start == end and _MONEY.search(text, max(start - 12, 0), start):
                    scale = scale._replace(is_certain=len(scale.factors) == 1)  # as in "$3m"
                end = token.end()
                yield Atom(start, end, Form.SCALE, max(scale.factors), None, scale)


_reader = cache(_Reader)


def atoms(text: str, language: Language) -> Iterator[Atom]:
    """`text` must be as `digits.plain` gives it."""
    return _reader(language).atoms(text)
