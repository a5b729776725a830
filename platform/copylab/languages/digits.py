"""Numbers in digits: their separators, and what they can mean in a language."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import icu

from copylab.languages import cldr
from copylab.languages.caches import text_cache
from copylab.languages.language import Language
from copylab.languages.number_words import NumberWords

# A reading is a quantity, or digits that are only a label, such as a version or a phone number.
Value = int | Decimal | str

# It is matched against `plain` text. The first form has its thousands divided by spaces.
NUMERAL = re.compile(
    r"[1-9]\d{0,2}(?:[ ']\d{3}){1,7}(?!\d)(?:[.,٫]\d+)?"
    r"|\d{0,4}[¼-¾⅐-⅞]|\d{1,4} (?:[¼-¾⅐-⅞]|[1-7]/[2-8](?![\d/]))"
    r"|\d+(?:[.,:٫٬/⁄・]\d+|h[0-5]\d(?!\d))*"
)
_FRACTION = re.compile(r"(\d*?) ?(?:([¼-¾⅐-⅞])|(?<!\d)([1-9])[/⁄]([2-9]|10))")
_LONGEST = 28  # characters; anything longer is no quantity
_RUN = re.compile(r"\d+")
_CLOCK = re.compile(r"([01]?\d|2[0-4])[:.h]([0-5]\d)(?:[:.][0-5]\d)?")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.(?:0\d|1[0-2])")
# By decimal mark. Thousands are grouped the Western or the Indian way.
_QUANTITY = {
    ".": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:\.\d{3})+)(?:,\d+)?"),
}
_UNUSUAL = re.compile(r"(?![0-9])\d|[\uff01-\uff5e\u00a0\u2000-\u200f\u202a-\u202f\u2066-\u2069’،]")
_SAME = {"’": "'", "،": ",", "，": "，"}  # the Chinese comma divides clauses, and rarely digits


class Digits(NamedTuple):
    values: tuple[Value, ...]  # the likeliest comes first
    parts: tuple[int, ...] = ()  # if it may be several numbers, as a date or a score is
    clock: tuple[int, int] | None = None  # hour and minute


@cache
def _plain(letter: str) -> str:
    if letter.isdecimal():
        return str(unicodedata.decimal(letter))
    if letter in _SAME:
        return _SAME[letter]
    return unicodedata.normalize("NFKC", letter) if letter > "\uff00" else " "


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


def _fraction(whole: str, sign: str | None, above: str, below: str) -> Digits:
    share = unicodedata.numeric(sign) if sign else int(above) / int(below)
    parts = () if sign else tuple(int(part) for part in (whole, above, below) if part)
    return Digits((int(whole or 0) + Decimal(f"{share:.3g}"),), parts)


def _one_run(text: str) -> Digits:
    """Digits with a leading zero are a label, or a time such as 0530."""
    if len(text) < 3 or text[0] != "0":
        return Digits((int(text),))
    is_time = len(text) == 4 and text[2] < "6"
    return Digits((text,), clock=divmod(int(text), 100) if is_time else None)


def _may_be_several(text: str, runs: list[str], marks: str, is_quantity: bool) -> bool:
    if not is_quantity:  # a date's parts may change places, but those of the version 2.4.1 may not
        return not (text.count(".") > 1 and len(runs[0]) < 4 and len(runs[-1]) == 1)
    mark = text[len(runs[0])]
    is_list = mark == "," and mark not in marks and len(runs[1]) != 3  # "1,2" in English
    return (
        is_list or mark in " ・" or bool(_CLOCK.fullmatch(text) or _DAY_AND_MONTH.fullmatch(text))
    )


@text_cache(1 << 14)
def read(text: str, marks: str) -> Digits:
    """`text` matches `NUMERAL`, and `marks` are the language's decimal marks."""
    if len(text) > _LONGEST:
        return Digits((text,))
    if fraction := _FRACTION.fullmatch(text):
        return _fraction(*fraction.groups())
    if len(runs := _RUN.findall(text)) == 1:
        return _one_run(text)
    values, parts, clock = _quantities(text, marks), tuple(map(int, runs)), _CLOCK.fullmatch(text)
    return Digits(
        tuple(values) or (".".join(map(str, parts)),),
        parts if _may_be_several(text, runs, marks, bool(values)) else (),
        (parts[0], parts[1]) if clock else None,
    )


def is_reformatted(token: str, words: str, languages: tuple[str, str | None]) -> bool:
    """Whether a token is a number that `words` has in digits too, in any format."""
    if not token[0].isdigit() or not NUMERAL.fullmatch(token := plain(token)):
        return False
    own, other = (decimal_marks(Language.of(tag or languages[0])) for tag in languages)
    number = read(token, own)
    return any(
        not set(number.values).isdisjoint(read(found, other).values)
        or _RUN.findall(token) == _RUN.findall(found)
        for found in NUMERAL.findall(plain(words))
    )
