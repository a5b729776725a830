"""Numbers in digits: their separators, and what they can mean in a language."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import icu

from copylab.languages import cldr
from copylab.languages.language import Language
from copylab.languages.number_words import NumberWords

# A reading is a quantity, or digits that are only a label, such as a version or a phone number.
Value = int | Decimal | str

# It is matched against `plain` text. The first form has its thousands divided by spaces.
PATTERN = (
    r"[1-9]\d{0,2}(?:[ ']\d{3}){1,7}(?!\d)(?:[.,٫]\d+)?"
    r"|\d{0,4}[¼-¾⅐-⅞]|\d{1,4} (?:[¼-¾⅐-⅞]|[1-7]/[2-8](?![\d/]))"
    r"|\d+(?:[.,:٫٬/⁄・]\d+|h[0-5]\d(?!\d))*"
)
_FRACTION = re.compile(r"(\d*?) ?(?:([¼-¾⅐-⅞])|(?<!\d)([1-9])[/⁄]([2-9]|10))")
_LONGEST = 24  # more digits than this are no quantity
_RUN = re.compile(r"\d+")
_CLOCK = re.compile(r"([01]?\d|2[0-4])[:.h]([0-5]\d)(?:[:.][0-5]\d)?")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.(?:0\d|1[0-2])")
# By decimal mark. Thousands are grouped the Western or the Indian way.
_QUANTITY = {
    ".": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:\.\d{3})+)(?:,\d+)?"),
}
_UNUSUAL = re.compile(
    r"(?![0-9])\d|[\uff01-\uff5e\u00a0\u2000-\u200f\u202a-\u202f\u2066-\u2069’−،]"
)
_SAME = {"’": "'", "،": ",", "，": "，", "−": "−"}


class Digits(NamedTuple):
    values: tuple[Value, ...]  # the likeliest comes first
    parts: tuple[int, ...] = ()  # if it may be several numbers, as a date or a score is
    clock: tuple[int, int] | None = None  # hour and minute


@cache
def _plain(letter: str) -> str:
    if letter.isdecimal():
        return str(unicodedata.decimal(letter))
    return _SAME.get(letter) or (
        unicodedata.normalize("NFKC", letter) if letter > "\uff00" else " "
    )


def plain(text: str) -> str:
    """A text of the same length with ASCII digits, spaces and punctuation."""
    return text if text.isascii() else _UNUSUAL.sub(lambda found: _plain(found[0]), text)


@cache
def decimal_marks(language: Language) -> str:
    """The decimal marks in common use. Spanish has both, unless the tag names a country."""
    locales = cldr.regional_locales(language)
    if not NumberWords.of(language).can_spell:  # small languages often follow a larger one
        return ".,"
    symbols = (icu.DecimalFormatSymbols(icu.Locale(f"{name}@numbers=latn")) for name in locales)
    marks = [of.getSymbol(icu.DecimalFormatSymbols.kDecimalSeparatorSymbol) for of in symbols]
    common = [mark for mark, count in Counter(marks).items() if 3 * count > len(marks)]
    return "".join(dict.fromkeys([marks[0], *common]))


def _quantities(text: str, marks: str) -> list[Value]:
    """The language's decimal mark decides only if there is doubt, as in 1,500."""
    if "٫" in text or "٬" in text:
        text, marks = text.replace("٫", ".").replace("٬", ","), ".," if "٬" not in text else "."
    text = text.replace(" ", "").replace("'", "").replace("・", ".")
    fitting = [mark for mark in dict.fromkeys(marks + ".,") if _QUANTITY[mark].fullmatch(text)]
    return [
        Decimal(text.replace("," if mark == "." else ".", "").replace(mark, "."))
        for mark in [mark for mark in fitting if mark in marks] or fitting
    ]


@lru_cache(1 << 14)
def read(text: str, marks: str) -> Digits:
    """`text` matches `PATTERN`, and `marks` are the language's decimal marks."""
    runs = _RUN.findall(text)
    if fraction := _FRACTION.fullmatch(text):
        whole, sign, above, below = fraction.groups()
        share = unicodedata.numeric(sign) if sign else int(above) / int(below)
        return Digits(
            (int(whole or 0) + Decimal(f"{share:.3g}"),), tuple(map(int, runs)) * (not sign)
        )
    if max(map(len, runs)) > _LONGEST:
        return Digits((text,))
    if len(runs) == 1:
        if len(text) < 3 or text[0] != "0":
            return Digits((int(text),))
        return Digits(
            (text,), (), (int(text[1]), int(text[2:])) if len(text) == 4 and text[2] < "6" else None
        )
    values = _quantities(text, marks) if len(text) <= 2 * _LONGEST else []
    clock = _CLOCK.fullmatch(text)
    is_odd = len(runs) == 2 and text[len(runs[0])] not in marks and len(runs[1]) != 3  # as "1,2"
    is_version = text.count(".") > 1 and len(runs[0]) < 4 and len(runs[-1]) == 1
    has_parts = (
        (not values and not is_version) or clock or " " in text or _DAY_AND_MONTH.fullmatch(text)
    )
    has_parts = has_parts or (is_odd and "." not in text and "٫" not in text)
    return Digits(
        tuple(values) or (".".join(str(int(run)) for run in runs),),
        tuple(map(int, runs)) if has_parts else (),
        (int(clock[1]), int(clock[2])) if clock else None,
    )
