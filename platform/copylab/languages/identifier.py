"""Which language a text is in, from Google's Compact Language Detector 2 (CLD2).

It knows about 160 languages, needs no time to load, and takes some microseconds for a sentence.
py3langid is as accurate, but takes ten times as long and 70 MB. fastText's small model and Lingua
are wrong more often.
"""

from functools import cache

import pycld2
import regex

from copylab.languages.language import Language

LIBRARY = "pycld2"
_REFUSED = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")  # it raises an error
_SECOND_SCRIPTS = (("zh", "Hant"), ("zh", "Hani"), ("sr", "Latn"), ("uz", "Cyrl"))
_LEAST_SHARE = 70  # per cent of the text


@cache
def _languages() -> dict[str, Language]:
    """By CLD2's codes, some of which are old, as `iw` is."""
    codes = dict(pycld2.LANGUAGES)
    read = {codes[name]: Language.read(codes[name]) for name in pycld2.DETECTED_LANGUAGES}
    return {code: language for code, language in read.items() if language}


@cache
def _code(language: Language) -> str | None:
    same = (
        code for code, known in _languages().items() if known.common_code == language.common_code
    )
    return next(same, None)


def knows(language: Language) -> bool:
    """Whether it knows the language in the script that the tag has."""
    is_usual = language.script == Language.of(language.common_code).script
    is_second = (language.common_code, language.script) in _SECOND_SCRIPTS
    return (is_usual or is_second) and _code(language) is not None


def guess(text: str) -> Language | None:
    """The likeliest language, however short the text is."""
    _, _, (best, *_) = pycld2.detect(_REFUSED.sub(" ", text), isPlainText=True, bestEffort=True)
    return _languages().get(best[1])


def identify(text: str, expected: Language) -> Language | None:
    """The language of most of the text, if that is certain.

    The expected language gets the benefit of the doubt. It always wins over the relatives that
    CLD2 confuses it with, as Malay does over Indonesian, and Galician over Portuguese.
    """
    # Told to expect one script of Chinese, it takes the other for Japanese.
    hint = None if expected.is_chinese else _code(expected)
    is_reliable, _, (best, *_) = pycld2.detect(
        _REFUSED.sub(" ", text), isPlainText=True, hintLanguage=hint
    )
    return _languages().get(best[1]) if is_reliable and best[2] >= _LEAST_SHARE else None
