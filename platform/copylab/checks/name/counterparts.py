"""Seeking a name in another text, in any form that a translation may give it.

Its counterpart may be the name itself, a compound that holds it, a word that sounds like it, what
CLDR calls the same place or its people, or the words that an acronym stands for.
"""

from functools import cached_property

import regex

from copylab.checks.name import mentions
from copylab.checks.name.mentions import Name
from copylab.checks.text import Text, Word
from copylab.languages import sounds
from copylab.languages.gazetteer import Gazetteer, stem
from copylab.languages.language import Language
from copylab.languages.sounds import Sounds, romanised

# Distances. Up to SAME, chance explains few matches. Beyond FAR, few transliterations lie.
SAME, NEAR, FAR = 0.12, 0.2, 0.28
_LOWER_CASE = 0.12  # is added for a word without a capital, in a script that has capitals
_SYLLABLES = 8  # ICU cuts a Chinese or Thai name that it does not know into syllables
_SHORTEST_PART = 4  # of a compound
_HAN = regex.compile(r"\p{Han}")
_NEVER_FOREIGN = regex.compile(r"[\p{Han}\p{Hiragana}]")  # in Japanese
_EAST_ASIAN = regex.compile(r"(?:(?:[scz]h|ts|[kstp]{2}|.y|[^aeioulv])?[aeiouōū]++(?:ng|n)?)++")


class Side:
    """A text in which names are found and sought."""

    def __init__(self, text: Text) -> None:
        self.text, self.language = text, text.language
        self.has_case = mentions.has_case(text.language)

    @cached_property
    def names(self) -> list[Name]:
        return mentions.names(self.text)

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

    def may_hide(self, name: Name) -> bool:
        """A Japanese or Korean name may be here in Chinese characters, which we read as Mandarin."""
        return (
            self.language.is_cjk_unspaced
            and not name.place
            and any(_EAST_ASIAN.fullmatch(word.folded) for word in name.core)
        )

    def _distance(self, word: Word, language: Language) -> float:
        if word.text.isupper() and romanised(word.folded) in self._initials:
            return 0.0
        distance = self._sounds_like(word.folded)
        places = Gazetteer.of(language).places_of(word.folded) if distance > SAME else ()
        return 0.0 if any(map(self._has_place, places)) else distance

    def _sounds_like(self, word: str) -> float:
        sound = romanised(word)
        if not sound or (len(word) >= _SHORTEST_PART and word in self._letters):
            return 0.0
        best = self._possible_names.distance_to(sound, SAME)
        if self.has_case and best > SAME:
            best = min(best, _LOWER_CASE + self._lower_case.distance_to(sound))
        return best

    def _has_place(self, place: str) -> bool:
        forms = Gazetteer.of(self.language).forms.get(place, ())
        for form in forms:
            if _HAN.match(form):  # one character often stands for a country
                found = form[0] in self._letters
            elif self.has_case and len(form) < _SHORTEST_PART:
                found = form in self.text.folded_words
            else:
                found = stem(form) in self._letters
            if found:
                return True
        return any(len(f) >= _SHORTEST_PART and self._sounds_like(f) < NEAR for f in forms)

    @cached_property
    def _letters(self) -> str:
        gap = " " if self.language.has_spaces else ""
        return gap.join([word.folded for word in self.text.words])

    @cached_property
    def _initials(self) -> str:
        words = [word.text for word in self.text.words if not word.text.islower()]
        return romanised("".join([word[0] for word in words])) if self.has_case else ""

    @cached_property
    def _possible_names(self) -> Sounds:
        words = [word.text for word in self.text.words]
        if self.has_case:
            return Sounds([romanised(word) for word in words if not word.islower()], are_names=True)
        if self.language.common_code == "ja":
            words = [word for word in words if not _NEVER_FOREIGN.match(word)]
        parts = list(map(romanised, words))
        if self.language.has_spaces:
            return Sounds(parts)
        return Sounds(["".join(parts[at : at + _SYLLABLES]) for at in range(len(parts))])

    @cached_property
    def _lower_case(self) -> Sounds:
        return Sounds([romanised(word.text) for word in self.text.words if word.text.islower()])
