"""Saying what the checks and the audit leave out of a very long line, to keep their time linear."""

import logging

from copylab.errors import counted

log = logging.getLogger(__name__)

LONG_LINE = 10_000  # characters; up to here, over 20 names are sought, and that is mostly all


def warn(name: str, lines: int) -> None:
    if lines:
        log.warning(
            "%r has %s of over %s characters. In such a line, only the first few names are sought, "
            "and only the first numbers that differ are examined. To cover them all, split the "
            "text into paragraphs.",
            *(name, counted(lines, "line"), f"{LONG_LINE:,}"),
        )
