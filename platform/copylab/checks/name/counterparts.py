"""Seeking a name in another text, in any form that a translation may give it.

Its counterpart may be the name itself, a compound that holds it, a word that sounds like it, what
CLDR calls the same place or its people, or the words that an acronym stands for.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

import regex

from copylab.checks.encoder import Meaning
from copylab.checks.name import mentions
from copylab.checks.name.mentions import Name
from copylab.checks.text import Text, Word
from copylab.languages import sounds
from copylab.languages.gazetteer import Gazetteer, stem
from copylab.languages.language import Language
from copylab.languages.sounds import Sounds, romanised
from copylab.languages.vocabulary import Vocabulary, fold

# Distances. Up to SAME, chance explains few matches. Beyond FAR, few transliterations lie.
SAME, CLOSE, NEAR, FAR = 0.12, 0.15, 0.2, 0.28
_UNLIKELY = 0.12  # is added for a word that does not look like a name
_COMMON, _COMMON_UNSPACED = 4.0, 4.7  # Zipf values. Syllables of names are often words in Chinese
_RUN_TOGETHER = 9  # a longer word without capitals may be several, whose spaces were lost
_SYLLABLES = 8  # ICU cuts a Chinese or Thai name that it does not know into syllables
_SHORTEST_PART = 4  # of a compound
# In a very long text, some word sounds like any name, so only the first names are sought.
_MOST_NAMES, _MOST_LETTERS = 100, 200_000
_HAN = regex.compile(r"\p{Han}")
_HANGUL = regex.compile(r"\p{Hangul}")
_NEVER_FOREIGN = regex.compile(r"[\p{Han}\p{Hiragana}]")  # in Japanese
_EAST_ASIAN = regex.compile(r"(?:(?:[scz]h|ts|[kstp]{2}|.y|[^aeioulv])?[aeiouōū]++(?:ng|n)?)++")


class Side:
    """A text in which names are found and sought."""

    def __init__(self, text: Text, meaning: Meaning | None = None) -> None:
        self.text, self.language, self.meaning = text, text.language, meaning
        self.has_case = mentions.has_case(text.language)

    @property
    def capitals_show_names(self) -> bool:
        return self.has_case and not Gazetteer.of(self.language).capitalises_nouns

    def names(self, other: "Side", shared: bool = False) -> Iterator[Name]:
        """The names to seek in the other text. Those that it has word for word are `shared`."""
        besides = frozenset() if shared else other.text.folded_words
        most = min(_MOST_NAMES, 3 + _MOST_LETTERS // (len(other.text.text) + 1))
        return islice(mentions.names(self.text, besides), most)

    def distance_to(self, name: Name) -> float:
        """The distance of the name's nearest word, since a surname alone will do."""
        core, best = name.core, sounds.FAR
        if any(word.folded in self.text.folded_words for word in core):
            return 0.0
        if name.place and self._has_place(name.place):
            return 0.0
        for word in reversed(core):
            best = min(best, self._distance(word, name.language))
            if best <= SAME:
                break
        return best

    def limits(self, name: Name) -> tuple[float, float]:
        """The distances beyond which the name is probably missing, and surely missing."""
        languages = self.language, name.language
        if name.place:  # we know what to look for, so a vague likeness counts for nothing
            is_known = name.place in Gazetteer.of(self.language).places
            return (CLOSE, CLOSE) if is_known else (sounds.FAR, sounds.FAR)
        if self.language.is_cjk_unspaced and any(
            _EAST_ASIAN.fullmatch(w.folded) for w in name.core
        ):
            return NEAR, sounds.FAR  # it may be here in characters, which we read only as Mandarin
        if self.language.is_chinese:
            return FAR, FAR + 0.03  # its few syllables fit foreign names only roughly
        is_easy = all(map(mentions.has_case, languages)) or len(name.parts) > 1
        return NEAR, NEAR if is_easy and all(map(Vocabulary.of, languages)) else FAR

    def _distance(self, word: Word, language: Language) -> float:
        if word.text.isupper() and romanised(word.folded) in self._initials:
            return 0.0
        distance = self._sounds_like(word.folded)
        places = Gazetteer.of(language).places_of(word.folded) if distance > SAME else ()
        return 0.0 if any(map(self._has_place, places)) else distance

    def _sounds_like(self, word: str) -> float:
        sound = romanised(word)
        if not sound or (
            len(word) >= _SHORTEST_PART and word[: max(5, len(word) - 2)] in self._letters
        ):
            return 0.0
        best = self._possible_names.distance_to(sound, SAME)
        if best > CLOSE:
            best = min(best, _UNLIKELY + self._other_words.distance_to(sound, 0.03))
        return best

    def _has_place(self, place: str) -> bool:
        forms = Gazetteer.of(self.language).forms.get(place, ())
        for form in forms:
            if _HAN.match(form):  # one character often stands for a country
                found = form[0] in self._letters
            elif self.has_case and len(form) < _SHORTEST_PART:
                found = f" {form} " in f" {self._letters} "
            else:
                found = stem(form) in self._letters
            if found:
                return True
        long = (romanised(form) for form in forms if len(form) >= _SHORTEST_PART)
        return any(self._possible_names.distance_to(form, SAME) <= SAME for form in long)

    @cached_property
    def _letters(self) -> str:
        gap = " " if self.language.has_spaces else ""
        verbatim = [fold(item.text) for item in self.text.verbatim]  # a name may become a hashtag
        return gap.join([word.folded for word in self.text.words] + verbatim)

    @cached_property
    def _initials(self) -> str:
        words = [word.text for word in self.text.words if not word.text.islower()]
        return romanised("".join([word[0] for word in words])) if self.has_case else ""

    @cached_property
    def _may_be_name(self) -> list[bool]:
        words = self.text.words
        if self.has_case:
            return [not word.text.islower() for word in words]
        if self.language.common_code == "ja":
            return [not _NEVER_FOREIGN.match(word.text) for word in words]
        return [not _is_common(word.folded, self.language) for word in words]

    @cached_property
    def _possible_names(self) -> Sounds:
        marked = list(zip(self.text.words, self._may_be_name, strict=True))
        if self.language.has_spaces:
            words = [word.text for word, may_be in marked if may_be]
            if not self.has_case:
                long = [
                    word[:60] for word in words if len(word) > _RUN_TOGETHER or _HANGUL.match(word)
                ]
                words += [word[at:] for word in long for at in range(2, len(word) - 2)]
            return Sounds(list(map(romanised, words)), are_names=self.has_case)
        parts = [romanised(word.text) if may_be else " " for word, may_be in marked]
        starts = (
            "".join(parts[at : at + _SYLLABLES]) for at, part in enumerate(parts) if part != " "
        )
        return Sounds([start.partition(" ")[0] for start in starts])

    @cached_property
    def _other_words(self) -> Sounds:
        marked = zip(self.text.words, self._may_be_name, strict=True)
        return Sounds([romanised(word.text) for word, may_be in marked if not may_be])


@lru_cache(1 << 15)
def _is_common(word: str, language: Language) -> bool:
    known = Vocabulary.of(language)
    least = _COMMON if language.has_spaces else _COMMON_UNSPACED
    return len(word) > 1 and known is not None and known.zipf(word) > least
