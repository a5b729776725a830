"""WMT's test sets and submissions: SGML until 2020, and XML since. They are held in memory."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from html.parser import HTMLParser
from itertools import groupby

from copylab.corpus.files import InputFile, checked_length, read_blocks
from copylab.corpus.markup import Element, elements
from copylab.corpus.records import MAX_LINE_CHARACTERS, language_of, one_line
from copylab.errors import LabError
from copylab.text.capacity import Capacity

Place = tuple[str, str]  # a document's id and a segment's

CAPACITY = Capacity(2_000_000, 200_000_000, "segments")
SOURCE, REFERENCE, SYSTEM = "src", "ref", "hyp"
_SGML_SETS = {"srcset": SOURCE, "refset": REFERENCE, "tstset": SYSTEM}
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")


@dataclass
class Text:
    role: str
    author: str  # a translator or a system
    language: str | None  # if the file says
    segments: dict[Place, str] = field(default_factory=dict)


class _Texts:
    def __init__(self, file: InputFile) -> None:
        self._file, self._found = file, dict[tuple[str, str, str | None], Text]()
        self._segments = self._characters = 0

    def add(self, role: str, author: str, tag: str, place: Place, text: str, line: int) -> None:
        self._segments += 1
        self._characters += len(text) + len(author) + len(place[0]) + len(place[1])
        CAPACITY.check(self._segments, self._characters, self._file.path, line)
        key = role, "" if role == SOURCE else author, None if tag == "any" else language_of(tag)
        segments = self._found.setdefault(key, Text(*key)).segments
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


def _around(tags: str | tuple[str, ...], element: Element) -> Element | None:
    return next(element.iterancestors(tags), None)


def read_xml(file: InputFile, encoding: str) -> list[Text]:
    texts = _Texts(file)
    documents = groupby(elements(file, encoding, "seg"), partial(_around, "{*}doc"))
    for number, (document, held) in enumerate(documents, 1):
        if document is None:
            continue
        name = document.get("id", str(number))
        for part, segs in groupby(held, partial(_around, (SOURCE, REFERENCE, SYSTEM))):
            if part is None:
                continue
            author = part.get("translator") or part.get("system") or ""
            language = part.get("lang") or part.get("language") or ""
            for at, seg in enumerate(segs, 1):
                place, text = (name, seg.get("id", str(at))), "".join(seg.itertext())
                texts.add(part.tag, author, language, place, text, seg.sourceline)
    return texts.all("XML")


class _Sgml(HTMLParser):
    """A segment is taken raw up to its end tag, since WMT's hold bare & and <."""

    CDATA_CONTENT_ELEMENTS = ("seg",)  # type: ignore[misc]

    def __init__(self, file: InputFile) -> None:
        super().__init__()
        self._file, self.texts = file, _Texts(file)
        self._role = self._set = self._language = self._document = self._author = ""
        self._segment = self._text = ""
        self._count = self.open_since = 0

    def handle_starttag(self, tag: str, attrs: Iterable[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in _SGML_SETS:
            self._role, self._set = _SGML_SETS[tag], given.get("sysid") or given.get("refid", "")
            self._language = given.get("srclang" if self._role == SOURCE else "trglang", "")
        elif tag == "doc":
            self._document, self._count = given.get("docid", ""), 0
            self._author = self._set or given.get("sysid", "")
        elif tag == "seg":
            self._count += 1
            self._segment, self._text = given.get("id", str(self._count)).strip(), ""
            self.open_since = self.getpos()[0]

    def handle_data(self, data: str) -> None:
        if self.open_since:
            self._text += data

    def handle_endtag(self, tag: str) -> None:
        if tag == "seg" and self.open_since:
            if "<seg " in self._text:
                raise _unclosed(self._file, self.open_since)
            text = _ESCAPE.sub(lambda found: html.unescape(found[0]), self._text)
            place = self._document, self._segment
            self.texts.add(
                self._role or SOURCE, self._author, self._language, place, text, self.open_since
            )
            self.open_since = 0


def _unclosed(file: InputFile, line: int) -> LabError:
    return LabError(f"{file.path}, line {line}: this <seg> has no </seg>.")


def _malformed(file: InputFile, parser: _Sgml) -> LabError:
    return LabError(f"{file.path}, line {parser.getpos()[0]}: a tag is malformed or never closed.")


def read_sgml(file: InputFile, encoding: str) -> list[Text]:
    parser = _Sgml(file)
    # Not by the line, since each feeding scans again whatever is still open.
    for lines in read_blocks(file, encoding, MAX_LINE_CHARACTERS):
        try:
            parser.feed("\n".join([*lines, ""]))
        except (AssertionError, ValueError):  # as of `<![x`, or a character's endless number
            raise _malformed(file, parser) from None
        checked_length(parser.rawdata, file, parser.getpos()[0])
    if parser.open_since:
        raise _unclosed(file, parser.open_since)
    if parser.rawdata.startswith("<"):
        raise _malformed(file, parser)
    return parser.texts.all("SGML")
