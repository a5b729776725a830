"""Output in a third language, or in another script than the one that the tag states.

The identifier's guess settles most lines at once. If it names a third language, a second witness
must agree, and only the output's own words count: not those that the source has.

- If both languages have word lists, the words vote. Each votes for the language in which it is
  at least ten times as common.
- If one has a list, the list must agree, and the identifier must be certain even when it is told
  which language to expect.
- If neither has, only another script is proof. The identifier confuses too many small languages.

A line passes if its source or a reference looks like the same language.
"""

from collections import Counter
from collections.abc import Iterator

import icu

from copylab.checks.interface import Check, Fault, Pair
from copylab.languages import identifier, scripts, vocabulary
from copylab.languages.language import WORD_BREAKER, Language
from copylab.languages.vocabulary import Vocabulary

_LEAST_WORDS = 3
_LEAST_WORDS_WITH_ONE_LIST = 6
_RAREST = 3.0  # the Zipf frequency at which the smaller lists end
_NEARLY_ALL = 0.8
_CHINESE_FORMS = frozenset(["Hans", "Hant"])


class LanguageCheck(Check):
    """Output in a third language, or in the wrong script."""

    libraries = (identifier.LIBRARY, vocabulary.LIBRARY, WORD_BREAKER)

    def unknown_language(self) -> Language | None:
        target = self.settings.target_language
        return None if identifier.knows(target) else target

    def faults(self, pair: Pair) -> Iterator[Fault]:
        if message := _third_language(pair) or _wrong_script(pair):
            yield Fault(message, None, pair.output.whole)


def _own_words(pair: Pair) -> list[str]:
    """The output's words that the source does not have, and so are not names or quotations."""
    return [word.text for word in pair.output.words if word.folded not in pair.source.folded_words]


def _are_one(first: Language, second: Language) -> bool:
    """Bosnian, Croatian and Serbian have one word list, and cannot be told apart."""
    if first.common_code == second.common_code:
        return True
    words = Vocabulary.of(first)
    return words is not None and words is Vocabulary.of(second)


def _third_language(pair: Pair) -> str | None:
    target = pair.output.language
    found = identifier.guess(pair.output.prose)
    if not found or _are_one(found, target) or _are_one(found, pair.source.language):
        return None
    words = _own_words(pair)
    if len(words) < _LEAST_WORDS or not _is_in(found, words, pair):
        return None
    if any(identifier.guess(text.prose) == found for text in (pair.source, *pair.references)):
        return None
    return f"The output looks like {found.name}, not {target.name}."


def _share(known: Vocabulary, words: list[str], least: float = _RAREST) -> float:
    """The share of the words that a list has with at least that Zipf frequency."""
    return sum(known.zipf(word) >= least for word in words) / len(words)


def _is_in(found: Language, words: list[str], pair: Pair) -> bool:
    target = pair.output.language
    script, count = scripts.counted(words).most_common(1)[0]
    usual = (*scripts.of_language(target), scripts.LATIN, *scripts.NEUTRAL)
    if script not in usual and count >= _NEARLY_ALL * len(words):
        return identifier.identify(pair.output.prose, target) == found
    # A name looks like the language that it comes from.
    words = list({words[0], *(word for word in words if not word.istitle())})
    expected, other = Vocabulary.of(target), Vocabulary.of(found)
    if expected and _share(expected, words, _RAREST + 1) > 3 / 4:
        return False  # which spares loading the other list
    if expected and other:
        leads = [max(other.zipf(w), _RAREST) - max(expected.zipf(w), _RAREST) for w in words]
        votes, against = sum(lead >= 1 for lead in leads), sum(lead <= -1 for lead in leads)
        return votes >= max(2 + 3 * against, len(words) / 5)
    if expected:
        list_agrees = _share(expected, words) <= 2 / 3
    else:
        list_agrees = other is not None and _share(other, words) >= 2 / 3
    return (
        list_agrees
        and len(words) >= _LEAST_WORDS_WITH_ONE_LIST
        and identifier.identify(pair.output.prose, target) == found
    )


def _wrong_script(pair: Pair) -> str | None:
    target = pair.output.language
    if target.script in _CHINESE_FORMS and target.states_script:
        letters = set(pair.output.text) - set(pair.source.text)
        forms = (scripts.han_forms(letter) & _CHINESE_FORMS for letter in letters)
        counts = Counter(min(form) for form in forms if len(form) == 1)
    elif target.script in target.tag.split("_") and not target.is_cjk_unspaced:
        found = identifier.guess(pair.output.prose)
        is_target = found and _are_one(found, target)
        counts = scripts.counted(_own_words(pair) if is_target else ())
    else:
        return None
    for script, count in counts.most_common(1):
        is_right = script in (target.script, *scripts.of_language(target))
        if not is_right and count >= max(_LEAST_WORDS, _NEARLY_ALL * counts.total()):
            return f"The output's script is {_name(script)}, not {_name(target.script)}."
    return None


def _name(script: str) -> str:
    return str(icu.Locale(f"und_{script}").getDisplayScript(icu.Locale.getEnglish()))
