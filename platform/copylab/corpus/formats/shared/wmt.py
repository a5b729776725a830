"""What the formats of WMT, IWSLT and NIST share: aligning their texts by document and segment."""

import logging
from collections import ChainMap, Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from copylab.corpus.files import InputFile, read_lines
from copylab.corpus.formats.interface import Format, Input, OutputRequest, Outputs, Request
from copylab.corpus.formats.shared import matching
from copylab.corpus.formats.shared.matching import CAPACITY, Found
from copylab.corpus.formats.shared.tags import warn_of_varieties
from copylab.corpus.formats.shared.wmt_texts import (
    REFERENCE,
    SOURCE,
    SYSTEM,
    Text,
    chosen,
    fitting,
)
from copylab.corpus.records import Record, Rows
from copylab.corpus.spools import Place, Segments, Shelf, Spool
from copylab.errors import LabError, counted, some
from copylab.languages.language import Language

log = logging.getLogger(__name__)

_MAX_REFERENCES = 50  # each is sought for every source segment, even if it is nearly empty

Parser = Callable[[InputFile, str], list[Text]]  # given a file and its encoding
_Reference = tuple[Path, Text]


@dataclass(frozen=True)
class _WmtFormat(Format):
    parse: Parser


def wmt_format(title: str, endings: Sequence[str], parse: Parser) -> Format:
    def read_outputs(request: OutputRequest) -> Outputs:
        return _outputs(request, parse(request.file, request.encoding))

    return _WmtFormat(
        title,
        parse,
        endings=endings,
        options=["translator", "test_suites"],
        read=_read,
        read_outputs=read_outputs,
        one_side=True,
        holds_systems=True,
    )


def _read(request: Request) -> Rows:
    """The first file has the source. The references are in the others, or else in the first."""
    given = [(one.file.path, _texts(one)) for one in request.inputs]
    (path, texts), sides = given[0], list(map(Language.of, request.languages))
    sources = chosen(path, texts, (SOURCE, REFERENCE), sides[0], sides)
    source = max(sources, key=_fullness)
    references = _references(given, source, sides, request.options.translator)
    warn_of_varieties(path, sides[0], source.languages)
    warn_of_varieties(path, sides[-1], {one for _, text in references for one in text.languages})

    # A file without references is what participants translate, so it is kept whole.
    is_scored = references or any(text.role == REFERENCE for text in texts)
    suites = {name for _, held in given for name in held[0].test_suites}
    left_out = suites if is_scored and not request.options.test_suites else set()
    source, references = _with_places(path, source, references, left_out)
    keep = _kept(path, source, references, left_out)
    attributes = ChainMap(*(held[0].attributes for _, held in given))

    def kept() -> Iterator[tuple[Place, str]]:
        return compress(_ordered(source), keep)

    def records() -> Iterator[Record]:
        for place, own in kept():
            row = _with_gaps([text.segments.get(place) for _, text in references], references)
            yield Record([own, *row], place[0] or None, attributes.get(place[0]))

    missing = Counter[int]()
    for record in records() if len(references) > 1 else ():
        missing.update(at for at, text in enumerate(record.texts) if text is None)
    for at, (held, text) in enumerate(references, 1):
        if lacking := missing[at]:
            log.warning(
                "%s: the reference by %s is missing in %s. Scores use the other references "
                "there. --translator chooses the references.",
                *(held, text.author or "an unnamed translator", counted(lacking, "segment")),
            )
    if len(sides) == 1:
        return Rows(records)
    systems = fitting(path, texts, SYSTEM, sides[1], sides)
    names = (text.author for text in systems if any(p in text.segments for p, _ in kept()))
    return Rows(records, list(dict.fromkeys(names)))


def _texts(given: Input) -> list[Text]:
    """One side may be plain text. Its line numbers then serve as segment ids."""
    file, encoding, format = given
    if isinstance(format, _WmtFormat):
        return format.parse(file, encoding)
    lines = CAPACITY.numbered(read_lines(file, encoding), file.path)
    segments = Segments(Shelf(), ((("", str(number)), line) for number, line in lines))
    return [Text("", "", set(), segments, Segments(segments.shelf))]


def _fullness(text: Text) -> int:
    return _outside(text.test_suites, text.segments) - _outside(text.test_suites, text.empty)


def _outside(documents: set[str], segments: Segments) -> int:
    """Count the segments that are in none of these documents."""
    return sum(name not in documents for name, _ in segments) if documents else len(segments)


def _references(
    given: Sequence[tuple[Path, list[Text]]],
    source: Text,
    sides: Sequence[Language],
    translators: Sequence[str],
) -> list[_Reference]:
    (path, texts), *others = given
    rest = [
        text
        for text in texts
        if (text.role, text.author) != (source.role, source.author)
        or not text.languages <= source.languages
    ]
    # A blind test set may have empty references, to be filled in later.
    has_own = any(text.role == REFERENCE and len(text.empty) < len(text.segments) for text in rest)
    if len(sides) > 1 and not others and (has_own or (source.role == REFERENCE and rest)):
        others = [(path, rest)]
    references = [
        (held_in, text)
        for held_in, held in others
        for text in chosen(held_in, held, (REFERENCE, SOURCE), sides[-1], sides)
    ]
    if translators:
        by_author = {text.author: (held_in, text) for held_in, text in references}
        if not by_author.keys() >= set(translators):
            raise LabError(
                f"--translator: the references are by {some([*by_author], 12) or 'nobody'}."
            )
        references = [by_author[name] for name in translators]
    elif all(text.role for _, text in references):
        # Copy labels and coverage read only the first, so it should be the fullest.
        references.sort(key=lambda found: -_fullness(found[1]))
    if len(references) > _MAX_REFERENCES:
        raise LabError(
            f"{path} has {len(references):,} references, which is over the limit of "
            f"{_MAX_REFERENCES}. Choose some with --translator."
        )
    return references


