"""Finding the source and the target among a table's headings or an object's keys."""

import re
from collections.abc import Sequence
from functools import lru_cache

from copylab.corpus.files import InputFile
from copylab.errors import LabError
from copylab.languages.language import Language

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
_QUALIFIERS = {"simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl"}
_QUALIFIERS |= {"brazil": "BR", "brazilian": "BR", "portugal": "PT", "taiwan": "TW", "uk": "GB"}

# These are language codes too, but they often head row numbers, times or other languages' codes.
_LABEL_HEADINGS = {"id", "no", "nr", "sn", "ln", "ts", "sl", "tl", "to", "is", "sid", "row", "key"}
_LABEL = re.compile(r"[!-~]*[\d_#/][!-~]*|[\d :.TZ+-]+")
_FURTHER_REFERENCE = re.compile(r"refs|(ref|reference)[_-]?(\d{1,2}|[a-d])")

Sample = Sequence[Sequence[object]]  # the first rows below the headings


@lru_cache(1024)
def language_named(text: str) -> Language | None:
    """The language of a tag or a name: `EN-us`, `eng_Latn` or `Chinese (Traditional)`."""
    name, _, remark = text.casefold().partition("(")
    words = re.split(r"[\s_,-]+", name.strip(" _-"))
    codes = [_CODES[word] for word in words if word not in _QUALIFIERS and word in _CODES]
    others = [word for word in words if word not in _CODES]
    if len(codes) != 1 or not _QUALIFIERS.keys() >= set(others):
        return Language.read(text)
    remark = others[0] if others else remark.strip(" _)")
    qualified = Language.read(f"{codes[0]}-{_QUALIFIERS.get(remark, remark)}")
    return qualified if qualified and qualified.code == codes[0] else Language.of(codes[0])


def words_of(heading: str) -> list[str]:
    """Split a heading into words. Of a nested key such as `a.b`, only the last part counts."""
    return re.split(r"[\s_]+", heading.strip().casefold().rpartition(".")[2])


def bare(heading: str) -> str:
    """`source` for `Source text` and for `row.source_lang`."""
    return "_".join(word for word in words_of(heading) if word not in _TEXT | _LANGUAGE)


def role_of(heading: str) -> int | None:
    """0 if the heading says "source", and 1 if it says "target"."""
    return next((side for side, roles in enumerate(_ROLES) if bare(heading) in roles), None)


def language_in(heading: str) -> Language | None:
    """The language that a heading names. `src` is the source, and not a kind of Sardinian."""
    return language_named(bare(heading)) if role_of(heading) is None else None


def is_in(heading: str, language: str | None) -> bool:
    named = language_in(heading)
    return bool(named and language and named.fits(Language.of(language)))


def names_a_side(heading: str, languages: Sequence[str]) -> bool:
    return role_of(heading) is not None or any(is_in(heading, one) for one in languages)


def is_further_reference(heading: str) -> bool:
    """Whether it is such as `ref2`, `refB` or `Reference 1`."""
    return bool(_FURTHER_REFERENCE.fullmatch(bare(heading)))


def _cells(sample: Sample, at: int) -> list[str]:
    return [str(row[at]).strip() for row in sample if at < len(row) and row[at] not in (None, "")]


def _holds_languages(sample: Sample, at: int) -> bool:
    cells = set(_cells(sample, at))
    return bool(cells) and all(map(language_named, cells))


def holds_labels(sample: Sample, at: int) -> bool:
    """Whether a column has only numbers and ids, or else one language code throughout."""
    cells = _cells(sample, at)
    if len(cells) > 1 and len(set(cells)) == 1 and _holds_languages(sample, at):
        return True
    return bool(cells) and all(_LABEL.fullmatch(cell[:200]) for cell in cells)


def _by_language(
    headings: Sequence[str], languages: Sequence[str], sample: Sample
) -> list[list[int]]:
    named = {
        at: language
        for at, heading in enumerate(headings)
        if (language := language_in(heading))
        and not (bare(heading) in _LABEL_HEADINGS and holds_labels(sample, at))
    }
    sides, found = list(map(Language.of, languages)), []
    for side in sides:
        # In pt_BR-pt_PT, each side fits the other's column too.
        free = {at: one for at, one in named.items() if one == side or one not in sides}
        nested = {at: one for at, one in free.items() if headings[at].startswith("translation.")}
        pool = nested if side.closest(nested.values()) else free
        closest = side.closest(pool.values())
        found.append([at for at, one in pool.items() if one in closest])
    return found


def fitting_columns(
    headings: Sequence[str], languages: Sequence[str], sample: Sample = ()
) -> list[list[int]]:
    """For each side, the columns that may hold it. Empty unless every side has one."""
    headings = headings[:MAX_COLUMNS]
    split, roles = list(map(words_of, headings)), list(map(role_of, headings))

    def texts(found: list[int]) -> list[int]:
        # `Target language` may head text, but it holds a code if it is beside `target_text`.
        plain = [at for at in found if _LANGUAGE.isdisjoint(split[at])]
        return plain or [at for at in found if not _holds_languages(sample, at)]

    by_language = list(map(texts, _by_language(headings, languages, sample)))
    by_role = [
        texts([at for at, role in enumerate(roles) if role == side])
        for side in range(len(languages))
    ]
    if len(languages) > 1 and not by_role[1]:
        by_role[1] = texts([at for at, one in enumerate(headings) if is_further_reference(one)])
    if [bare(headings[at]) for at in by_language[-1]] == ["mt"]:  # Maltese, or a system's output
        by_language[-1] += by_role[-1]
    plain = [at for at, words in enumerate(split) if _TEXT.issuperset(words)]
    for found, rivals in zip(by_language, by_role, strict=True):
        if len(found) == 1 and headings[found[0]] in _LABEL_HEADINGS:  # ids may look like words
            found += rivals + plain
    ways = [by_language, by_role, [a or b for a, b in zip(by_language, by_role, strict=True)]]
    if len(languages) == 1:  # `text` comes first, since `source` may then name a website
        ways.insert(1, [plain])
    return next((way for way in ways if all(way) and len(set().union(*way)) >= len(way)), [])


def named_columns(
    file: InputFile, headings: Sequence[str], languages: Sequence[str], sample: Sample = ()
) -> list[int]:
    """The column of the source and of each reference. Empty unless every side has one."""
    fitting = fitting_columns(headings, languages, sample)
    if fitting[1:] and all(is_further_reference(headings[at]) for at in fitting[1]):
        fitting[1:] = [[at] for at in fitting[1]]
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
    words = [heading.strip().casefold() for heading in headings[:MAX_COLUMNS]]
    # A plain word such as "cat" is a code too, so a code of three letters needs its script.
    named = {
        language
        for word in words
        if (language := language_named(word))
        and (word in _CODES or word == language.common_code or language.states_script)
        and language.common_code in _CODES.values()
    }
    return len(named) == len(words) > 1


def wanted_columns(columns: str, languages: Sequence[str]) -> list[str]:
    wanted = [column.strip().casefold() for column in columns.split(",")]
    if len(wanted) < len(languages) or (len(wanted) > 1 and len(languages) == 1):
        raise LabError(
            "--columns must give one column for each language, then any more references."
        )
    return wanted
