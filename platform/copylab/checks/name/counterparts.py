"""Seeking a name in another text, in any form that a translation may give it.

Its counterpart may be the name itself, a compound that holds it, a word that sounds like it, what
CLDR calls the same place or its people, or the words that an acronym stands for.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import regex

from copylab.checks.encoder import Meaning
from copylab.checks.name import mentions
from copylab.checks.name.likelihood import ENGLISH, Kept, kept
from copylab.checks.name.mentions import Name
from copylab.checks.text import Text, Word
from copylab.languages import sounds
from copylab.languages.caches import text_cache
from copylab.languages.gazetteer import Gazetteer, stem
from copylab.languages.language import Language
from copylab.languages.sounds import Sounds, romanised
from copylab.languages.vocabulary import Vocabulary, fold

# Distances. Up to SAME, chance explains few matches. Beyond FAR, few transliterations lie.
SAME, CLOSE, NEAR, FAR = 0.12, 0.15, 0.2, 0.28
# These are added for a word that does not look like a name. English capitalises even `Roman`.
_UNLIKELY, _UNLIKELY_IN_ENGLISH = 0.12, 0.18
_COMMON, _COMMON_UNSPACED = 4.0, 4.7  # Zipf values. Syllables of names are often words in Chinese
_RUN_TOGETHER = 9  # a longer word without capitals may be several, whose spaces were lost
_SYLLABLES = 8  # ICU cuts a Chinese or Thai name that it does not know into syllables
_SHORTEST_PART = 4  # of a compound
# In a very long text, some word sounds like any name, so only the first names are sought.
MOST_NAMES, _MOST_LETTERS = 100, 200_000
_REACH = 40  # words by which a translation may move a name
_HAN = regex.compile(r"\p{Han}")
_HANGUL = regex.compile(r"\p{Hangul}")
_NEVER_FOREIGN = regex.compile(r"[\p{Han}\p{Hiragana}]")  # in Japanese
_EAST_ASIAN = regex.compile(r"(?:(?:[scz]h|ts|[kstp]{2}|.y|[^aeioulv])?[aeiouōū]++(?:ng|n)?)++")


def most_names(text: Text) -> int:
    """How many names are sought in a text."""
    return min(MOST_NAMES, 3 + _MOST_LETTERS // (len(text.text) + 1))


class Side:
    """A text in which names are found and sought."""

    def __init__(self, text: Text, meaning: Meaning | None = None) -> None:
        self.text, self.language, self.meaning = text, text.language, meaning
        self.has_case = mentions.has_case(text.language)
        self.is_english = text.language.common_code == "en"
        self._sounds: dict[Text, tuple[Sounds, Sounds]] = {}

    @property
    def capitalises_nouns(self) -> bool:
        return Gazetteer.of(self.language).capitalises_nouns

    def names(self, other: "Side") -> Iterator[Name]:
        """The names to seek in the other text. Those that it has word for word are left out."""
        return islice(mentions.names(self.text, other.text.folded_words), most_names(other.text))

    def distance_to(self, name: Name) -> float:
        """The distance of the name's nearest word, since a surname alone will do."""
        core, best = name.core, sounds.FAR
        if any(word.folded in self.text.folded_words for word in core):
            return 0.0
        if name.place and self.has_place(name.place, name.text):
            return 0.0
        for word in reversed(core):
            best = min(best, self._distance(word, name))
            if best <= SAME:
                break
        return best

    def counterpart(self, name: Name) -> Name | None:
        """The words near its place that may be a name and sound most like it."""
        middle = round(name.position * len(self.text.words))
        words = self.text.words[max(0, middle - _REACH) : middle + _REACH]
        lengths = (1,) if self.language.has_spaces else (1, 2, 3, 4)
        runs = [
            tuple(words[at : at + length])
            for length in lengths
            for at, word in enumerate(words)
            if not word.text.islower()
        ]
        found = [Name(run, (Kept.LIKELY,) * len(run), self.language, self.text) for run in runs]
        parts = [name.only(word, Kept.LIKELY) for word in name.core]
        near = [one for one in found if distance_between(one, name) <= NEAR]
        return min(near, key=lambda one: sum(distance_between(one, p) for p in parts), default=None)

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
        if self.has_case and self.language == name.language:  # a reference and an output
            return CLOSE, NEAR
        is_easy = all(map(mentions.has_case, languages)) or len(name.parts) > 1
        return NEAR, NEAR if is_easy and all(map(Vocabulary.of, languages)) else FAR

    def _distance(self, word: Word, name: Name) -> float:
        if word.text.isupper() and romanised(word.folded) in self._initials:
            return 0.0
        distance = self._sounds_like(word.folded, name.text)
        places = Gazetteer.of(name.language).places_of(word.folded) if distance > SAME else ()
        return 0.0 if any(self.has_place(place, name.text) for place in places) else distance

    def _sounds_like(self, word: str, beside: Text) -> float:
        sound = romanised(word)
        if not sound or (len(word) >= _SHORTEST_PART and self._has(word[: max(5, len(word) - 2)])):
            return 0.0
        possible_names, other_words = self._sounds_beside(beside)
        best = possible_names.distance_to(sound, SAME)
        if best > CLOSE:
            unlikely = _UNLIKELY_IN_ENGLISH if self.is_english else _UNLIKELY
            best = min(best, unlikely + other_words.distance_to(sound, 0.02))
        return best

    def _has(self, letters: str) -> bool:
        """A few letters count only at the start of a word: `Bali` is not in `globalise`."""
        is_short = self.has_case and len(letters) <= _SHORTEST_PART
        return " " * is_short + letters in self._letters

    def has_place(self, place: str, beside: Text) -> bool:
        forms = Gazetteer.of(self.language).forms.get(place, ())
        for form in forms:
            if _HAN.match(form):  # one character often stands for a country
                found = form[0] in self._letters
            elif self.has_case and len(form) < _SHORTEST_PART:
                found = f" {form} " in self._letters
            else:
                found = self._has(stem(form)) or self._has(form)
            if found:
                return True
        possible_names, _ = self._sounds_beside(beside)
        long = (romanised(form) for form in forms if len(form) >= _SHORTEST_PART)
        return any(possible_names.distance_to(form, SAME) <= SAME for form in long)

    @cached_property
    def _letters(self) -> str:
        gap = " " if self.language.has_spaces else ""
        verbatim = [fold(item.text).lstrip("#@") for item in self.text.verbatim]
        return gap.join(["", *(word.folded for word in self.text.words), *verbatim, ""])

    @cached_property
    def _initials(self) -> str:
        words = [word.text for word in self.text.words if not word.text.islower()]
        return romanised("".join([word[0] for word in words])) if self.has_case else ""

    def _may_be_name(self, at: int, beside: Text) -> bool:
        word = self.text.words[at]
        if self.is_english:
            # A word that both texts have stands for itself, and so hardly for another name.
            if word.text.islower() or word.folded in beside.folded_words:
                return False
            is_ordinary = _is_common(word.folded, ENGLISH) and not kept(word.text, ENGLISH, False)
            is_place = Gazetteer.of(self.language).places_of(word.folded)
            return bool(is_place) or not (is_ordinary and mentions.starts_sentence(self.text, at))
        if self.has_case:
            return not word.text.islower()
        if self.language.common_code == "ja":
            return not _NEVER_FOREIGN.match(word.text)
        return not _is_common(word.folded, self.language)

    def _sounds_beside(self, beside: Text) -> tuple[Sounds, Sounds]:
        """The words that may stand for a name of the text `beside` it, and the other words."""
        if beside not in self._sounds:
            marked = [
                (word.text, self._may_be_name(at, beside))
                for at, word in enumerate(self.text.words)
            ]
            others = Sounds([romanised(word) for word, may_be in marked if not may_be])
            self._sounds[beside] = self._possible_names(marked), others
        return self._sounds[beside]

    def _possible_names(self, marked: list[tuple[str, bool]]) -> Sounds:
        if self.language.has_spaces:
            words = [word for word, may_be in marked if may_be]
            if not self.has_case:
                long = [
                    word[:60] for word in words if len(word) > _RUN_TOGETHER or _HANGUL.match(word)
                ]
                words += [word[at:] for word in long for at in range(2, len(word) - 2)]
            return Sounds(list(map(romanised, words)), are_names=self.has_case)
        parts = [romanised(word) if may_be else " " for word, may_be in marked]
        starts = (
            "".join(parts[at : at + _SYLLABLES]) for at, part in enumerate(parts) if part != " "
        )
        return Sounds([start.partition(" ")[0] for start in starts])


def distance_between(one: Name, other: Name) -> float:
    return Side(Text(one.text.at(one.span), one.language)).distance_to(other)


@text_cache(1 << 15)
def _is_common(word: str, language: Language) -> bool:
    known = Vocabulary.of(language)
    least = _COMMON if language.has_spaces else _COMMON_UNSPACED
    return len(word) > 1 and known is not None and known.zipf(word) > least
