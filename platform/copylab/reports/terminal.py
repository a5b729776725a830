"""Formatting text and numbers for a terminal."""

import textwrap
from collections.abc import Sequence
from typing import Any

# A line of a table or a chart, in parts. Each part has a style: "", "bold", "dim" or a colour.
Line = list[tuple[str, str]]

# A control character becomes its picture. Others that could move the cursor or reorder the line
# become the replacement character.
_VISIBLE = {code: chr(0x2400 + code) for code in range(0x20)} | {0x7F: "␡"}
_VISIBLE |= dict.fromkeys(
    [*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000)],
    "\ufffd",
)


def printable(text: str) -> str:
    """Make the text one line, with no character that a terminal would take as a command."""
    return text.translate(_VISIBLE)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def wrapped(text: str, width: int) -> str:
    """Wrap between words only, so a path stays whole. An indented line gets a hanging indent."""

    def lines(line: str) -> str:
        indent = " " * (len(line) - len(line.lstrip(" ")))
        breaks: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
        return textwrap.fill(line, width, subsequent_indent=indent * 2, **breaks)

    return "\n".join(lines(line) if len(line) > width else line for line in text.split("\n"))


def distinguishing(names: Sequence[str]) -> list[str]:
    """Drop the dotted parts shared at either end: "a.test" and "b.test" lose ".test"."""
    parts = [name.split(".") for name in names]
    for end in (0, -1) if len(set(names)) > 1 else ():
        while min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
            for own in parts:
                del own[end]
    return [".".join(own) for own in parts]


def figure(value: Any) -> str:
    """A metric or a parameter, short enough to read at a glance."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, list):
        return ", ".join(map(figure, value)) or "-"
    return "-" if value in (None, "") else str(value)


def exact(value: object) -> str:
    """Like `figure`, but numbers are not rounded, so two that differ never look alike."""
    return str(value) if type(value) in (int, float) else figure(value)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def size(count: float) -> str:
    """A number of bytes, in MB or GB."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e10 else f"{count / 1e6:,.0f} MB"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 60:
        return f"{seconds:.1f}s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}m{seconds:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"
