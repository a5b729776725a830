"""Signs that a text talks about the translation: it names a language, or quotes the source."""

import re
from functools import cached_property

import icu

from copylab.checks.interface import Pair
from copylab.languages.language import Language
from copylab.languages.normal_forms import normalised
from copylab.languages.phrases import locale_of

# Chat models fall back to English in every language pair, so this one word is worth knowing.
_TRANSLATION = re.compile(r"\btranslat(?:e|ed|ion)s?\b", re.IGNORECASE)
_QUOTED = re.compile(r"""["“„«「]\s?([^"“”„«»「」]{3,80}?)\s?["”“»」]""")


def _fold(text: str) -> str:
    return normalised("NFKC", text).casefold()


def _stem(name: str) -> str:
    """Without the ending that inflection changes: "немецкий" must find "на немецком"."""
    name = _fold(name)
    return name[: max(4, len(name) - 2)]


def _has_word(text: str, stem: str) -> bool:
    """In a script without capitals, such as Arabic or Chinese, it may start inside a word."""
    return bool(re.search(r"\b" * stem.islower() + re.escape(stem), text))


def quotes_source(remark: str, pair: Pair) -> bool:
    """Whether it puts words of the source in quotation marks, where the source has none."""
    source = _fold(pair.source.text)
    quotations = _QUOTED.findall(_fold(remark[:2000]))
    return not _QUOTED.search(source) and any(words in source for words in quotations)


class Cues:
    def __init__(self, source: Language, target: Language) -> None:
        self._languages = source, target

    @cached_property
    def _names(self) -> list[tuple[set[str], set[str]]]:
        """For both languages: their names, and the words of a source that account for a name."""
        readers = [*filter(None, map(locale_of, self._languages)), icu.Locale.getEnglish()]
        found = []
        for language in self._languages:
            locale = icu.Locale(language.common_code).addLikelySubtags()
            names = {locale.getDisplayLanguage(reader) for reader in readers}
            # So few Latin letters are a code in place of a name, or are part of other words.
            names = {name for name in names if len(name) > 3 or not name.isascii()}
            country = locale.getDisplayCountry(readers[0])
            stems = {_stem(name) for name in names}
            found.append((stems, {word[:4] for word in (*stems, _fold(country)) if word}))
        return found

    def are_in(self, remark: str, pair: Pair) -> bool:
        """Whether a part of the output has a cue that the source and references do not explain."""
        given = _fold(" ".join(text.text for text in (pair.source, *pair.references)))
        if _TRANSLATION.search(remark) and not _TRANSLATION.search(given):
            return True
        remark = _fold(remark)
        return any(
            any(_has_word(remark, name) for name in names)
            and not any(word in given for word in reasons)
            for names, reasons in self._names
        )
