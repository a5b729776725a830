"""Mistakes in the input of a check that would give plausible but wrong counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from copylab.checks.checker import Checker, Line
from copylab.checks.interface import Settings
from copylab.languages import identifier
from copylab.model.records import Result
from copylab.store import corpora, results
from copylab.store.database import Database

_LINES_FOR_TERMS, _LINES_FOR_LANGUAGE = 5_000, 100


def warnings(db: Database, checker: Checker, subject: Result) -> Iterator[str]:
    """`subject` is a translation or a corpus. Only the start of its source is read."""
    corpus = results.parent_of(db, subject) if subject.kind == "translation" else subject

    def sources(most: int) -> list[str]:
        table = corpora.read_range(db, corpus, "source", 1, min(corpus.lines, most))
        return [*map(str, table[0].to_pylist())]

    settings = checker.settings
    if _is_in_target_language(sources(_LINES_FOR_LANGUAGE), settings):
        yield (
            f"The source of {corpus.name!r} looks like {settings.target_language.name}, not "
            f"{settings.source_language.name}. Swapped languages give wrong findings."
        )
    has_source_terms = any(phrase.term for phrase in settings.terms)
    if has_source_terms and not _has_a_term(sources(_LINES_FOR_TERMS), settings):
        where = f"the first {_LINES_FOR_TERMS:,} lines of " * (corpus.lines > _LINES_FOR_TERMS)
        yield (
            f"--terms: no source term occurs in {where}{corpus.name!r}. Each line of the list "
            "needs the source term first, then a tab and its translation."
        )


def _is_in_target_language(sources: Sequence[str], settings: Settings) -> bool:
    expected, target = settings.source_language, settings.target_language.common_code
    if expected.common_code == target or not identifier.knows(expected):
        return False
    found = (identifier.identify(source, expected) for source in sources)
    return 2 * sum(one is not None and one.common_code == target for one in found) > len(sources)


def _has_a_term(sources: Sequence[str], settings: Settings) -> bool:
    """An empty output misses every term that its source has."""
    checker = Checker.of(replace(settings, encoder=None), ["term"])
    return any(checker([Line(1, source, "")])[0].findings for source in sources)
