"""Finding the source and the target among a table's headings or an object's keys."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from copylab.corpus.files import InputFile
from copylab.errors import LabError

DOCUMENT_HEADINGS = ("document", "docid", "doc_id", "document_id")
MAX_COLUMNS = 10_000  # only this many are searched

_ROLES = (
    {"source", "src"},
    {"target", "tgt", "trg", "reference", "references", "ref", "translation"},
)
_TEXT, _LANGUAGE = {"text", "sentence", "segment"}, {"lang", "language"}
_NAMES = """ar arabic, bg bulgarian, bn bengali, ca catalan, cs czech čeština, da danish dansk,
    de german deutsch almanca, el greek, en english englisch anglais inglés ingilizce i̇ngilizce,
    es spanish español, et estonian, fa persian, fi finnish suomi, fr french français, ga irish,
    gu gujarati, ha hausa, he hebrew, hi hindi, hr croatian, hu hungarian magyar, id indonesian,
    is icelandic, it italian italiano, ja japanese 日本語, kk kazakh, ko korean 한국어,
    lt lithuanian, lv latvian, nl dutch nederlands, no norwegian, pl polish polski,
    pt portuguese português,
    ro romanian, ru russian русский, sk slovak, sl slovenian, sr serbian, sv swedish svenska,
    sw swahili, ta tamil, th thai, tr turkish türkçe türkisch, uk ukrainian, vi vietnamese,
    zh chinese 中文"""
_CODES = {name: code for code, *names in map(str.split, _NAMES.split(",")) for name in names}


@lru_cache(256)
def language_of(tag: str) -> str | None:
    """`en` for `EN-us`, `eng_Latn` and `English (UK)`."""
    tag = tag.strip().casefold().replace("_", "-")
    if code := _CODES.get(tag.partition("(")[0].strip(" -")):
        return code
    import langcodes  # which takes a tenth of a second, and plain text does not need it

    is_valid = len(tag) < 30 and langcodes.tag_is_valid(tag)
    return langcodes.Language.get(tag).language if is_valid else None


def _words(heading: str) -> list[str]:
    """Split a heading into words. Of a nested key such as `a.b`, only the last part counts."""
    return re.split(r"[\s_]+", heading.strip().casefold().rpartition(".")[2])


def fitting_columns(headings: Sequence[str], languages: Sequence[str]) -> list[list[int]]:
    """For each side, the columns that may hold it. Empty unless every side has one."""
    split = [_words(heading) for heading in headings[:MAX_COLUMNS]]
    bare = ["_".join(word for word in words if word not in _TEXT | _LANGUAGE) for words in split]
    codes = list(map(language_of, bare))

    def where(fits: Iterable[bool]) -> list[int]:
        found = [at for at, fit in enumerate(fits) if fit]
        # Beside `source_text`, `source_lang` holds a code.
        return [at for at in found if _LANGUAGE.isdisjoint(split[at])] or found

    by_language = [where(code == language for code in codes) for language in languages]
    by_role = [where(name in roles for name in bare) for roles in _ROLES[: len(languages)]]
    ways = [by_language, by_role, [a or b for a, b in zip(by_language, by_role, strict=True)]]
    if len(languages) == 1:  # `text` comes first, since `source` may then name a website
        ways.insert(1, [[at for at, words in enumerate(split) if _TEXT.issuperset(words)]])
    return next(filter(all, ways), [])


def named_columns(file: InputFile, headings: Sequence[str], languages: Sequence[str]) -> list[int]:
    """The column of each side. Empty unless every side has one."""
    fitting = fitting_columns(headings, languages)
    for language, columns in zip(languages, fitting, strict=False):
        if len(columns) > 1:
            names = " or ".join(repr(headings[at]) for at in columns[:5])
            raise LabError(
                f"{file.path} may have its {language} text under {names}. Choose with --columns: "
                "the source, then each reference."
            )
    return [columns[0] for columns in fitting]


def names_languages(headings: Sequence[str]) -> bool:
    """Whether each heading is the code or name of a different common language."""
    words = [heading.strip().casefold() for heading in headings]
    codes = {_CODES.get(word, word) for word in words}
    return len(codes) == len(words) > 1 and codes <= set(_CODES.values())


def wanted_columns(columns: str, languages: Sequence[str]) -> list[str]:
    wanted = [column.strip().casefold() for column in columns.split(",")]
    if len(wanted) < len(languages) or (len(wanted) > 1 and len(languages) == 1):
        raise LabError(
            "--columns must give one column for each language, then any more references."
        )
    return wanted
