"""What the readers of all formats give, and how they tell a column's language by its name."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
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

_BREAK = re.compile(r"[\t\r\n][ \t\r\n]*")
_ROLES = (
    {"source", "src"},
    {"target", "tgt", "trg", "reference", "references", "ref", "translation"},
)
_FILLERS = {"text", "sentence", "segment", "lang", "language"}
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


def _bare(heading: str) -> str:
    """Less words such as the `text` of `source_text`, and any object that a JSON key is in."""
    words = re.split(r"[\s_]+", heading.strip().casefold().rpartition(".")[2])
    return "_".join(word for word in words if word not in _FILLERS)


def named_columns(headings: Sequence[str], languages: Sequence[str]) -> list[int]:
    """The column of each side, if these headings name them all."""
    bare, found = [_bare(heading) for heading in headings], list[int]()
    for language, roles in zip(languages, _ROLES, strict=False):
        fitting = [at for at, name in enumerate(bare) if language_of(name) == language]
        fitting += [at for at, name in enumerate(bare) if name in roles]
        found += [at for at in fitting if at not in found][:1]
    return found if len(found) == len(languages) else []


def wanted_columns(columns: str, languages: Sequence[str]) -> list[str]:
    wanted = [column.strip().casefold() for column in columns.split(",")]
    if len(wanted) < len(languages) or (len(wanted) > 1 and len(languages) == 1):
        raise LabError("--columns must give one column a language, then any more references.")
    return wanted
