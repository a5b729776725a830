"""The text of a TMX or XLIFF segment, without the markup of the document that it came from."""

import re
from collections.abc import Container, Iterator

from copylab.corpus.formats.shared.markup import Element, name_of

# The content of these elements is markup. That of others, such as <g> and <hi>, is text.
_CODES = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec"}
_BREAK = re.compile(
    r"""(?:<(?:w:)?(?:br|tab)|\\(?:line|tab|par))\b|<mq:ch val="(?:\s|&#(?:9|10|13);)""",
    re.IGNORECASE,
)
_BREAK_TYPES = {"lb", "x-tab", "x-html-br", "x-br", "xlf:lb"}
_MEMOQ_CHANGE = "{MQXliff}tctype"


def is_break(markup: str) -> bool:
    """Whether this markup is a line break or a tab, which divides the words around it."""
    return bool(_BREAK.match(markup))


def text_of(element: Element, breaks: Container[str] = ()) -> str:
    """`breaks` are the ids of codes that are defined elsewhere in the file as line breaks."""
    return "".join(_parts(element, breaks)) if len(element) else element.text or ""


def _parts(element: Element, breaks: Container[str]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = name_of(child)
        if name in _CODES:
            yield "\n" if _divides(child, breaks) else ""
        elif name == "cp":
            yield _character(child.get("hex", ""))
        elif not _is_deleted(child):
            yield from _parts(child, breaks)
        yield child.tail or ""


def _divides(code: Element, breaks: Container[str]) -> bool:
    kinds = (code.get(key, "").lower() for key in ("type", "ctype", "subType"))
    stands_for = code.get("equiv-text") or code.get("equiv") or code.text or ""
    return (
        not _BREAK_TYPES.isdisjoint(kinds)
        or stands_for.isspace()
        or is_break(stands_for)
        or is_break(code.text or "")
        or code.get("dataRef", code.get("id")) in breaks
    )


def _is_deleted(mark: Element) -> bool:
    """Whether it is a tracked deletion, as Trados and memoQ keep them."""
    return bool(mark.get("mtype") == "x-sdl-deleted" or mark.get(_MEMOQ_CHANGE) == "del")


def _character(digits: str) -> str:
    """XLIFF 2 writes a character that XML forbids as its number. Half a character is not text."""
    number = int(digits, 16) if re.fullmatch("[0-9A-Fa-f]{1,6}", digits) else -1
    return chr(number) if 0 <= number < 0xD800 or 0xDFFF < number < 0x110000 else "\ufffd"
