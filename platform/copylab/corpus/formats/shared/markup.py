"""Reading XML a piece at a time, safely."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml import etree

from copylab.corpus.files import MAX_SEGMENT_CHARACTERS, InputFile, decompressed
from copylab.corpus.records import MAX_RECORD_BYTES
from copylab.errors import LabError

Element = Any


class _Metered:
    """Limits the bytes between two wanted elements, since the parser keeps them in memory."""

    def __init__(self, stream: BinaryIO, file: InputFile, tag: str) -> None:
        self._stream, self._file, self._tag = stream, file, tag
        self.line, self.held = 1, 0

    def read(self, size: int) -> bytes:
        if self.held > MAX_RECORD_BYTES:
            raise LabError(
                f"{self._file.path}, line {self.line}: no <{self._tag}> ends within the limit of "
                f"{MAX_RECORD_BYTES:,} bytes from here. Is the file in another format?"
            )
        self.held += len(chunk := self._stream.read(size))
        return chunk


def elements(file: InputFile, encoding: str, tag: str) -> Iterator[Element]:
    """Give each complete element with this tag. It is cleared when the next one is read.

    The file's declared encoding is used unless the user names one. External entities are not read.
    """
    try:
        with decompressed(file) as stream:
            metered = _Metered(stream, file, tag)
            for _, element in etree.iterparse(
                metered,
                tag=f"{{*}}{tag}",
                encoding=None if encoding == "utf-8" else encoding.replace("16-", "16"),
                resolve_entities="internal",
                remove_comments=True,
                remove_pis=True,
            ):
                yield element
                metered.line, metered.held = element.sourceline, 0
                element.clear()
                while (parent := element.getparent()) is not None:
                    while element.getprevious() is not None:
                        del parent[0]
                    element = parent
    except etree.XMLSyntaxError as error:
        raise LabError(f"{file.path}, line {max(error.lineno, 1)}: {_describe(error)}") from None
    except LookupError:
        raise LabError(f"XML cannot be read as {encoding}. Convert {file.path} to UTF-8.") from None


def _describe(error: Any) -> str:
    message = " ".join(error.msg.partition(", line ")[0].split())
    if error.code in (etree.ErrorTypes.ERR_RESOURCE_LIMIT, etree.ErrorTypes.ERR_ENTITY_LOOP):
        return (
            f"its entities or elements grow past the limit, which is {MAX_SEGMENT_CHARACTERS:,} "
            f"characters a segment ({message.partition(',')[0]})."
        )
    if error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:
        return "this is not in the encoding that the file declares. Name it with --encoding."
    hint = " Is it in the encoding that it declares?" if error.lineno <= 1 else ""
    return f"this is not well-formed XML ({message}).{hint}"
