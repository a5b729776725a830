"""Comparing the words of CLDR with those of running text, which are spelled more freely."""

import re
import unicodedata
from functools import cached_property, lru_cache

import regex

from copylab.languages.language import Language
from copylab.languages.vocabulary import fold

# Any letter or mark. `re` has no Unicode classes, but is quicker than `regex`.
LETTER = (
    r"[^\x00-@\[-`{-\xac\xae-\xbf\u05be\u061b\u061f\u066a-\u066c\u06d4\u0964\u2010-\u2bff"
    r"\u3000-\u3004\u3008-\u3020\u30fb，]"
)
_WORD = re.compile(f"{LETTER}+")
_VOWELS = re.compile("[aeiouyаеиіоуыэюяь]")
_ABJADS = ("Arab", "Hebr")
# Latin accents, Hebrew and Arabic vowel points, and the Indic nukta and nasal signs.
_OPTIONAL = regex.compile(r"[\u0300-\u036f\u05b0-\u05c7\u0640\u064b-\u065f\u093c\u09bc\p{Cf}]")
_VARIANTS = str.maketrans("ıँ’ʼ", "iं''")


def bare_text(text: str) -> str:
    """A text without case, accents and vowel points."""
    if text.isascii():
        return text.lower()
    return text.translate(_BARE_LETTERS)


class _BareLetters(dict[int, str]):
    """Letter by letter, because Python takes quadratic time to order a run of marks."""

    def __missing__(self, code: int) -> str:
        parts = _OPTIONAL.sub("", unicodedata.normalize("NFD", fold(chr(code))))
        return self.setdefault(code, parts.translate(_VARIANTS))


_BARE_LETTERS = _BareLetters()
bare = lru_cache(1 << 16)(bare_text)  # for words


def stem(word: str) -> str:
    """The part of a word that its inflected forms probably share."""
    return word if len(word) < 5 else word[:-1] if len(word) < 7 else word[:-2]


class Wording:
    """A text, in which to look for the words that `bare` gives."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.is_abjad = bare_text(text), language.script in _ABJADS
        self.has_spaces = language.has_spaces

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self.text))

    @cached_property
    def _beginnings(self) -> set[str]:
        return {_beginning(word) for word in self._words}

    def has(self, word: str) -> bool:
        """Whether it has the word, perhaps inflected, with a prefix or in a compound."""
        if len(word) < 3 and word.isascii() and word.isalpha():
            return word in self._words
        return (word[:-1] if self.is_abjad and len(word) == 4 else stem(word)) in self.text

    def has_start(self, word: str) -> bool:
        """The same, but a short word must begin one: "often" has no "ten"."""
        if not self.has(word) or len(word) > 5 or self.is_abjad or not self.has_spaces:
            return self.has(word)
        return any(own.startswith(stem(word)) for own in self._words)

    def has_like(self, word: str) -> bool:
        """Whether some word begins with the same consonants, as "pátém" does for "pět"."""
        if self.is_abjad:
            return word[: max(2, len(word) - 2)] in self.text
        return self.has(word) or _beginning(word) in self._beginnings


def _beginning(word: str) -> str:
    return word[0] + _VOWELS.sub("", word[1:8])[:1]
