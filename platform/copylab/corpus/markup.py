"""Reading XML a piece at a time, safely."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from copylab.corpus.files import MAX_SEGMENT_CHARACTERS, InputFile, decompressed
from copylab.errors import LabError

Element = Any


def elements(file: InputFile, encoding: str, tag: str) -> Iterator[Element]:
    """Each one is whole, and is cleared when the next is asked for.

    A file says what its encoding is, unless the user names one. Nothing outside it is read.
    """
    try:
        with decompressed(file) as stream:
            for _, element in etree.iterparse(
                stream,
                tag=f"{{*}}{tag}",
                encoding=None if encoding == "utf-8" else encoding.replace("16-", "16"),
                resolve_entities="internal",
                remove_comments=True,
                remove_pis=True,
            ):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise LabError(f"{file.path}, line {max(error.lineno, 1)}: {_fault(error)}") from None
    except LookupError:
        raise LabError(f"XML cannot be read as {encoding}. Convert {file.path} to UTF-8.") from None


def _fault(error: Any) -> str:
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
