"""How common a word is in a language, from wordfreq's lists.

wordfreq's own dictionary takes up to 100 MB a language, in every worker. Here a list is one sorted
array of 8 bytes a word: the word's hash, with its frequency in the lowest bits.
"""

import gzip
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, islice

import icu

from copylab.languages.caches import text_cache
from copylab.languages.language import Language
from copylab.languages.normal_forms import normalised

LIBRARY = "wordfreq"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060"))
_RARITY = 1023  # the bits that hold a word's frequency, in centibels below 1
# Only another name for the same language will do. CLDR's matching would give Luxembourgish and
# Swiss German the German list, because their speakers read German.
_LIST_NAMES = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh"}
_LONGEST_WORD = 100


@text_cache(1 << 16)
def fold(word: str) -> str:
    """A word without case and invisible characters, in one Unicode form."""
    return normalised("NFKC", word).translate(_INVISIBLE).casefold()


class Vocabulary:
    """Get one with `Vocabulary.of`. Its list is loaded when a word is first looked up."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.zipf = lru_cache(1 << 16)(self._zipf)

    @staticmethod
    @cache
    def of(language: Language) -> "Vocabulary | None":
        """None if there is no list for the language in its script."""
        import wordfreq

        code = _LIST_NAMES.get(language.common_code, language.common_code)
        usual = Language.of(language.common_code)
        in_script = (
            language.script == usual.script
            or (language.is_chinese and usual.is_chinese)
            or (code == "sh" and language.script in ("Latn", "Cyrl"))
        )
        return _named(code) if in_script and code in wordfreq.available_languages() else None

    @cached_property
    def rarest(self) -> float:
        """The Zipf frequency at which the list ends: 1 if it is large, and 3 if it is small."""
        import wordfreq

        return 1.0 if self.code in wordfreq.available_languages("large") else 3.0

    def commonest(self, count: int) -> list[str]:
        words = map(bytes.decode, chain.from_iterable(self._bands()))
        return list(islice(filter(lambda word: word[0].isalpha(), words), count))

    def _bands(self) -> Iterator[list[bytes]]:
        """The file is wordfreq's "cBpack": a header, then the words of each frequency in turn."""
        import msgpack
        import wordfreq

        with gzip.open(wordfreq.available_languages()[self.code]) as file:
            bands = msgpack.Unpacker(file, raw=True)
            bands.read_array_header()
            bands.skip()
            yield from bands

    @cached_property
    def _entries(self) -> "array[int]":
        import numpy as np

        entries = [
            np.fromiter(map(hash, words), np.int64, len(words)) & ~_RARITY | rarity
            for rarity, words in enumerate(self._bands())
        ]
        return array("q", np.sort(np.concatenate(entries)).tobytes())

    @cached_property
    def _spelling(self) -> Callable[[str], str]:
        """Writes a word as the list does."""
        from wordfreq.preprocess import preprocess_text

        if self.code == "zh":
            simplified = icu.Transliterator.createInstance("Hant-Hans").transliterate
            return lambda word: simplified(fold(word))
        return partial(preprocess_text, language="sr" if self.code == "sh" else self.code)

    def _zipf(self, word: str) -> float:
        """log10 of its uses in a billion words: 7 for "and", 3 for "kiln", 0 if it is unknown."""
        if len(word) > _LONGEST_WORD:
            return 0.0
        spelled = self._spelling(word.replace("\u00ad", "").replace("i\u0307", "i"))  # folded İ
        key = hash(spelled.encode(errors="replace")) & ~_RARITY
        at = bisect_left(self._entries, key)
        rarity = self._entries[at] - key if at < len(self._entries) else _RARITY + 1
        return (900 - rarity) / 100 if rarity <= _RARITY else 0.0


_named = cache(Vocabulary)  # zh and zh_TW share a list
