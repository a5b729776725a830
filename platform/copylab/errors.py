"""The errors that a user can put right."""


class LabError(Exception):
    """Something could not be done. The message names the cause and the way out."""


class UsageError(LabError, ValueError):
    """The parameters are invalid in themselves, whatever the lab holds."""


def counted(number: int, noun: str) -> str:
    """`1 line`, `2,999 lines`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: list[str], shown: int = 5) -> str:
    """`'a', 'b' and 7 more`."""
    rest = len(items) - shown
    return ", ".join(map(repr, items[:shown])) + (f" and {rest:,} more" if rest > 0 else "")
