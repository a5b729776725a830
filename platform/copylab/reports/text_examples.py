"""Examples as lines of text: where each is and what is wrong, and then its highlighted texts."""

from collections.abc import Iterator

import wcwidth

from copylab.reports.document import BRACKETS, Highlighted, Table
from copylab.reports.terminal import Line, printable

_INDENT = "  "
_NARROWEST = 20
_STYLE = "bold red"


def _head(text: str, width: int) -> str:
    if wcwidth.width(text) <= width:
        return text
    return wcwidth.clip(text, 0, max(width - 1, 0)).rstrip() + "…"


def _tail(text: str, width: int) -> str:
    whole = wcwidth.width(text)
    return text if whole <= width else "…" + wcwidth.clip(text, whole - width + 1, whole).lstrip()


def _fitted(text: Highlighted, width: int) -> Line:
    """One line. The text around the span gives way first."""
    before, span, after = map(printable, (text.before, text.span, text.after))
    if wcwidth.width(span) > width - 4:
        span = _head(span, (width - 4) // 2) + _tail(span, (width - 4) // 2).removeprefix("…")
    marked = span.join(BRACKETS) if span else ""
    room = width - wcwidth.width(marked)
    if not span and not before.startswith("…"):
        return [(_head(before + after, width) or "(empty)", "" if before or after else "dim")]
    before = _tail(before, max(room // 2, room - wcwidth.width(after)))
    return [(before, ""), (marked, _STYLE), (_head(after, room - wcwidth.width(before)), "")]


def example_lines(table: Table, width: int) -> Iterator[Line]:
    """Each row has a name, a line number, a kind and a message, and then the texts."""
    width, labels = max(width, _NARROWEST), [column.heading for column in table.columns[4:]]
    for name, line, kind, message, *texts in table.rows:
        place = printable(f"{name}:{line} {kind}: ")
        first, *rest = wcwidth.wrap(place + printable(message), width, subsequent_indent=_INDENT)
        yield [(first[: len(place)], "bold"), (first[len(place) :], "")]
        yield from ([(more, "")] for more in rest)
        for label, text in zip(labels, texts, strict=True):
            margin = f"{_INDENT}{label:<{max(map(len, labels))}}  "
            yield [(margin, "dim"), *_fitted(text, width - len(margin))]
