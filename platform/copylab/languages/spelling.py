"""Comparing the words of CLDR with those of running text, which are spelled more freely."""

import unicodedata
from functools import lru_cache

import regex

from copylab.languages.vocabulary import fold

# Latin accents, Hebrew and Arabic vowel points, and the Indic nukta and nasal signs.
_OPTIONAL = regex.compile(r"[\u0300-\u036f\u05b0-\u05c7\u0640\u064b-\u065f\u093c\u09bc\p{Cf}]")
_VARIANTS = str.maketrans("ıँ’ʼ", "iं''")


def bare_text(text: str) -> str:
    """A text without case, accents and vowel points."""
    if text.isascii():
        return text.lower()
    # Letter by letter, because Python takes quadratic time to order a run of marks.
    return "".join(map(_bare_letter, text))


@lru_cache(1 << 14)
def _bare_letter(letter: str) -> str:
    parts = _OPTIONAL.sub("", unicodedata.normalize("NFD", fold(letter)))
    return parts.translate(_VARIANTS)


bare = lru_cache(1 << 16)(bare_text)  # for words


def stem(word: str) -> str:
    """The part of a word that its inflected forms probably share."""
    return word if len(word) < 5 else word[:-1] if len(word) < 7 else word[:-2]
