"""What one word says, when the source and the output both have it."""

from enum import IntEnum
from functools import cache, lru_cache
from statistics import median

from copylab.languages import scripts
from copylab.languages.gazetteer import Gazetteer
from copylab.languages.language import Language
from copylab.languages.vocabulary import Vocabulary

# Every list has some foreign text in it: "the" has a Zipf frequency of 7.7 in English and 5.6 in
# German. That is a lead of 2.1. Names, loanwords and homographs have much less.
_LEAD = 1.7
_COMMON, _USUAL, _RARE = 4.5, 3.2, 2.0  # Zipf frequencies
_SPREAD = 0.7  # of the leads of stray words, below their median


class Evidence(IntEnum):
    NONE = 0  # a name, a loanword or a homograph
    WEAK = 1  # it may well be a word of both languages, so it counts only in a long passage
    FAIR = 2  # it counts in a sentence, or if the references do without it
    STRONG = 3  # it counts alone


class Judge:
    """Weighs words for one pair of languages, with the lists that there are."""

    def __init__(self, source: Language, target: Language) -> None:
        self._source, self._target = Vocabulary.of(source), Vocabulary.of(target)
        self._target_scripts = scripts.of_language(target)
        # Every language borrows words in Latin letters, so those never prove anything.
        self.foreign_scripts = frozenset(scripts.of_language(source)).difference(
            self._target_scripts, [scripts.LATIN]
        )
        self._han_forms = {"Hans", "Hant"} if target.is_chinese else {target.script}
        self.has_capital_nouns = Gazetteer.of(source).capitalises_nouns
        self.has_lists = bool(self._source and self._target)
        self.evidence = lru_cache(1 << 15)(self._evidence)

    def is_foreign(self, word: str) -> bool:
        """Whether it is in a script of the source's that the target does not use."""
        return bool(self.foreign_scripts) and scripts.of_word(word) in self.foreign_scripts

    def is_native(self, word: str) -> bool:
        return scripts.of_word(word) in self._target_scripts

    def _evidence(self, word: str) -> Evidence:
        script = scripts.of_word(word)
        if script in scripts.NEUTRAL or any(map(str.isdigit, word)):
            return Evidence.NONE
        source, target = self._source, self._target
        if script == scripts.HAN:
            return self._of_han(word)
        if source and target:
            return _by_both_lists(word, source, target)
        if source:
            if source.zipf(word) >= _COMMON and len(word) > 2 and not self.is_native(word):
                return Evidence.FAIR
            return Evidence.WEAK if source.zipf(word) else Evidence.NONE
        if target and _is_unheard_of(word, target):
            return Evidence.FAIR
        return Evidence.NONE if target and target.zipf(word) >= _COMMON else Evidence.WEAK

    def _of_han(self, word: str) -> Evidence:
        """Chinese and Japanese share many words, but write some characters differently."""
        if not (self._source and self._target):
            return Evidence.NONE
        there, here = self._source.zipf(word), self._target.zipf(word)
        is_written_so = all(scripts.han_forms(letter) & self._han_forms for letter in word)
        if not is_written_so and there >= _USUAL and here < _RARE:
            # Chinese may keep the characters of a Japanese name, but Japanese converts them.
            return Evidence.STRONG if self._source.code == "zh" else Evidence.FAIR
        return Evidence.WEAK if there > here else Evidence.NONE


def _is_unheard_of(word: str, target: Vocabulary) -> bool:
    """Only a large list can say so."""
    return len(word) > 3 and target.rarest < _RARE and not target.zipf(word)


def _by_both_lists(word: str, source: Vocabulary, target: Vocabulary) -> Evidence:
    there, here = source.zipf(word), target.zipf(word)
    # A word that a list lacks may be only a little rarer than the list's last.
    lead = there - (here or target.rarest - 1)
    if lead < _LEAD:
        if _is_unheard_of(word, target) and not word.isascii():
            return Evidence.FAIR
        return Evidence.WEAK if there > here else Evidence.NONE
    # Rare words are technical terms, which are often borrowed.
    is_usual = there >= (_USUAL if target.rarest < _RARE else _USUAL + 1) and len(word) > 1
    is_stray = here <= _RARE or lead >= _lead_of_strays(source, target)
    has_case = word.lower() != word.upper()  # without capitals, a name looks like any word
    return Evidence.STRONG if is_usual and is_stray and has_case else Evidence.FAIR


@cache
def _lead_of_strays(source: Vocabulary, target: Vocabulary) -> float:
    """The lead that a word has if the target's list knows it only from stray foreign text.

    English text has little German in it, so "die" is too common there to be a German word.
    """
    usual = median(source.zipf(word) - target.zipf(word) for word in source.commonest(100))
    return min(usual - _SPREAD, _LEAD + 1)
