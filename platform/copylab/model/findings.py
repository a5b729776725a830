"""What `copylab check` finds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault in one line. Its fields are named as the columns of the view `findings`.

    A span counts code points from 0, and its end is excluded. A side that has nothing to show,
    such as the output for a lost number, has None.
    """

    line: int  # from 1
    kind: str
    message: str
    source_start: int | None
    source_end: int | None
    source_text: str | None
    output_start: int | None
    output_end: int | None
    output_text: str | None
