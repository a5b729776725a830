"""What one word says, when the source and the output both have it."""

from enum import IntEnum
from functools import lru_cache

from copylab.languages import scripts
from copylab.languages.language import Language
from copylab.languages.vocabulary import Vocabulary

# Every list has some foreign text in it: "the" has a Zipf frequency of 7.7 in English and 5.6 in
# German. Names, loanwords and homographs are much closer than that.
_LEAD = 1.7
_COMMON, _USUAL, _RARE = 4.5, 3.2, 2.0


class Evidence(IntEnum):
    NONE = 0  # a name, a loanword or a homograph
    WEAK = 1  # it may well be a word of both languages, so it counts only in a long passage
    FAIR = 2  # it counts in a sentence, or if the references do without it
    STRONG = 3


class Judge:
    """Weighs words for one pair of languages, with the lists that there are."""

    def __init__(self, source: Language, target: Language) -> None:
        self._source, self._target = Vocabulary.of(source), Vocabulary.of(target)
        self._target_scripts = scripts.of_language(target)
        # Every language borrows words in Latin letters, so those never prove anything.
        self.foreign_scripts = frozenset(scripts.of_language(source)).difference(
            self._target_scripts, [scripts.LATIN]
        )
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
        there = self._source.zipf(word) if self._source else None
        here = self._target.zipf(word) if self._target else None
        if script == scripts.HAN:  # Chinese and Japanese share words, and use them unequally
            is_foreign = there and there >= _USUAL and here is not None and here < _RARE
            return Evidence.FAIR if is_foreign else Evidence.NONE
        if here is None:
            if there and there >= _COMMON and len(word) > 2 and script not in self._target_scripts:
                return Evidence.FAIR
            return Evidence.NONE if there == 0 else Evidence.WEAK
        assert self._target
        if not there:
            if not here and len(word) > 3 and self._target.rarest < _RARE:
                return Evidence.FAIR
            return Evidence.WEAK if there is None and here < _COMMON else Evidence.NONE
        # A word that a list lacks may be only a little rarer than the list's last.
        lead = there - (here or self._target.rarest - 1)
        if lead < _LEAD:
            return Evidence.WEAK if there > here else Evidence.NONE
        # Rare words are technical terms, which are often borrowed.
        is_sure = there >= self._target.rarest / 2 + _USUAL - 0.5 and len(word) > 1
        return Evidence.STRONG if is_sure else Evidence.FAIR
