"""Finding a language among a multilingual model's own codes, such as `deu_Latn` or `>>deu<<`."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from copylab.errors import LabError, some
from copylab.languages.language import Language

Side = Literal["source", "target"]

# The tokens of NLLB and mBART are their codes. M2M100 writes __de__.
_CODE = re.compile(r"([a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2})|__([a-z]{2,3}(?:_\w+)?)__")
# OPUS-MT and MADLAD read the target language from a tag before the source.
_TAG = re.compile(r">>([a-z]{2,3}(?:_\w+)?)<<|<2([a-z]{2,3}(?:_\w+)?)>")

# Codes that do not mean what the standard says.
_MISNAMED = {
    "ns": "nso",  # M2M100's Northern Sotho
    "sat_Beng": "sat_Olck",  # NLLB's Santali is written in Ol Chiki
}
# The variety that FLORES-200 takes for a language, where the standard prefers another or none.
_VARIETIES = {"pbt": "ps", "fuv": "ff", "quy": "qu"}
# Web text has these in two scripts. A model with one code for both has learnt to read both.
_TWO_SCRIPTS = ("zh", "sr")
# In WMT's test sets this tag means a dialect. Elsewhere it means the standard language.
_WMT_DIALECTS = {"ar_EG": "arz_Arab"}


def codes_in(vocabulary: Iterable[str]) -> dict[str, str]:
    """Each language code of a vocabulary, with its token."""
    return {found[1] or found[2]: found[0] for found in map(_CODE.fullmatch, vocabulary) if found}


def tags_in(vocabulary: Iterable[str]) -> dict[str, str]:
    """Each code that a vocabulary has a target language's tag for, with that tag."""
    return {found[1] or found[2]: found[0] for found in map(_TAG.fullmatch, vocabulary) if found}


def _meaning(code: str) -> Language | None:
    return Language.read(_MISNAMED.get(code, code).removesuffix("_XX"))


def _kin(language: Language) -> str:
    return _VARIETIES.get(language.code, language.common_code)


def _of_the_language(language: Language, codes: Iterable[str]) -> dict[str, Language]:
    """The codes for this language, in any script."""
    meanings = {code: _meaning(code) for code in sorted(codes)}
    return {code: one for code, one in meanings.items() if one and _kin(one) == _kin(language)}


def code_for(language: Language, codes: Collection[str], side: Side = "target") -> str | None:
    """The model's code for a language. None if it lacks the language, or the script of its tag.

    A code that names no script, such as M2M100's `zh` or mBART's `zh_CN`, means the usual one.
    """
    language = _meaning(language.tag) or language

    def fits(code: str, meant: Language) -> bool:
        names_script = meant.script in code.split("_")
        reads_both = side == "source" and meant.common_code in _TWO_SCRIPTS and not names_script
        return not language.states_script or meant.script == language.script or reads_both

    def closeness(code: str) -> tuple[bool, ...]:
        meant = found[code]
        return (
            meant.script == language.script,
            meant.region == language.region,  # Dari is fa_AF
            meant.region is None,
            meant.code == language.code,  # Twi is a kind of Akan, and NLLB has both
        )

    found = _of_the_language(language, codes)
    return max((code for code in found if fits(code, found[code])), key=closeness, default=None)


def require_code(language: Language, codes: Collection[str], side: Side) -> str:
    if code := code_for(language, codes, side):
        return code
    if others := [*_of_the_language(language, codes)]:
        raise LabError(
            f"The model has no language code for {language.tag!r}. It has that language only in "
            f"another script, as {some(others)}. To use that all the same, give --{side}-code."
        )
    raise LabError(
        f"The model has no language code for {language.tag!r}. If its documentation names one, "
        f"give it with --{side}-code."
    )


def dialect_note(language: Language, codes: Collection[str], side: Side) -> str | None:
    """A warning, if the tag may mean a dialect that the model has a code of its own for."""
    if (dialect := _WMT_DIALECTS.get(language.tag)) not in codes:
        return None
    return (
        f"{language} is taken as the standard language. For the dialect, as in WMT's test sets, "
        f"give --{side}-code {dialect}."
    )


def check_prefix(prefix: str | None, tags: dict[str, str], target: Language) -> str | None:
    """Refuse a tag that the model lacks. Return a warning if the model wants one and has none."""
    code = code_for(target, tags)
    advice = f"It has {some(sorted(tags.values()))}."
    if code:
        advice = f"For {target}, give --prefix '{tags[code]}'."
    for word in (prefix or "").split():
        if tags and word.startswith((">>", "<2")) and word not in tags.values():
            raise LabError(f"The model has no language tag {word}. {advice}")
    if prefix is None and len(tags) > 1:
        return (
            "This model has several target languages. Without a tag before each source, it may "
            f"write any of them. {advice}" + ("" if code else " Give one with --prefix.")
        )
    return None


def names_another_script(token: str, language: Language, side: Side = "target") -> bool:
    """Whether a model's code or tag is for this language, but not for the script of its tag."""
    codes = codes_in([token]) | tags_in([token])
    return bool(_of_the_language(language, codes)) and not code_for(language, codes, side)
