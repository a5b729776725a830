"""A length of text that can be compared across scripts, in letters of English.

One Chinese character says as much as three letters, and a Korean syllable as much as two. Each
script's weight comes from CLDR, which has the same units, dates and countries in every language.
"""

import unicodedata
from functools import cache
from statistics import fmean, median

import icu

from copylab.languages import scripts
from copylab.languages.normal_forms import normalised
from copylab.languages.phrases import phrases


def _script(character: str) -> str:
    script = scripts.of_letter(character)
    return "Kana" if script == "Hira" else script


@cache
def _weight(script: str) -> float:
    """How many letters of English one character stands for. It is never less than 1."""
    if script in ("Latn", "Zyyy", "Zinh", "Zzzz"):  # the last three are no one script
        return 1.0
    language = icu.Locale(f"und_{script}").addLikelySubtags().getLanguage()
    shares = []
    for english, translated in zip(phrases("en"), phrases(language), strict=True):
        # A phrase that CLDR lacks comes back in Latin letters, and is left out.
        ratios = [
            len(phrase) / len(original)
            for original, phrase in zip(english, translated, strict=True)
            if set(map(_script, phrase)) - {"Zyyy", "Zinh"} == {script}
        ]
        shares += [median(ratios)] if ratios else []
    return max(1.0, 1 / fmean(shares or [1.0]))


class _Weights(dict[str, float]):
    def __missing__(self, character: str) -> float:
        is_invisible = unicodedata.category(character) == "Cf"
        self[character] = 0.0 if is_invisible else _weight(_script(character))
        return self[character]


_WEIGHTS = _Weights()


def length(text: str) -> float:
    """Its Unicode form, invisible characters and extra spaces make no difference."""
    text = " ".join(text.split())
    if text.isascii():
        return len(text)
    return sum(map(_WEIGHTS.__getitem__, normalised("NFC", text)))
