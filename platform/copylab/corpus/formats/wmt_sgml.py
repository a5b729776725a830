"""WMT's test sets and submissions in SGML, as used until 2020."""

import html
import re
from collections.abc import Iterable
from html.parser import HTMLParser

from copylab.corpus.files import InputFile, checked_length, read_blocks
from copylab.corpus.formats import ending_of
from copylab.corpus.formats.shared.wmt import REFERENCE, SOURCE, SYSTEM, Text, Texts, wmt_format
from copylab.corpus.records import MAX_LINE_CHARACTERS
from copylab.errors import LabError

_ENDINGS = (".sgm", ".sgml")
_SGML_SETS = {"srcset": SOURCE, "refset": REFERENCE, "tstset": SYSTEM}
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")


class _Sgml(HTMLParser):
    """Takes a segment's text raw up to </seg>, since WMT's files have unescaped & and <."""

    CDATA_CONTENT_ELEMENTS = ("seg",)  # type: ignore[misc]

    def __init__(self, file: InputFile) -> None:
        super().__init__()
        self._file = file
        self.texts = Texts(file, must_be_complete=ending_of(file.path) in _ENDINGS)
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


def _parse(file: InputFile, encoding: str) -> list[Text]:
    parser = _Sgml(file)
    # Feed blocks and not lines, since each call of `feed` scans any open element again.
    for lines in read_blocks(file, encoding, MAX_LINE_CHARACTERS):
        try:
            parser.feed("\n".join([*lines, ""]))
        except (AssertionError, ValueError):  # from `<![x`, or a huge character reference
            raise _malformed(file, parser) from None
        checked_length(parser.rawdata, file, parser.getpos()[0])
    if parser.open_since:
        raise _unclosed(file, parser.open_since)
    if parser.rawdata.startswith("<"):
        raise _malformed(file, parser)
    return parser.texts.all("SGML")


FORMAT = wmt_format("WMT SGML", _ENDINGS, _parse)
