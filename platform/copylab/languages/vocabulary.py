"""How common a word is in a language, from wordfreq's lists."""

import unicodedata
from functools import cache, lru_cache

from copylab.languages.language import Language

LIBRARY = "wordfreq"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060"))


@lru_cache(1 << 16)
def fold(word: str) -> str:
    """A word without case and invisible characters, in one Unicode form."""
    return unicodedata.normalize("NFKC", word).translate(_INVISIBLE).casefold()


class Vocabulary:
    """Get one with `Vocabulary.of`. Its list is loaded when a word is first looked up."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.zipf = lru_cache(1 << 16)(self._zipf)

    @staticmethod
    @cache
    def of(language: Language) -> "Vocabulary | None":
        """None if there is no list for the language in its script."""
        import langcodes
        import wordfreq

        lists = list(wordfreq.available_languages())
        code, distance = langcodes.closest_match(language.bcp47, lists)
        code = language.common_code if language.is_chinese else code if distance < 10 else "und"
        return Vocabulary(code) if code in lists else None

    def _zipf(self, word: str) -> float:
        """log10 of its uses in a billion words: 7 for "and", 3 for "kiln", 0 if it is unknown."""
        import wordfreq
        from wordfreq.preprocess import preprocess_text

        frequency = wordfreq.get_frequency_dict(self.code).get(preprocess_text(word, self.code))
        return wordfreq.freq_to_zipf(frequency) if frequency else 0.0
