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


def counted(words: Iterable[str]) -> Counter[str]:
    """How many of the words each script has."""
    return Counter(map(of_word, words))
