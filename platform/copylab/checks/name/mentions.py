"""Finding the names in a text, without a tagger.

A name is a run of capitalised words, or a place that CLDR lists. Word frequencies say which of its
words a translation will keep: `Marlowe` is about as frequent in Spanish and Finnish text as in
English, but `Committee` is not.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple, cast

import regex
from anyascii import anyascii

from copylab.checks.text import Span, Text, Word
from copylab.languages.gazetteer import Gazetteer
from copylab.languages.language import Language
from copylab.languages.vocabulary import Vocabulary

_ENGLISH = Language.of("en")
_ABROAD = ("es", "fi", "fr")  # the first two that are not the text's own language
_ENGLISH_ENDINGS = ("s", "es", "ed", "ing", "ly")
_DERIVED = ("tion", "ity", "ment", "ness", "ism", "ist", "ists", "ian", "ians", "ic", "ous")
# These are Zipf values, so a gap of 1 means ten times as frequent at home as abroad.
_SURE_GAP, _LIKELY_GAP = 1.0, 1.4
_UNKNOWN, _RARE, _UNCOMMON, _COMMON = 2.5, 3.0, 4.2, 5.0
_SHORTEST, _LONGEST = 3, 11  # a longer word may be rare only because it is inflected or a compound
_MOST_NAMES = 100  # in a longer text, some word sounds like any name
_SENTENCE_BREAK = regex.compile(r"[\p{Sentence_Terminal}:;…\p{Quotation_Mark}¿¡|•\n\t]|\s\p{Pd}")
_INSIDE_NAME = regex.compile(r"[\s\p{Cf}]*+|[-‐‑'’]")


class Kept(IntEnum):
    """How likely a translation is to keep a word, in some spelling."""

    NO = 0
    PERHAPS = 1  # an acronym, or a common word with a capital
    LIKELY = 2
    SURELY = 3


class Name(NamedTuple):
    words: tuple[Word, ...]
    kept: tuple[Kept, ...]  # of each word
    language: Language
    place: str | None = None

    @property
    def span(self) -> Span:
        return Span(self.words[0].start, self.words[-1].end)

    @property
    def core(self) -> list[Word]:
        """The words that identify it: `Marlowe` in `Judge Marlowe`."""
        least = min(max(self.kept), Kept.LIKELY)
        return [word for word, kept in zip(self.words, self.kept, strict=True) if kept >= least]

    @property
    def parts(self) -> list["Name"]:
        """Each of several words that is a name by itself, such as a first name and a surname."""
        if self.place or len(self.words) == 1:
            return []
        sure = [w for w, kept in zip(self.words, self.kept, strict=True) if kept == Kept.SURELY]
        return [Name((word,), (Kept.SURELY,), self.language) for word in sure]

    @property
    def sureness(self) -> Kept:
        """A name that ends in a common word, such as `Central Park`, may be translated whole."""
        return min(max(self.kept), Kept(min(self.kept[-1] + 1, Kept.SURELY)))


def has_case(language: Language) -> bool:
    return language.script in ("Latn", "Cyrl", "Grek", "Armn")


@cache
def _lists_abroad(language: Language) -> list[Vocabulary]:
    others = [Language.of(code) for code in _ABROAD if code != language.common_code]
    return [vocabulary for other in others[:2] if (vocabulary := Vocabulary.of(other))]


def _frequencies(word: str, language: Language) -> tuple[float, float]:
    """A word's frequency in its own language, and abroad."""
    spellings, own = {word, anyascii(word)}, Vocabulary.of(language)
    abroad = [max(map(known.zipf, spellings)) for known in _lists_abroad(language)]
    return own.zipf(word) if own else max(abroad), min(abroad)


def _is_english_word(word: str, frequency: float) -> bool:
    """`Island` is frequent abroad, but `islands` is not. Nor is `throne`, as `Thrones` is."""
    word = word.lower()
    forms = [word + ending for ending in _ENGLISH_ENDINGS] + [word.removesuffix("s")]
    least = max(frequency - _LIKELY_GAP, 2.0)
    for form in forms:
        if form != word and (at_home := _english().zipf(form)) > least:
            if at_home - _frequencies(form, _ENGLISH)[1] > _LIKELY_GAP:
                return True
    return len(word) > 6 and word.endswith(_DERIVED)


