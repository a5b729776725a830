"""XLIFF 1.2 and 2, and the variants of it that Trados, memoQ and Phrase save."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from copylab.corpus.files import InputFile
from copylab.corpus.formats.interface import Format, OutputRequest, Outputs, Request
from copylab.corpus.formats.shared import matching
from copylab.corpus.formats.shared.matching import CAPACITY, Found
from copylab.corpus.formats.shared.tags import accepted, tagged, warn_of_varieties
from copylab.corpus.formats.shared.xliff_units import Segment, segments
from copylab.corpus.records import Record, Rows
from copylab.corpus.spools import Spool
from copylab.errors import LabError, counted, some
from copylab.languages.language import Language

log = logging.getLogger(__name__)

ROOT = "xliff"

_Tags = tuple[str, str]
_FORWARD, _BACKWARD = (0, 1), (1, 0)
_WARNINGS = {
    "other": "left out %s in other languages.",
    "locked": 'left out %s marked translate="no".',
    "untranslated": "left out %s without a translation.",
    "unfinished": "took %s whose state says that the translation is not done yet.",
}


def _refusal(file: InputFile, wanted: str, held: Sequence[_Tags]) -> LabError:
    if not held:
        return LabError(f'{file.path} has no XLIFF unit with text that is not translate="no".')
    pairs = sorted({" to ".join(tag or "an unnamed language" for tag in tags) for tags in held})
    return LabError(f"{file.path} has no segment {wanted}. It translates {some(pairs, 12)}.")


def _directions(
    file: InputFile, held: Sequence[_Tags], sides: Sequence[Language]
) -> dict[_Tags, tuple[int, ...]]:
    """For each pair of tags that fits, where it has each side: 0 is <source>, and 1 <target>."""

    def fits(tags: _Tags, order: Sequence[int], allowed: Sequence[set[Language]]) -> bool:
        found = [tagged(tags[at]) for at in order]
        is_stated = order[0] == 0 or any(found)
        return is_stated and all(
            one in ones or not tags[at].strip() or tags[at] == "und"
            for one, ones, at in zip(found, allowed, order, strict=True)
        )

    orders = [order[: len(sides)] for order in (_FORWARD, _BACKWARD)]
    languages = set(filter(None, (tagged(tag) for tags in held for tag in tags)))
    loosely = [{one for one in languages if side.fits(one)} for side in sides]
    near = [tags for tags in held if any(fits(tags, order, loosely) for order in orders)]
    rivals = [tagged(tag) for tags in near for tag in tags]
    allowed = [accepted(file.path, side, rivals, sides) for side in sides]
    # The forward direction comes last, and so wins if both fit.
    return {tags: order for order in orders[::-1] for tags in near if fits(tags, order, allowed)}


def _is_translated(segment: Segment) -> bool:
    """Tools fill a new target with a copy of its source."""
    return bool(segment.target) and (segment.is_started or segment.target != segment.source)


def _read(request: Request) -> Rows:
    file, sides = request.file, list(map(Language.of, request.languages))
    read = partial(segments, file, request.encoding)
    held = {(one.tags, _is_translated(one)) for one in read() if one.is_translatable}
    every = [tags for tags, _ in held]
    directions = _directions(file, every, sides)
    if not directions:
        raise _refusal(file, f"in {' and '.join(request.languages)}", every)
    if not any((tags, True) in held for tags in directions):
        directions = {tags: (0,) for tags, order in directions.items() if order[0] == 0}
        if not directions:
            raise LabError(f"{file.path} has no text in {sides[0]}: nothing in it is translated.")
        if len(sides) > 1:
            log.warning("%s has no translations, so the corpus has no reference.", file.path)
    for at, side in enumerate(sides):
        tags = (tags[order[at]] for tags, order in directions.items() if at < len(order))
        warn_of_varieties(file.path, side, set(filter(None, map(tagged, tags))))
    unsaid = dict(_WARNINGS)

    def records() -> Iterator[Record]:
        counts = Counter[str]()
        for segment in read():
            if not segment.is_translatable:
                counts["locked"] += 1
            elif (order := directions.get(segment.tags)) is None:
                counts["other"] += 1
            elif 1 in order and not _is_translated(segment):
                counts["untranslated"] += 1
            else:
                counts["unfinished"] += 1 in order and not segment.is_started
                texts = segment.source, segment.target
                yield Record([texts[at] for at in order], segment.document)
        for key in [key for key in unsaid if counts[key]]:
            log.warning("%s: %s", file.path, unsaid.pop(key) % counted(counts[key], "segment"))

    return Rows(records)


def _held_segments(request: OutputRequest) -> Iterator[Segment]:
    characters = 0
    for count, one in enumerate(segments(request.file, request.encoding), 1):
        characters += len(one.source) + len(one.target) + len(one.document or "")
        CAPACITY.check(count, characters, request.file.path, one.line)
        if one.is_translatable:
            yield one


def _read_outputs(request: OutputRequest) -> Outputs:
    """The outputs are the targets. Each goes to the line of the corpus that has its source."""
    file, corpus = request.file, matching.sources_of(request.sources)
    held = Spool(Segment, _held_segments(request))
    every = list({one.tags for one in held})
    languages = {tagged(target) for _, target in every}
    if request.language:
        languages = {None, *accepted(file.path, Language.of(request.language), languages)}
    fitting = (one for one in held if tagged(one.tags[1]) in languages)
    found = Spool(Found, (Found(one.document, one.source, one.target) for one in fitting))
    if not found:
        raise _refusal(file, f"with a target in {request.language}", every)
    if not any(one.output for one in found):
        raise LabError(f"{file.path} has no outputs: every <target> is missing or empty.")
    documents = {one.document for one in found}
    by_document = all(record.document and record.document in documents for record in corpus)
    # The corpus may be a tokenised or lowercased form of the same source.
    in_own_order = (
        len(found) == len(corpus)
        and not matching.has_same_sources(corpus, found)
        and not matching.unlike_sources(corpus, found)
    )
    if in_own_order:
        outputs = matching.in_own_order(found)
    else:
        outputs = matching.matched(file.path, corpus, found, by_document)
    if empty := sum(not text for text in outputs()):
        log.warning(
            "%s has no translation for %s. Each is taken as an empty output.",
            *(file.path, counted(empty, "line")),
        )
    return outputs


FORMAT = Format(
    "XLIFF",
    endings=[".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"],
    read=_read,
    read_outputs=_read_outputs,
)
