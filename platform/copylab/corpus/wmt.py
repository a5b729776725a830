"""WMT's test sets and submissions: SGML until 2020, and XML since. They are held in memory."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html.parser import HTMLParser

from copylab.corpus.files import InputFile, checked_length, read_lines
from copylab.corpus.markup import elements
from copylab.corpus.records import MAX_LINE_CHARACTERS, language_of, one_line
from copylab.errors import LabError

Place = tuple[str, str]  # a document's id and a segment's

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

    def add(self, role: str, author: str, tag: str, place: Place, text: str, line: int) -> None:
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


def read_xml(file: InputFile, encoding: str) -> list[Text]:
    texts = _Texts(file)
    for number, document in enumerate(elements(file, encoding, "doc"), 1):
        for part in document.iterchildren(SOURCE, REFERENCE, SYSTEM):
            author = part.get("translator") or part.get("system") or ""
            language = part.get("lang") or part.get("language") or ""
            for at, seg in enumerate(part.iter("seg"), 1):
                place = document.get("id", str(number)), seg.get("id", str(at))
                texts.add(
                    part.tag, author, language, place, "".join(seg.itertext()), seg.sourceline
                )
    return texts.all("XML")


class _Sgml(HTMLParser):
    """A segment is taken raw up to its end tag, since WMT's hold bare & and <."""

    CDATA_CONTENT_ELEMENTS = ("seg",)  # type: ignore[misc]

    def __init__(self, file: InputFile) -> None:
        super().__init__(convert_charrefs=False)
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


def read_sgml(file: InputFile, encoding: str) -> list[Text]:
    parser = _Sgml(file)
    for number, line in enumerate(read_lines(file, encoding, MAX_LINE_CHARACTERS), 1):
        parser.feed(f"{line}\n")
        checked_length(parser.rawdata, file, parser.open_since or number)
    if parser.open_since:
        raise _unclosed(file, parser.open_since)
    return parser.texts.all("SGML")