def _ordered(text: Text) -> Iterator[tuple[Place, str]]:
    """sacrebleu reads WMT's XML by segment number, and the older formats line by line."""
    return text.segments.entries() if text.must_be_complete else text.segments.by_number()


def _with_places(
    path: Path, source: Text, references: Sequence[_Reference], left_out: set[str]
) -> tuple[Text, list[_Reference]]:
    """Give plain text the places of the marked-up text. It need not cover the test suites."""
    guide = next((text for text in (source, *(t for _, t in references)) if text.role), source)
    every, usual = len(guide.segments), _outside(left_out, guide.segments)

    def placed(held_in: Path, text: Text) -> Text:
        if text.role:
            return text
        if len(text.segments) not in (every, usual):
            other = "the source" if guide is source else "the reference"
            suites = f", or {usual:,} without test suites" if usual < every else ""
            raise LabError(
                f"The files are not aligned: {held_in} has "
                f"{counted(len(text.segments), 'segment')}, and {other} has {every:,}"
                f"{suites}. Nothing was stored."
            )
        is_whole = len(text.segments) == every
        places = (place for place, _ in _ordered(guide) if is_whole or place[0] not in left_out)
        lines = (line for _, line in text.segments.entries())
        segments = Segments(Shelf(), zip(places, lines, strict=True))
        return replace(text, segments=segments, must_be_complete=True)

    return placed(path, source), [(held_in, placed(held_in, text)) for held_in, text in references]


def _kept(
    path: Path, source: Text, references: Sequence[_Reference], left_out: set[str]
) -> bytearray:
    """Marks the segments to import. As in sacrebleu, they have a reference and no test suite."""
    if skipped := len(source.segments) - _outside(left_out, source.segments):
        log.warning(
            "%s: left out %s of test suites, as sacrebleu does. --test-suites keeps those that "
            "have a reference.",
            *(path, counted(skipped, "segment")),
        )
    is_reversed = source.role == REFERENCE and not source.must_be_complete
    untranslated = Segments(Shelf())  # in the opposite direction, the source may have the gaps
    for held_in, text in references:
        for place in text.segments:
            if place[0] not in left_out and place not in source.segments:
                if not is_reversed:
                    raise _unlike_source(held_in, "has", place)
                untranslated.add(place, "")

    def is_translated(place: Place) -> bool:
        if any(_has(text, place) for _, text in references):
            return not (is_reversed and place in source.empty)
        if all(text.must_be_complete for _, text in references):
            raise _unlike_source(references[0][0], "lacks", place)
        return False

    keep = bytearray(
        place[0] not in left_out and (not references or is_translated(place))
        for place, _ in _ordered(source)
    )
    if lacking := keep.count(0) - skipped + len(untranslated):
        log.warning("%s: left out %s without a reference.", path, counted(lacking, "segment"))
    return keep


def _has(reference: Text, place: Place) -> bool:
    return place in reference.segments and (
        reference.must_be_complete or place not in reference.empty
    )


def _unlike_source(path: Path, verb: str, place: Place) -> LabError:
    return LabError(
        f"{path} {verb} segment {place[1]} of document {place[0]!r}, unlike the source. "
        "Nothing was stored."
    )


def _with_gaps(row: Sequence[str | None], references: Sequence[_Reference]) -> Sequence[str | None]:
    """In WMT's XML, a translator who skips a segment may leave an empty one in its place."""
    if "" not in row or not any(row):
        return row
    pairs = zip(row, references, strict=True)
    return [found if text.must_be_complete else found or None for found, (_, text) in pairs]


def _outputs(request: OutputRequest, texts: Sequence[Text]) -> Outputs:
    """Find a system's output for each line of a corpus, by document and source if known."""
    path, system, corpus = request.file.path, request.system, matching.sources_of(request.sources)
    side = Language.of(request.language) if request.language else None
    systems = {text.author: text for text in chosen(path, texts, (SYSTEM, REFERENCE), side)}
    if system not in systems and (system is not None or len(systems) > 1):
        raise LabError(f"{path} has the systems {some([*systems], 30)}. Choose one with --system.")
    output = systems[system] if system is not None else next(iter(systems.values()))
    sources = [text.segments for text in reversed(texts) if text.role == SOURCE]

    def source(place: Place) -> str | None:
        return next((text for one in sources if (text := one.get(place)) is not None), None)

    in_order = output.segments.by_number()
    found = Spool(Found, (Found(place[0], source(place), text) for place, text in in_order))
    if all(record.document for record in corpus):
        return matching.matched(path, corpus, found, by_document=True)
    if len(found) > _outside(output.test_suites, output.segments) == len(corpus):
        found = Spool(Found, (one for one in found if one.document not in output.test_suites))
    if not sources:
        log.warning(
            "%s is taken in its own order, since the corpus has no document ids. To align "
            "it by document, import the test set from its WMT files.",
            path,
        )
    elif len(found) != len(corpus) or matching.has_same_sources(corpus, found):
        return matching.matched(path, corpus, found, by_document=False)
    elif unlike := matching.unlike_sources(corpus, found):
        log.warning(
            "%s is taken in its own order, but its source differs from the corpus's in %s. Is it "
            "a translation of another test set?",
            *(path, counted(unlike, "line")),
        )
    return matching.in_own_order(found)
