"""How likely a translation is to keep a capitalised word, from word frequencies.

`Marlowe` is about as frequent in Spanish and Finnish text as in English, so it is a name that
other languages keep. `Committee` and `Scotland` are far more frequent at home, so they are
translated. A rare word whose capital needs an explanation is a name too.
"""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

from anyascii import anyascii

from copylab.languages import sounds
from copylab.languages.caches import text_cache
from copylab.languages.gazetteer import Gazetteer
from copylab.languages.language import Language
from copylab.languages.vocabulary import Vocabulary, fold

ENGLISH = Language.of("en")
_ABROAD = ("es", "fi", "fr")  # the first two that are not the word's own language
# These are Zipf values, so a gap of 1 means ten times as frequent at home as abroad.
_SURE_GAP, _LIKELY_GAP = 1.0, 1.4
_UNKNOWN, _RARE, _UNCOMMON, _COMMON = 2.5, 3.0, 4.2, 5.5
_COMMON_NOUN = 5.1  # German `Auto` is frequent abroad too, but no name is this frequent
_SHORTEST, _LONGEST = 3, 11  # a longer word may be rare only because it is a compound

# English words are quoted in every language, so their frequencies alone do not give them away.
_INFLECTIONS = ("s", "es", "ed", "ing", "ly")
_DERIVATIONS = (
    "tion",
    "ity",
    "ment",
    "ism",
    "ist",
    "ian",
    "ean",
    "can",
    "ic",
    "ia",
    "id",
    "ify",
    "u",
)


class Kept(IntEnum):
    """Whether a translation keeps a word, in some spelling."""

    NO = 0
    PERHAPS = 1  # an acronym, or a common word with a capital
    LIKELY = 2
    SURELY = 3


class _Frequency(NamedTuple):
    at_home: float
    gap: float  # how much rarer it is abroad


@cache
def _lists_abroad(language: Language) -> list[Vocabulary]:
    others = [Language.of(code) for code in _ABROAD if code != language.common_code]
    return [known for other in others[:2] if (known := Vocabulary.of(other))]


def _frequency(word: str, language: Language) -> _Frequency:
    spellings, own = {word, anyascii(word)}, Vocabulary.of(language)
    abroad = [max(map(known.zipf, spellings)) for known in _lists_abroad(language)]
    at_home = own.zipf(word) if own else max(abroad)
    return _Frequency(at_home, at_home - min(abroad) if all(abroad) else _COMMON)


def _is_native(word: str, language: Language, least: float) -> bool:
    known = Vocabulary.of(language)
    is_frequent = known is not None and known.zipf(word) > least
    return is_frequent and _frequency(word, language).gap > _LIKELY_GAP


def _is_compound(first: str, second: str) -> bool:
    """`Pawnshop` is rare, but its parts are not."""
    return _is_native(second, ENGLISH, 4.5) and _frequency(first, ENGLISH).at_home > 3.3


def _is_english_word(word: str) -> bool:
    """`Island` and `Thrones` are frequent abroad, but `islands` and `throne` are not."""
    singular = word.removesuffix("s")
    forms = {singular, *(word + ending for ending in _INFLECTIONS)} - {word}
    least = max(_frequency(word, ENGLISH).at_home - _LIKELY_GAP, 2.0)
    if any(_is_compound(word[:at], word[at:]) for at in range(3, len(word) - 2)):
        return True
    is_derived = len(singular) > 6 and singular.endswith(_DERIVATIONS)
    return is_derived or any(_is_native(form, ENGLISH, least) for form in forms)


def _is_plural(word: str, frequency: float) -> bool:
    return word.endswith("s") and _frequency(word[:-1], ENGLISH).at_home > frequency + 0.3


def _has_common_stem(word: str, language: Language) -> bool:
    return any(_is_native(word[:end], language, 3.5) for end in range(4, len(word)))


def kept_in_english(word: str, language: Language, kept: Kept) -> Kept:
    """English is more likely to keep a word that it has too, as `NCAA` or `Labour` in French."""
    in_english, own = _frequency(word, ENGLISH).at_home, Vocabulary.of(language)
    if own is None or in_english <= max(_UNKNOWN, own.zipf(word) - 0.5):
        return kept
    if word.isupper():
        return Kept.SURELY if len(word) >= _SHORTEST else kept
    # A short word or a German noun may be spelled like an English word by chance.
    is_chance = len(word) <= _SHORTEST or Gazetteer.of(language).capitalises_nouns
    return kept if is_chance else Kept(min(kept + 1, Kept.SURELY))


@text_cache(1 << 16)
def kept(word: str, language: Language, capital_tells: bool) -> Kept:
    """A capital tells nothing at the start of a sentence, in a headline, or in German."""
    is_numeral = not word.strip("IVX")
    if len(word) == 1 or is_numeral or word.lower() in Gazetteer.of(language).calendar:
        return Kept.NO
    if not word[1:].islower() or not fold(word).isalpha() or len(word) > sounds.LONGEST:
        return Kept.PERHAPS
    word, as_word = fold(word), Kept.PERHAPS if capital_tells else Kept.NO
    at_home, gap = _frequency(word, language)
    has_list, is_english = Vocabulary.of(language) is not None, language.common_code == "en"
    if len(word) < _SHORTEST or at_home > _COMMON or not (has_list or capital_tells):
        return as_word
    is_noun = Gazetteer.of(language).capitalises_nouns
    if is_noun and at_home > _COMMON_NOUN:
        return Kept.NO
    could_be_name = gap <= _LIKELY_GAP or (is_english and at_home < _RARE)
    if could_be_name and _is_english_word(word):
        return Kept.PERHAPS if gap <= _SURE_GAP else as_word
    if is_english and could_be_name and _is_plural(word, at_home):
        return Kept.LIKELY
    if gap <= _SURE_GAP:
        return Kept.SURELY if len(word) > _SHORTEST else Kept(as_word + 1)
    if not has_list:
        return as_word
    if capital_tells and at_home < _RARE:
        is_plain = len(word) <= _LONGEST and (is_english or not _has_common_stem(word, language))
        return Kept.SURELY if is_plain else Kept.LIKELY
    if capital_tells:  # English capitalises many more common words than other languages do
        is_likely = gap <= _LIKELY_GAP or (at_home < _UNCOMMON and not is_english)
        return Kept.LIKELY if is_likely else Kept.PERHAPS
    if (gap <= _LIKELY_GAP and at_home < _UNCOMMON) or (is_english and at_home < _UNKNOWN):
        return Kept.LIKELY
    in_english = _frequency(word, ENGLISH).at_home  # its list has the most names
    if (
        not is_english
        and in_english >= max(1.5, at_home - _SURE_GAP)
        and not _is_english_word(word)
    ):
        return Kept.LIKELY
    return Kept.PERHAPS if at_home < _UNKNOWN and not is_noun else Kept.NO
