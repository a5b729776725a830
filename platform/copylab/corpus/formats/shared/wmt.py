"""What WMT's two formats share: aligning their texts by document and segment.

A file's texts are a source, references and system outputs. They are held in memory.
"""

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from copylab.corpus.files import InputFile, read_lines
from copylab.corpus.formats.interface import Format, Input, OutputRequest, Outputs, Request
from copylab.corpus.headings import language_of
from copylab.corpus.records import Record, Rows, one_line
from copylab.errors import LabError, counted, some
from copylab.text.capacity import Capacity

log = logging.getLogger(__name__)

_MAX_REFERENCES = 50  # each takes memory for every source segment, even if it is nearly empty
_CAPACITY = Capacity(2_000_000, 200_000_000, "segments")
SOURCE, REFERENCE, SYSTEM = "src", "ref", "hyp"

Place = tuple[str, str]  # a document id and a segment id


@dataclass
class Text:
    role: str  # empty for plain text
    author: str  # a translator or a system
    language: str | None  # if the file gives one
    must_be_complete: bool = False  # whether, as a reference, it needs every source segment
    segments: dict[Place, str] = field(default_factory=dict)


class Texts:
    """Collects the segments that a parser finds."""

    def __init__(self, file: InputFile, must_be_complete: bool = False) -> None:
        self._must_be_complete = must_be_complete
        self._file, self._found = file, dict[tuple[str, str, str | None], Text]()
        self._segments = self._characters = 0

    def add(self, role: str, author: str, tag: str, place: Place, text: str, line: int) -> None:
        self._segments += 1
        self._characters += len(text) + len(author) + len(place[0]) + len(place[1])
        _CAPACITY.check(self._segments, self._characters, self._file.path, line)
        key = role, "" if role == SOURCE else author, None if tag == "any" else language_of(tag)
        segments = self._found.setdefault(key, Text(*key, self._must_be_complete)).segments
        if place in segments:
            raise LabError(
                f"{self._file.path}, line {line}: {place[0]!r} has segment {place[1]} twice."
            )
        segments[place] = one_line(text, self._file, line).strip(" ")

    def all(self, kind: str) -> list[Text]:
        if not self._found:
            raise LabError(
                f"{self._file.path} has no segment of a WMT test set in {kind}. If it is in "
                "another format, name that with --format or by the file's ending."
            )
        return list(self._found.values())


Parser = Callable[[InputFile, str], list[Text]]  # given a file and its encoding


@dataclass(frozen=True)
class _WmtFormat(Format):
    parse: Parser


def wmt_format(title: str, endings: Sequence[str], parse: Parser) -> Format:
    def read_outputs(request: OutputRequest) -> Outputs:
        return partial(iter, _outputs(request, parse(request.file, request.encoding)))

    return _WmtFormat(
        title,
        parse,
        endings=endings,
        options=["translator"],
        read=_read,
        read_outputs=read_outputs,
        one_side=True,
        holds_systems=True,
    )


def _read(request: Request) -> Rows:
    given, languages = [(one.file, _texts(one)) for one in request.inputs], request.languages
    records = _records(given, languages, request.options.translator)
    fitting = (text for text in given[0][1] if text.language in (None, languages[-1]))
    systems = [text.author for text in fitting if text.role == SYSTEM]
    return Rows(partial(iter, records), systems if len(languages) > 1 else None)


def _texts(given: Input) -> list[Text]:
    """One side may be plain text. Its line numbers then serve as segment ids."""
    file, encoding, format = given
    if isinstance(format, _WmtFormat):
        return format.parse(file, encoding)
    lines = _CAPACITY.numbered(read_lines(file, encoding), file.path)
    return [Text("", "", None, segments={("", str(number)): line for number, line in lines})]


def _chosen(
    file: InputFile, texts: Sequence[Text], language: str | None, *roles: str
) -> list[Text]:
    """The texts in this language of the first role that has any.

    The second role lets a test set be read in the opposite direction.
    """
    fitting = [text for text in texts if text.language in (None, language)]
    for role in (*roles, ""):
        if found := [text for text in fitting if text.role == role]:
            return sorted(found, key=lambda text: text.author)
    held = sorted({f"{text.role} in {text.language or 'any language'}" for text in texts})
    raise LabError(f"{file.path} has no {roles[0]} in {language}, but {' and '.join(held)}.")


def _aligned(file: InputFile, text: Text, source: Text) -> list[str]:
    """A text's segments in the source's order. A missing segment is empty."""
    if not (text.role and source.role):
        if len(text.segments) != len(source.segments):
            held = counted(len(text.segments), "segment")
            raise LabError(
                f"The files are not aligned: {file.path} has {held}, "
                f"and the source has {len(source.segments):,}. Nothing was stored."
            )
        return list(text.segments.values())
    required = source.segments if text.must_be_complete else ()
    lacking = [place for place in required if place not in text.segments]
    if odd := lacking or [place for place in text.segments if place not in source.segments]:
        raise LabError(
            f"{file.path} {'lacks' if lacking else 'has'} segment {odd[0][1]} of document "
            f"{odd[0][0]!r}, unlike the source. Nothing was stored."
        )
    return [text.segments.get(place, "") for place in source.segments]


