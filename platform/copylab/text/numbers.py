"""Numerals in running text. `1,000.5` and `1.000,5` are the same number."""

import re
from decimal import Decimal
from typing import NamedTuple

from copylab.languages.language import Language

NUMERAL = re.compile(r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,:]\d+)*")
_DIGITS = re.compile(r"\d+")
_GROUP_SPACE = re.compile(r"[ \u00a0\u202f\u2009'’]")
# By decimal mark: the forms of a number, with thousands grouped the Western or the Indian way.
_FORMS = {
    ".": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:\.\d{3})+)(?:,\d+)?"),
}
_DECIMAL_POINT = frozenset(
    "en zh yue ja ko he hi bn ta te ur gu kn ml mr ne th km my ms fil sw ga cy mt".split()
)


class Numeral(NamedTuple):
    text: str
    groups: tuple[str, ...]  # its runs of digits
    value: Decimal | None  # none for a date or a time

    def equals(self, other: "Numeral") -> bool:
        return self.groups == other.groups or (self.value is not None and self.value == other.value)


def _read(text: str, language: str | None) -> Numeral:
    """A number such as 1,500 is ambiguous. The language's own convention decides."""
    plain, value = _GROUP_SPACE.sub("", text), None
    has_point = language and Language.of(language).common_code in _DECIMAL_POINT
    for mark in ".," if has_point else ",.":
        if _FORMS[mark].fullmatch(plain):
            value = Decimal(plain.replace("," if mark == "." else ".", "").replace(mark, "."))
            break
    groups = tuple("".join(str(int(digit)) for digit in run) for run in _DIGITS.findall(text))
    return Numeral(text, groups, value)


def numerals(text: str, language: str | None) -> list[Numeral]:
    return [_read(found, language) for found in NUMERAL.findall(text)]


def is_reformatted(token: str, words: str, languages: tuple[str, str | None]) -> bool:
    """Whether a token is a number that `words` has too, in any format."""
    if not token[0].isdigit() or not NUMERAL.fullmatch(token):
        return False
    return any(map(_read(token, languages[0]).equals, numerals(words, languages[1])))
