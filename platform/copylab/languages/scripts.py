"""Which scripts a word, a text and a language are written in, as ISO 15924 codes."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import icu

from copylab.languages.language import Language

HAN, LATIN = "Hani", "Latn"
# The codes that ISO 15924 defines as variants or mixtures of others.
_PARTS = {
    "Hans": (HAN,),
    "Hant": (HAN,),
    "Jpan": (HAN, "Hira", "Kana"),
    "Hrkt": ("Hira", "Kana"),
    "Kore": (HAN, "Hang"),
    "Aran": ("Arab",),
}
# The national character sets, which tell the forms of Chinese characters apart.
_CHARACTER_SETS = {"Hans": "gb2312", "Hant": "big5", "Jpan": "cp932"}
NEUTRAL = ("Zyyy", "Zinh")  # digits, marks and letters that many scripts share


@lru_cache(1 << 14)
def of_letter(letter: str) -> str:
    return str(icu.Script.getScript(ord(letter)).getShortName())


def of_word(word: str) -> str:
    """The script of its first letter that has one."""
    for letter in word:
        if (script := of_letter(letter)) not in NEUTRAL:
            return script
    return NEUTRAL[0]


def of_language(language: Language) -> tuple[str, ...]:
    return _PARTS.get(language.script, (language.script,))


@lru_cache(1 << 14)
def han_forms(letter: str) -> frozenset[str]:
    """Which of Hans, Hant and Jpan have a character: 问 is only Hans, and 人 is all three."""
    sets = _CHARACTER_SETS.items() if of_letter(letter) == HAN else ()
    return frozenset(form for form, encoding in sets if letter.encode(encoding, "ignore"))


def counted(words: Iterable[str]) -> Counter[str]:
    """How many of the words each script has."""
    return Counter(map(of_word, words))
