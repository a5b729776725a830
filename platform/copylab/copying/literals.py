"""The source's numbers and URLs, each with the verdict of the `number` and `literal` checks."""

from collections.abc import Iterator
from typing import NamedTuple

from copylab.checks.checker import Checker, Line
from copylab.checks.interface import Settings
from copylab.checks.verbatim import items
from copylab.languages import digits
from copylab.languages.caches import text_cache
from copylab.languages.language import Language

KINDS = {"number": "number", "url": "literal"}  # each with the check that judges it


class Literal(NamedTuple):
    kind: str
    text: str
    found: bool  # the check has no finding on it


@text_cache(1 << 12)
def _shared_places(source: str) -> tuple[tuple[str, int, int], ...]:
    """All systems of a test set have the same sources."""
    return tuple(_places(source))


def _places(source: str) -> Iterator[tuple[str, int, int]]:
    urls = [(item.start, item.end) for item in items(source) if item.sort == "URL"]
    yield from (("url", *span) for span in urls)
    plain = digits.plain(source)
    for (_, start), (end, _) in zip([(0, 0), *urls], [*urls, (len(source), 0)], strict=True):
        yield from (
            ("number", *found.span()) for found in digits.NUMERAL.finditer(plain, start, end)
        )


class Literals:
    def __init__(self, source_language: str, target_language: str | None) -> None:
        languages = Language.of(source_language), Language.of(target_language or source_language)
        self._checker = Checker.of(Settings(*languages), KINDS.values())

    def __call__(self, source: str, output: str, reference: str | None = None) -> list[Literal]:
        if not (places := _shared_places(source)):
            return []
        [checked] = self._checker([Line(1, source, output, (reference,) if reference else ())])
        flagged = [(f.kind, f.source_start or 0, f.source_end or 0) for f in checked.findings]

        def is_flagged(kind: str, start: int, end: int) -> bool:
            return any(k == KINDS[kind] and a < end and start < b for k, a, b in flagged)

        # An empty output is one omission to the checks, but it has lost everything.
        return [
            Literal(
                kind, source[start:end], bool(output.strip()) and not is_flagged(kind, start, end)
            )
            for kind, start, end in places
        ]