def _records(
    given: Sequence[tuple[InputFile, list[Text]]],
    languages: Sequence[str],
    translators: Sequence[str],
) -> list[Record]:
    """The first file has the source. The references are in the others, or else in the first."""
    (file, texts), *others = given
    source = _chosen(file, texts, languages[0], SOURCE, REFERENCE)[0]
    own = [text for text in texts if text.role == REFERENCE and text is not source]
    if len(languages) > 1 and not others and (own or (source.role == REFERENCE and len(texts) > 1)):
        others = [(file, [text for text in texts if text is not source])]
    references = [
        (f, text)
        for f, held in others
        for text in _chosen(f, held, languages[-1], REFERENCE, SOURCE)
    ]
    if translators:
        by_author = {text.author: (f, text) for f, text in references}
        if not by_author.keys() >= set(translators):
            raise LabError(
                f"--translator: the references are by {some([*by_author], 12) or 'nobody'}."
            )
        references = [by_author[name] for name in translators]
    elif all(text.role for _, text in references):
        # Copy labels and coverage read only the first, so it should be the fullest.
        references.sort(key=lambda found: -len(found[1].segments))
    if len(references) > _MAX_REFERENCES:
        raise LabError(
            f"{file.path} has {len(references):,} references, which is over the limit of "
            f"{_MAX_REFERENCES}. Choose some with --translator."
        )
    # In WMT's XML, test suites have no references, and a second translator may skip documents.
    columns = [_aligned(f, text, source) for f, text in references]
    places = next(
        (t.segments for t in (source, *(t for _, t in references)) if t.role), source.segments
    )
    found = [
        Record(row, document or None)
        for (document, _), *row in zip(places, source.segments.values(), *columns, strict=True)
    ]
    if references and all(text.role for text in (source, *(text for _, text in references))):
        referenced: set[Place] = set().union(*(text.segments for _, text in references))
        found = [record for record, place in zip(found, places, strict=True) if place in referenced]
        if skipped := len(places) - len(found):
            log.warning(
                "%s: left out %s without a reference.", file.path, counted(skipped, "segment")
            )
        for held, text in references:
            if lacking := len(referenced) - len(text.segments):
                log.warning(
                    "%s: the reference by %s is empty in %s. --translator chooses the references.",
                    *(held.path, text.author, counted(lacking, "segment")),
                )
    return found


def _in_order(text: Text) -> list[tuple[Place, str]]:
    """Keep the order of the documents, and sort each one's segments by number."""
    documents = {name: at for at, name in enumerate(dict.fromkeys(d for d, _ in text.segments))}

    def position(item: tuple[Place, str]) -> tuple[int, float]:
        document, segment = item[0]
        return documents[document], float(segment) if segment.isdecimal() else 0

    return sorted(text.segments.items(), key=position)


def _outputs(request: OutputRequest, texts: Sequence[Text]) -> list[str]:
    """Find a system's output for each line of a corpus, by document and source if known."""
    file, system, corpus = request.file, request.system, list(request.sources)
    found = {
        text.author: text for text in _chosen(file, texts, request.language, SYSTEM, REFERENCE)
    }
    if system not in found and (system is not None or len(found) > 1):
        raise LabError(
            f"{file.path} has the systems {some([*found], 30)}. Choose one with --system."
        )
    output = found[system] if system is not None else next(iter(found.values()))
    source = next((text.segments for text in texts if text.role == SOURCE), {})
    by_document = all(record.document for record in corpus)
    segments = _in_order(output)
    if not by_document and (not source or len(segments) == len(corpus)):
        if not source:
            log.warning(
                "%s is taken in its own order, since the corpus has no document ids. To align "
                "it by document, import the test set from its WMT files.",
                file.path,
            )
        return [text for _, text in segments]

    def key(document: str | None, text: str) -> tuple[str | None, str]:
        return document if by_document else None, "".join(text.split()) if source else ""

    waiting: dict[tuple[str | None, str], deque[str]] = defaultdict(deque)
    for place, text in segments:
        waiting[key(place[0], source.get(place, ""))].append(text)
    lines, keys = [], [key(record.document, record.texts[0]) for record in corpus]
    for line, wanted in enumerate(keys, 1):
        if not waiting[wanted]:
            where = f", in document {wanted[0]!r}" if by_document else ""
            raise LabError(f"{file.path} has no output for line {line:,} of the corpus{where}.")
        lines.append(waiting[wanted].popleft())
    if not source and (surplus := next((wanted for wanted in keys if waiting[wanted]), None)):
        raise LabError(f"{file.path} has more segments in document {surplus[0]!r} than the corpus.")
    return lines