def _english() -> Vocabulary:
    return cast(Vocabulary, Vocabulary.of(_ENGLISH))


@lru_cache(1 << 16)
def _kept(word: str, language: Language, capital_tells: bool) -> Kept:
    """A capital tells nothing at the start of a sentence, in a headline, or in German."""
    if len(word) == 1 or word.lower() in Gazetteer.of(language).calendar:
        return Kept.NO
    if word[1].isupper() or not word.isalpha():
        return Kept.PERHAPS
    if not has_case(language):
        language = _ENGLISH  # a word in Latin letters, in Chinese or Hindi
    at_home, abroad = _frequencies(word, language)
    gap = at_home - abroad if abroad else _COMMON
    has_list = Vocabulary.of(language) is not None
    is_english = language.common_code == "en"
    as_word = Kept.PERHAPS if capital_tells else Kept.NO
    if len(word) < _SHORTEST or at_home > _COMMON or not (has_list or capital_tells):
        return as_word
    if (is_english or gap <= _LIKELY_GAP) and _is_english_word(word, _english().zipf(word)):
        return Kept.PERHAPS if gap <= _SURE_GAP else as_word
    if gap <= _SURE_GAP:
        return Kept.SURELY if len(word) > _SHORTEST else Kept(as_word + 1)
    if not has_list:
        return as_word
    if not capital_tells:
        is_unknown = at_home < _UNKNOWN and not Gazetteer.of(language).capitalises_nouns
        is_likely = gap <= _LIKELY_GAP and at_home < _UNCOMMON
        return Kept.LIKELY if is_likely or (is_unknown and is_english) else Kept.PERHAPS if is_unknown else Kept.NO
    if at_home < _RARE:
        return Kept.SURELY if len(word) <= _LONGEST else Kept.LIKELY
    is_likely = gap <= _LIKELY_GAP or (not is_english and at_home < _UNCOMMON)
    return Kept.LIKELY if is_likely else Kept.PERHAPS


def _runs(text: Text) -> Iterator[tuple[list[Word], bool]]:
    """Each run of words with capitals, and whether it starts a sentence."""
    run: list[Word] = []
    starts, end = True, 0
    for word in text.words:
        if word.text != word.text.lower():
            gap = text.text[end : word.start]
            if run and not _INSIDE_NAME.fullmatch(gap):
                yield run, starts
                run = []
            if not run:
                starts = not end or bool(_SENTENCE_BREAK.search(gap))
            run.append(word)
        elif run:
            yield run, starts
            run = []
        end = word.end
    if run:
        yield run, starts


def _capitalised(text: Text) -> Iterator[Name]:
    language, gazetteer = text.language, Gazetteer.of(text.language)
    is_headline = not any(len(word.text) > 4 and word.text.islower() for word in text.words)
    tells = not is_headline and not gazetteer.capitalises_nouns
    for run, starts in _runs(text):
        folded, at = [word.folded for word in run], 0
        words: list[Word] = []
        kept: list[Kept] = []
        while at < len(run):
            found = gazetteer.place_at(folded, at, inflected=True)
            if found and (len(run[at].text) > 2 or run[at].text.isupper()):
                place, length = found
                yield Name(
                    tuple(run[at : at + length]), (Kept.SURELY,) * length, text.language, place
                )
                at += length
                continue
            if how := _kept(run[at].text, language, tells and bool(at or not starts)):
                words.append(run[at])
                kept.append(how)
            at += 1
        if words:
            yield Name(tuple(words), tuple(kept), language)


def _places(text: Text) -> Iterator[Name]:
    gazetteer, folded = Gazetteer.of(text.language), [word.folded for word in text.words]
    for at in range(len(folded)):
        if found := gazetteer.place_at(folded, at, inflected=False):
            place, length = found
            yield Name(
                tuple(text.words[at : at + length]), (Kept.SURELY,) * length, text.language, place
            )


def names(text: Text) -> list[Name]:
    found = list(_capitalised(text))
    if not has_case(text.language):
        found += _places(text)
    return found[:_MOST_NAMES]
