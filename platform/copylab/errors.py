"""The errors that a user can fix, and helpers for their messages."""

import difflib
from collections.abc import Collection
from typing import Any


class LabError(Exception):
    """Something could not be done. The message gives the cause and how to fix it."""


class UsageError(LabError, ValueError):
    """The parameters are invalid in themselves, whatever the lab holds."""


class GateFailed(LabError):
    """A check found what `fail_on` names. The work is done and stored, and is in `result`."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


def counted(number: int, noun: str) -> str:
    """`1 line`, `2,999 lines`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: list[str], shown: int = 5) -> str:
    """`'a', 'b' and 7 more`."""
    rest = len(items) - shown
    return ", ".join(map(repr, items[:shown])) + (f" and {rest:,} more" if rest > 0 else "")


def did_you_mean(wrong: str, valid: Collection[str]) -> str:
    """Suggest a similar name, or one that `wrong` begins or ends. Empty if there is none."""
    longer = [name for name in valid if name.startswith(f"{wrong}.") or name.endswith(f".{wrong}")]
    near = longer or difflib.get_close_matches(wrong, valid, n=1)
    return f"Did you mean {some(near, 3)}?" if near else ""


def lacking(what: str, extra: str) -> LabError:
    return LabError(f"{what} is not installed. In copylab's clone, run: pip install '.[{extra}]'")
