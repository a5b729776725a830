"""What the readers of all formats give, and how they tell a column's language by its name."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import langcodes

from copylab.corpus.files import MAX_SEGMENT_CHARACTERS, InputFile, checked_length
from copylab.errors import LabError


class Record(NamedTuple):
    texts: Sequence[str]  # the source, then each reference
    document: str | None = None


Reader = Callable[[], Iterator[Record]]  # from the start, each time

DOCUMENT_HEADINGS = ("document", "docid", "doc_id", "document_id")
MAX_LINE_CHARACTERS = 10 * MAX_SEGMENT_CHARACTERS
MAX_RECORD_BYTES = 4 * MAX_LINE_CHARACTERS  # where characters cannot be counted in time
MAX_COLUMNS = 10_000  # among which the sides are sought

_BREAK = re.compile(r"[\t\r\n][ \t\r\n]*")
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


def one_line(text: str, file: InputFile, line: int) -> str:
    """A segment from a format in which it may be spread over lines."""
    checked_length(text, file, line)
    parts = _BREAK.split(text.replace("\ufeff", ""))
    return " ".join(filter(None, [*(part.rstrip(" ") for part in parts[:-1]), parts[-1]]))


@lru_cache(256)
def language_of(tag: str) -> str | None:
    """`en` for `EN-us`, `eng_Latn` and `English (UK)`."""
    tag = tag.strip().casefold().replace("_", "-")
    if code := _CODES.get(tag.partition("(")[0].strip(" -")):
        return code
    return (
        langcodes.Language.get(tag).language
        if len(tag) < 30 and langcodes.tag_is_valid(tag)
        else None
    )


def _words(heading: str) -> list[str]:
    """Less any object that a JSON key is in."""
    return re.split(r"[\s_]+", heading.strip().casefold().rpartition(".")[2])


def fitting_columns(headings: Sequence[str], languages: Sequence[str]) -> list[list[int]]:
    """The columns that may hold each side, if these headings name all sides."""
    split = [_words(heading) for heading in headings[:MAX_COLUMNS]]
    bare = ["_".join(word for word in words if word not in _TEXT | _LANGUAGE) for words in split]

    def where(fits: Callable[[str], bool]) -> list[int]:
        found = [at for at, name in enumerate(bare) if fits(name)]
        # Beside `source_text`, `source_lang` holds a code.
        return [at for at in found if _LANGUAGE.isdisjoint(split[at])] or found

    by_language = [where(partial(_names, language)) for language in languages]
    by_role = [where(roles.__contains__) for roles in _ROLES[: len(languages)]]
    ways = [by_language, by_role, [a or b for a, b in zip(by_language, by_role, strict=True)]]
    if len(languages) == 1:  # where `source` may say where the `text` is from
        ways.insert(1, [[at for at, words in enumerate(split) if _TEXT.issuperset(words)]])
    return next(filter(all, ways), [])


def _names(language: str, heading: str) -> bool:
    return language_of(heading) == language


def named_columns(file: InputFile, headings: Sequence[str], languages: Sequence[str]) -> list[int]:
    """The column of each side, if these headings name them all."""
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
    """Whether they are the codes or names of different common languages, whichever those are."""
    words = [heading.strip().casefold() for heading in headings]
    codes = {_CODES.get(word, word) for word in words}
    return len(codes) == len(words) > 1 and codes <= set(_CODES.values())


def wanted_columns(columns: str, languages: Sequence[str]) -> list[str]:
    wanted = [column.strip().casefold() for column in columns.split(",")]
    if len(wanted) < len(languages) or (len(wanted) > 1 and len(languages) == 1):
        raise LabError("--columns must give one column a language, then any more references.")
    return wanted
