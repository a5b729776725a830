"""The words for numbers in a language, from ICU's spelling rules and its compact formats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import icu
from anyascii import anyascii
from rapidfuzz.distance import Levenshtein, Prefix

from copylab.languages import cldr
from copylab.languages.language import WORD_BREAKER, Language
from copylab.languages.spelling import bare, bare_text, stem

LIBRARIES = (WORD_BREAKER, "anyascii", "rapidfuzz")  # the first is ICU
_BREAK = re.compile(r"[\s\u00ad\u200b-]+")
_LISTED = (*range(101), *range(200, 1000, 100), *range(1000, 10_000, 1000))
_POWERS = [10**power for power in range(2, 13)]
_NO_CONSONANT = re.compile(r"[^b-df-hj-np-tv-xz]|j|(.)(?=\1)")


class Scale(NamedTuple):
    factors: frozenset[int]
    is_certain: bool  # "million" is, but "m" may be metres


class NumberWords:
    """Get one with `NumberWords.of`. Words are keyed as `bare` gives them, without their breaks."""

    def __init__(self, language: Language) -> None:
        self.language, self.locale = language, cldr.locale_of(language)
        self.spellings = lru_cache(4096)(self._spellings)
        self.scale = lru_cache(1 << 14)(self._scale)

    @staticmethod
    @cache
    def of(language: Language) -> "NumberWords":
        return NumberWords(language)

    @cached_property
    def _rules(self) -> tuple[icu.RuleBasedNumberFormat, list[str]]:
        rules = icu.RuleBasedNumberFormat(icu.URBNFRuleSetTag.SPELLOUT, icu.Locale(self.locale))
        # ICU falls back on another language if it has no rules for this one.
        actual = rules.getLocale(icu.ULocDataLocaleType.ACTUAL_LOCALE).getLanguage()
        is_own = Language.of(actual or "und").common_code == icu.Locale(self.locale).getLanguage()
        count = rules.getNumberOfRuleSetNames() if is_own or actual == "no" else 0
        return rules, [rules.getRuleSetName(at) for at in range(count)]

    @property
    def can_spell(self) -> bool:
        return bool(self._rules[1])

    def _written(self, value: int, sort: str = "") -> set[str]:
        rules, names = self._rules
        return {
            rules.format(value, name)
            for name in names
            if sort in name and (not sort or "financial" not in name)
        }

    def _spellings(self, value: int, sort: str = "") -> frozenset[tuple[str, ...]]:
        """Each way to spell a value, in every case and gender, as its words."""
        written = map(bare_text, (_BREAK.sub(" ", text) for text in self._written(value, sort)))
        return frozenset(tuple(text.split()) for text in written if not any(map(str.isdigit, text)))

    @cached_property
    def values(self) -> dict[str, int]:
        """The numbers to 100, the hundreds and the thousands."""
        return {
            "".join(words): n for n in reversed(_LISTED) for words in self._spellings(n, "spellout")
        }

    @cached_property
    def _stems(self) -> dict[str, int]:
        return {w[: max(5, len(w) - 1)]: n for w, n in self.values.items() if 1 < n < 100}

    def at_start(self, word: str) -> int | None:
        """The number whose word, perhaps with another ending, begins a word."""
        starts = (word[:end] for end in range(len(word), 2, -1))
        return next((self._stems[start] for start in starts if start in self._stems), None)

    @cached_property
    def ordinals(self) -> frozenset[str]:
        def forms(sort: str) -> set[str]:
            return {"".join(words) for n in range(32) for words in self._spellings(n, sort)}

        return frozenset(forms("ordinal") - forms("cardinal"))

    @cached_property
    def beginnings(self) -> frozenset[str]:
        """The first words of the spellings that have several."""
        spelled = (words for n in _LISTED for words in self._spellings(n))
        return frozenset("".join(words[:at]) for words in spelled for at in range(1, len(words)))

    @cached_property
    def joiners(self) -> frozenset[str]:
        """Words such as "and" in "two hundred and five"."""
        spelled = self._spellings(205, "cardinal")
        inner = {word for words in spelled for word in words[1:-1]}
        return frozenset(inner - self.values.keys() - self.scales.keys())

    @cached_property
    def _and(self) -> re.Pattern[str]:
        pair = icu.ListFormatter.createInstance(icu.Locale(self.locale)).format(["0", "1"])
        return re.compile(rf" ?{re.escape(pair[1:-1].strip())} ?\D")

    def goes_on(self, text: str, end: int) -> bool:
        """Whether "and" follows a number, as in "2 and a half"."""
        return bool(self._and.match(text, end))

    @cached_property
    def below_zero(self) -> frozenset[str]:
        """The words for "minus" and "zero"."""
        five = min(self._spellings(5, "cardinal"), default=("",))[0]
        spelled = self._spellings(-5, "cardinal") | self._spellings(0, "cardinal")
        return frozenset({words[0].removesuffix(five) for words in spelled} | {"minus"})

    def _compact(self, length: str) -> Iterator[tuple[str, int, bool]]:
        """Each word of the compact formats, with its factor and whether it precedes the digits."""
        locales = self.locale, f"{self.locale}_IN", f"{self.locale}_PT"  # more scales
        for locale in set(locales) & set(cldr.regional_locales(self.language)):
            for keys, pattern in cldr.entries(
                locale, f"NumberElements/latn/{length}/decimalFormat"
            ):
                pattern = pattern.partition(";")[0]
                words = re.sub(r"[0'.]", " ", pattern).split()
                if len(words) == 1 and "0" in pattern:
                    factor = int(keys[0]) // 10 ** (pattern.count("0") - 1)
                    yield bare(words[0]), factor, not pattern.lstrip("\u200f").startswith("0")

    @cached_property
    def scales(self) -> dict[str, int]:
        """Words such as "hundred", "million", "万" and "crore"."""
        found = {}
        for power in reversed(_POWERS):
            for times in (1, 3):
                small = {"".join(words) for words in self._spellings(times)}
                for words in self._spellings(times * power, "cardinal"):
                    if self.language.is_cjk_unspaced:
                        words = tuple(words[0])
                    rest = [word for word in dict.fromkeys(words) if word not in small]
                    if len(rest) == 1 and (times == 1 or len(words) > 1):
                        found[rest[0]] = power
        length = "patternsShort" if self.locale[:2] in ("zh", "ja", "ko") else "patternsLong"
        found |= {word: factor for word, factor, _ in self._compact(length)}
        if self.locale == "en":
            found = NumberWords.of(Language.of("en_IN")).scales | found  # lakh and crore
        if self.language.is_cjk_unspaced:  # texts mix simplified and traditional characters
            ways = [icu.Transliterator.createInstance(way) for way in ("Hans-Hant", "Hant-Hans")]
            found |= {way.transliterate(word): n for word, n in found.items() for way in ways}
        return {word: n for word, n in found.items() if len(word) > 1 or not word.isascii()}

    @cached_property
    def scale_comes_first(self) -> bool:
        """As in the Swahili "milioni 5"."""
        return any(is_first for *_, is_first in self._compact("patternsLong"))

    @cached_property
    def _short_scales(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for words in (self, NumberWords.of(Language.of("en"))):
            for word, factor, _ in words._compact("patternsShort"):
                found[word].add(factor)
        return dict(found)

    def _scale(self, word: str) -> Scale | None:
        """What a word after a number may multiply it by."""
        if word in self.scales:
            return Scale(frozenset([self.scales[word]]), True)
        factors = set(self._short_scales.get(word, ()))
        if factors and len(word) > 2:
            return Scale(frozenset(factors), True)
        shared = {name: Prefix.similarity(word, name) for name in self.scales}
        most = max(shared.values(), default=0)
        for name, factor in self.scales.items():
            letters = iter(name)
            is_inflected = shared[name] == most >= len(stem(name))
            is_shortened = shared[name] and len(word) < 5 and all(c in letters for c in word)
            if is_inflected or (is_shortened and factor >= 1000):
                factors.add(factor)
        if not factors or len(word) < 3:
            factors |= {n for name, n in self.scales.items() if _is_variant(word, name)}
        if not factors and len(word) < 3 and self.locale != "en":  # "bn" is often left as it is
            return NumberWords.of(Language.of("en")).scale(word)
        if not factors and 3 < len(word) < 16:  # a loan that CLDR lacks, as मिलियन in Hindi
            sounds = _consonants(word)
            factors = {n for name, n in _international().items() if sounds.startswith(name)}
        return Scale(frozenset(factors), False) if factors else None


def _is_variant(word: str, name: str) -> bool:
    """CLDR has one spelling, but Vietnamese writes a billion as "tỷ" or "tỉ"."""
    if len(name) < 4:
        return len(word) == len(name) and word[:-1] == name[:-1] != ""
    return Levenshtein.distance(word, name) <= 1 + (word[:2] == name[:2])


def _consonants(word: str) -> str:
    return _NO_CONSONANT.sub("", anyascii(word).lower())


@cache
def _international() -> dict[str, int]:
    """The consonants of "million", "milliard", "billion" and "trillion"."""
    scales = NumberWords.of(Language.of("fr")).scales | NumberWords.of(Language.of("en")).scales
    return {_consonants(word): n for word, n in scales.items() if "illi" in word}
