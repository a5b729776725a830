"""`copylab.check`: the findings for lists of strings, without a lab."""

import logging
from collections.abc import Iterable, Iterator, Mapping

from copylab.checks.checker import Checker, Line
from copylab.checks.interface import Settings
from copylab.errors import UsageError, counted
from copylab.languages.language import Language
from copylab.model.findings import Finding
from copylab.runtime.work import batched
from copylab.text import terminology
from copylab.text.capacity import MAX_SEGMENT_CHARACTERS
from copylab_schemas.language_tags import standard_langs

log = logging.getLogger(__name__)


def check(
    sources: Iterable[str],
    outputs: Iterable[str],
    langs: str = "en-de",
    references: Iterable[str | None] | None = None,
    *,
    kinds: Iterable[str] | None = None,
    terms: Mapping[str, str | Iterable[str]] | None = None,
    patterns: Mapping[str, str] | None = None,
    encoder: str | None = None,
) -> list[Finding]:
    """Find what each output failed to carry over from its source. Nothing is stored.

    A reference may be None. `terms` gives each source term its translation, or a list of them.
    `patterns` gives names to regular expressions. The first line is line 1.
    """
    settings = Settings(
        *_languages(langs),
        terms=tuple(terminology.read(_term_lines(terms), "terms")) if terms else (),
        patterns=tuple((patterns or {}).items()),
        encoder=encoder,
    )
    lines = _lines(sources, outputs, references)
    checker = _checker(settings, kinds)
    return [
        found for batch in batched(lines, 500) for line in checker(batch) for found in line.findings
    ]


def _checker(settings: Settings, kinds: Iterable[str] | None) -> Checker:
    """An empty list of findings must not mean that nothing was looked for."""
    named = kinds.replace(",", " ").split() if isinstance(kinds, str) else [*(kinds or ())]
    for argument, kind in (("terms", "term"), ("patterns", "literal")):
        if named and getattr(settings, argument) and kind not in named:
            raise UsageError(f"{argument} is for the kind {kind}, which kinds leaves out.")
    checker = Checker.of(settings, named)
    if not checker.kinds:
        raise UsageError(f"kinds has {named[0]}, but {checker.idle_reason(named[0])}")
    idle = [kind for kind in named if kind not in (*checker.kinds, *dict(checker.skipped))]
    for warning in (*checker.warnings(), *(f"kinds: {checker.idle_reason(k)}" for k in idle)):
        log.warning("%s", warning)
    return checker


def _languages(langs: str) -> tuple[Language, Language]:
    try:
        source, _, target = standard_langs(langs).partition("-")
    except ValueError as error:
        raise UsageError(f"langs: {error}.") from None
    if not target:
        raise UsageError(f"langs must be a pair, such as en-de, and not {langs!r}.")
    return Language.of(source), Language.of(target)


def _term_lines(terms: Mapping[str, str | Iterable[str]]) -> Iterator[str]:
    for term, forms in terms.items():
        yield "\t".join([term, *([forms] if isinstance(forms, str) else forms)])


def _texts(name: str, given: Iterable[str | None], may_lack: bool = False) -> list[str]:
    if isinstance(given, str | bytes):
        raise UsageError(f"{name} must be a list of strings. For one line, write [text].")
    texts = []
    for number, text in enumerate(given, 1):
        if not isinstance(text, str) and not (may_lack and text is None):
            raise UsageError(f"{name}, line {number}: {text!r:.60} is not a string.")
        if text and len(text) > MAX_SEGMENT_CHARACTERS:
            limit = f"the limit of {MAX_SEGMENT_CHARACTERS:,} characters"
            raise UsageError(f"{name}, line {number}: the segment is over {limit}. Split it.")
        texts.append(text or "")
    return texts


def _lines(
    sources: Iterable[str], outputs: Iterable[str], references: Iterable[str | None] | None
) -> list[Line]:
    columns = {"sources": _texts("sources", sources), "outputs": _texts("outputs", outputs)}
    if references is not None:
        columns["references"] = _texts("references", references, may_lack=True)
    if len(set(map(len, columns.values()))) > 1:
        sizes = (f"{name} has {counted(len(texts), 'line')}" for name, texts in columns.items())
        raise UsageError(f"The lists differ in length: {', '.join(sizes)}.")
    rows = enumerate(zip(*columns.values(), strict=True), 1)
    return [Line(number, source, output, tuple(rest)) for number, (source, output, *rest) in rows]
