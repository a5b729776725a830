"""Matching the outputs in a file to the lines of a corpus, by document and source text."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from copylab.corpus.records import Record
from copylab.errors import LabError
from copylab.languages.normal_forms import nfc
from copylab.text.capacity import Capacity

CAPACITY = Capacity(2_000_000, 200_000_000, "segments")

_ESCAPE = re.compile(r"&#?\w{2,6};")


class Found(NamedTuple):
    document: str | None
    source: str | None  # if the file has it
    output: str


def _squeezed(text: str | None) -> str:
    return nfc("".join((text or "").split()))


def _letters(text: str | None) -> str:
    """What tokenising, escaping and lowercasing leave of a text."""
    return "".join(filter(str.isalnum, _ESCAPE.sub("", _squeezed(text)).casefold()))


def unlike_sources(corpus: Sequence[Record], found: Sequence[Found]) -> int:
    """How many outputs, in their own order, translate other words than the corpus has."""
    pairs = zip(corpus, found, strict=True)
    return sum(_letters(record.texts[0]) != _letters(one.source) for record, one in pairs)


def has_same_sources(corpus: Sequence[Record], found: Sequence[Found]) -> bool:
    """Whether the file has exactly the corpus's sources, in any order."""
    held = Counter(_squeezed(one.source) for one in found)
    return held == Counter(_squeezed(record.texts[0]) for record in corpus)


def matched(
    path: Path, corpus: Sequence[Record], found: Sequence[Found], by_document: bool
) -> list[str]:
    """The output of each line. The file may have more, if it is clear which those are."""
    by_source = any(one.source is not None for one in found)

    def key(document: str | None, source: str | None) -> tuple[str | None, str]:
        return document if by_document else None, _squeezed(source) if by_source else ""

    waiting: dict[tuple[str | None, str], deque[str]] = defaultdict(deque)
    for one in found:
        waiting[key(one.document, one.source)].append(one.output)
    lines, keys = [], [key(record.document, record.texts[0]) for record in corpus]
    for line, wanted in enumerate(keys, 1):
        if not waiting[wanted]:
            where = f", in document {wanted[0]!r}" if by_document else ""
            why = " Outputs are matched to lines by their source text." if by_source else ""
            raise LabError(f"{path} has no output for line {line:,} of the corpus{where}.{why}")
        lines.append(waiting[wanted].popleft())
    if not by_source and (surplus := next((wanted for wanted in keys if waiting[wanted]), None)):
        raise LabError(f"{path} has more segments in document {surplus[0]!r} than the corpus.")
    return lines
