"""Reading XML a piece at a time, safely."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any, BinaryIO

from lxml import etree

from copylab.corpus.files import InputFile, decompressed
from copylab.corpus.records import MAX_RECORD_BYTES
from copylab.errors import LabError

Element = Any

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# libxml2's limits, by words of its messages. Most of them share one error code.
_LIMITS = {
    "depth in document": "its elements are nested deeper than the limit of 256 levels",
    "ContentDecl : depth": "its DTD is nested deeper than the limit of 256 levels",
    "entity nesting": "its entities are nested deeper than the limit of 19 levels",
    "entity amplification": (
        "its entities expand past the limit, which is 1,000,000 bytes or, if that is more, "
        "5 times the bytes read so far"
    ),
    "entity reference loop": "an entity contains itself, so it would expand without limit",
    "Name too long": "a name or a DTD's address is over the limit of 50,000 bytes",
}


class MalformedError(LabError):
    """The file breaks the rules of XML, and not a limit."""


class _Metered:
    """Limits the bytes between two wanted elements, since the parser keeps them in memory."""

    def __init__(self, stream: BinaryIO, file: InputFile, tag: str) -> None:
        self._stream, self._file, self._tag = stream, file, tag
        self.line, self.held = 1, 0
        self.attachment: Element | None = None

    def read(self, size: int) -> bytes:
        if self.attachment is not None and self.attachment.text and not len(self.attachment):
            self.attachment.text, self.held = None, 0
        if self.held > MAX_RECORD_BYTES:
            raise LabError(
                f"{self._file.path}, line {self.line}: no <{self._tag}> ends within the limit of "
                f"{MAX_RECORD_BYTES:,} bytes from here. Is the file in another format?"
            )
        self.held += len(chunk := self._stream.read(size))
        return chunk


def name_of(element: Element) -> str:
    """An element's tag without its namespace."""
    name: str = element.tag.rpartition("}")[2]
    return name


def enclosing(tags: str | tuple[str, ...], element: Element) -> Element | None:
    return next(element.iterancestors(tags), None)


def root_name(file: InputFile, encoding: str) -> str | None:
    """The name of the outermost element, even if what follows is not well-formed."""
    events = _events(file, encoding, "seg", events=["start"], recover=True)
    with suppress(MalformedError), closing(events):
        return next((name_of(element) for _, element, _ in events), None)
    return None


def elements(
    file: InputFile, encoding: str, *tags: str, attachments: Sequence[str] = ()
) -> Iterator[Element]:
    """Give each complete element with one of these tags. It is cleared when the next one is read.

    The text of `attachments` is dropped as it is read, so it may have any size.
    """
    wanted = [tag if tag.startswith("{") else f"{{*}}{tag}" for tag in (*tags, *attachments)]
    events = ["start", "end"] if attachments else ["end"]
    for event, element, metered in _events(file, encoding, tags[0], events=events, tag=wanted):
        if attachments and name_of(element) in attachments:
            metered.attachment = element if event == "start" else None
        elif event == "end":
            yield element
            metered.line, metered.held = element.sourceline, 0
            element.clear()
            while (parent := element.getparent()) is not None:
                while element.getprevious() is not None:
                    del parent[0]
                element = parent


def _events(
    file: InputFile, encoding: str, unit: str, **options: Any
) -> Generator[tuple[str, Element, _Metered], None, None]:
    """The declared encoding is used unless the user names one. External entities are not read."""
    try:
        with decompressed(file) as stream:
            metered = _Metered(stream, file, unit)
            for event, element in etree.iterparse(
                metered,
                encoding=None if encoding == "utf-8" else encoding.replace("16-", "16"),
                resolve_entities="internal",
                remove_comments=True,
                remove_pis=True,
                collect_ids=False,
                **options,
            ):
                yield event, element, metered
    except etree.XMLSyntaxError as error:
        raise _refusal(f"{file.path}, line {max(error.lineno, 1)}", error) from None
    except LookupError:
        raise LabError(f"XML cannot be read as {encoding}. Convert {file.path} to UTF-8.") from None


def _refusal(where: str, error: Any) -> LabError:
    message, codes = " ".join(error.msg.partition(", line ")[0].split()), etree.ErrorTypes
    if error.code in (codes.ERR_RESOURCE_LIMIT, codes.ERR_ENTITY_LOOP, codes.ERR_NAME_TOO_LONG):
        other = f"this is over a limit of the XML parser ({message.partition(',')[0]})"
        limit = next((limit for words, limit in _LIMITS.items() if words in message), other)
        return LabError(f"{where}: {limit}.")
    if error.code == codes.ERR_INVALID_ENCODING:
        return LabError(
            f"{where}: this is not in the encoding that the file declares. Name it with --encoding."
        )
    if message == "no element found":
        return MalformedError(f"{where}: this file is empty, or has no XML element.")
    hint = " Is it in the encoding that it declares?" if error.lineno <= 1 else ""
    return MalformedError(f"{where}: this is not well-formed XML ({message}).{hint}")
