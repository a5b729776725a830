"""Numbers and URLs in running text. `1,000.5` and `1.000,5` are the same number."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from copylab.languages.language import Language

# In a script without spaces, the sentence goes on right after the address.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef"
_URL = re.compile(
    rf"""(?:https?://|www\.)[^\s<>"“”„«»{_UNSPACED}]*[^\s<>"“”„«».,;:!?)\]'’{_UNSPACED}]""",
    re.IGNORECASE,
)
_NUMERAL = re.compile(
    r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,:]\d+)*"
)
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


class Literal(NamedTuple):
    kind: str
    text: str
    found: bool  # in the output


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
    return [_read(found, language) for found in _NUMERAL.findall(text)]


def is_reformatted(token: str, words: str, languages: tuple[str, str | None]) -> bool:
    """Whether a token is a number that `words` has too, in any format."""
    if not token[0].isdigit() or not _NUMERAL.fullmatch(token):
        return False
    return any(map(_read(token, languages[0]).equals, numerals(words, languages[1])))


def _take(number: Numeral, offered: list[Numeral]) -> bool:
    found = next((other for other in offered if number.equals(other)), None)
    if found:
        offered.remove(found)
    return found is not None


def _parts(number: Numeral) -> list[Numeral]:
    """A date, a time or `5 100` may be several numbers."""
    if number.value is not None and " " not in number.text:
        return []
    return [Numeral(run, (run,), Decimal(run)) for run in number.groups]


def literals(source: str, output: str, languages: tuple[str, str | None]) -> Iterator[Literal]:
    """Give each URL and number of the source, with whether the output has it."""
    offered_urls = Counter(_URL.findall(output))
    for url in _URL.findall(source):
        offered_urls[url] -= 1
        yield Literal("url", url, offered_urls[url] >= 0)
    wanted = numerals(_URL.sub(" ", source), languages[0])
    offered = numerals(_URL.sub(" ", output), languages[1]) if wanted else []
    whole = [_take(number, offered) for number in wanted]
    rest = [part for number in offered for part in _parts(number) or [number]]
    for number, found in zip(wanted, whole, strict=True):
        parts = _parts(number) or [number]
        yield Literal("number", number.text, found or all(_take(part, rest) for part in parts))
