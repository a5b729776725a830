"""Tables that name each row's languages, in columns such as `src_lang` and `tgt_lang`, or `lp`."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from copylab.corpus.formats.shared.tables import Table
from copylab.corpus.formats.shared.tags import warn_of_varieties
from copylab.corpus.headings import language_in, language_named, role_of
from copylab.errors import LabError, counted, some
from copylab.languages.language import Language
from copylab_schemas.language_tags import standard_langs

log = logging.getLogger(__name__)

_WORD = "(?:lang|language|locale)(?:code|id)?"
_SOURCE = re.compile(f"(?:src|source|from){_WORD}|{_WORD}(?:src|source|from|1)")
_TARGET = re.compile(f"(?:tgt|trg|target|to){_WORD}|{_WORD}(?:tgt|trg|target|to|2)")
_PAIR = re.compile(f"lp|langs|languages|{_WORD}pair|pair|direction")
_EITHER = re.compile(f"{_WORD}|iso6393")
_BETWEEN = re.compile(r"->|[-_>→/|2,]| to ")

Tags = tuple[str, str]  # a row's source and target language as written; empty if not given


def names_a_language(heading: str) -> bool:
    return any(kind.fullmatch(_joined(heading)) for kind in (_SOURCE, _TARGET, _PAIR, _EITHER))


def in_languages(table: Table, languages: Sequence[str], texts: Sequence[int | None]) -> Table:
    """Leave out the rows in other languages. `texts` has the column of each side, if known."""
    names = ["" if at is None else table.name(at) for at in texts[: len(languages)]]
    if all(map(language_in, names)):
        return table  # the headings give the languages, and `src_lang` is then the original's
    sides: list[Language | None] = [*map(Language.of, languages), None][:2]
    if role_of(names[0]) == 1:  # --columns reads the table backwards
        sides.reverse()
    source, target = _tag_columns(table, sides, texts)
    columns = [at for at in (source, target) if at is not None]
    if not columns:
        return table

    def tags(cells: Sequence[Any]) -> Tags:
        first, last = _written(cells[0]), _written(cells[len(columns) - 1])
        if source == target:
            return _split(first)
        return "" if source is None else first, "" if target is None else last

    counts = Counter(tags(cells) for _, cells in table.rows(columns))
    kept = _fitting(list(counts), sides)
    if not kept and all(name and role_of(name) is None for name in names):
        kept = _fitting(list(counts), sides[::-1])  # nothing says which column is the source
    _report(table, "-".join(languages), counts, kept, sides)

    def rows(wanted: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        for line, cells in table.rows([*columns, *wanted]):
            if tags(cells) in kept:
                yield line, cells[len(columns) :]

    return table if len(kept) == len(counts) else replace(table, rows=rows)


def _joined(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading.rpartition(".")[2])


def _written(cell: object) -> str:
    if isinstance(cell, list):
        return "-".join(map(str, cell[:2]))[:80]
    return cell.strip()[:80] if isinstance(cell, str) else ""


@lru_cache(1024)
def _split(pair: str) -> Tags:
    """`en` and `de_DE` for `en-de_DE`. It also reads `en_de`, `en2de` and `English-German`."""
    with suppress(ValueError):
        source, _, target = standard_langs(pair).partition("-")
        if target:
            return source, target
    parts = [pair[:2], pair[2:]] if len(pair) == 4 else _BETWEEN.split(pair)
    return (parts[0].strip(), parts[1].strip()) if len(parts) == 2 else ("", "")


def _tag_columns(
    table: Table, sides: Sequence[Language | None], texts: Sequence[int | None]
) -> tuple[int | None, int | None]:
    """The columns with the source's and the target's language. One column may have both."""

    def first(kind: re.Pattern[str]) -> Iterator[int]:
        headings = enumerate(map(_joined, table.headings))
        return (at for at, heading in headings if at not in texts and kind.fullmatch(heading))

    source, target = next(first(_SOURCE), None), next(first(_TARGET), None)
    if source is not None or target is not None:
        return source, target
    for at in first(_PAIR):
        if any(all(map(language_named, _split(_written(row[at])))) for row in table.sample):
            return at, at
    for at in first(_EITHER):  # a plain `lang` belongs to the one side that it ever names
        written = {_written(cell) for _, (cell,) in table.rows([at])}
        found = list(filter(None, map(language_named, written)))
        named = [bool(side and side.closest(found)) for side in sides]
        if sum(named) == 1:
            return (at, None) if named[0] else (None, at)
    return None, None


def _fitting(found: list[Tags], sides: Sequence[Language | None]) -> set[Tags]:
    """A name that is not known here, such as "Zulu", fits only if no known one does."""
    if sides[0] != sides[1]:  # pt_PT-pt_BR is not pt_BR-pt_PT, although each side fits
        found = [tags for tags in found if list(map(language_named, tags)) != [*sides[::-1]]]
    for at, side in enumerate(sides):
        if side is not None:
            named = {tags[at]: language_named(tags[at]) for tags in found}
            known = [language for language in named.values() if language and side.fits(language)]
            best: Sequence[Language | None] = side.closest(known) if side.states_script else known
            found = [tags for tags in found if not tags[at] or named[tags[at]] in (best or [None])]
    return set(found)


def _report(
    table: Table, langs: str, counts: Counter[Tags], kept: set[Tags], sides: list[Language | None]
) -> None:
    def listed(pairs: set[Tags]) -> str:
        return some(sorted("-".join(filter(None, tags)) for tags in pairs), 8)

    path, others = table.file.path, counts.keys() - kept
    if others and not kept:
        hint = (
            " To swap the sides, use `corpus reverse`." if _fitting([*others], sides[::-1]) else ""
        )
        raise LabError(f"{path} has no row in {langs}. Its rows are in {listed(others)}.{hint}")
    for at, side in ((at, side) for at, side in enumerate(sides) if side):
        named = {language_named(tags[at]) or tags[at] for tags in kept} - {""}
        if len({one.script for one in named if isinstance(one, Language)}) > 1:
            raise LabError(
                f"{path} has rows in {listed(kept)}, which differ in script. Say which you mean "
                "in the corpus's --langs, as in en-zh_Hant or en-zh_TW."
            )
        if len(named) > 1:
            log.warning(
                "%s: the rows in %s are all taken as %s. To take only one, give its whole tag in "
                "--langs.",
                *(path, listed(kept), langs),
            )
        else:
            warn_of_varieties(path, side, [one for one in named if isinstance(one, Language)])
    if others:
        rows = counted(sum(counts[tags] for tags in others), "row")
        log.warning("%s: left out %s in other languages: %s.", path, rows, listed(others))
