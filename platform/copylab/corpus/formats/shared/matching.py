"""Matching the outputs in a file to the lines of a corpus, by document and source text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.corpus.formats.interface import Outputs
from copylab.corpus.records import Record
from copylab.corpus.spools import Spool
from copylab.errors import LabError
from copylab.languages.normal_forms import nfc
from copylab.text.capacity import Capacity

CAPACITY = Capacity(2_000_000, 200_000_000, "segments", reason="")

_ESCAPE = re.compile(r"&#?\w{2,6};")


class Found(NamedTuple):
    document: str | None
    source: str | None  # if the file has it
    output: str


def sources_of(corpus: Iterable[Record]) -> Spool[Record]:
    return Spool(Record, (Record(record.texts[:1], record.document) for record in corpus))


def in_own_order(found: Spool[Found]) -> Outputs:
    return lambda: (one.output for one in found)


def _hashes(keys: Iterable[object]) -> Array:
    """They stand for the texts, which may not fit in memory."""
    return np.fromiter(map(hash, keys), np.int64)


def _squeezed(text: str | None) -> str:
    return nfc("".join((text or "").split()))


def _letters(text: str | None) -> str:
    """What tokenising, escaping and lowercasing leave of a text."""
    return "".join(filter(str.isalnum, _ESCAPE.sub("", _squeezed(text)).casefold()))


def unlike_sources(corpus: Spool[Record], found: Spool[Found]) -> int:
    """How many outputs, in their own order, translate other words than the corpus has."""
    pairs = zip(corpus, found, strict=True)
    return sum(_letters(record.texts[0]) != _letters(one.source) for record, one in pairs)


def has_same_sources(corpus: Spool[Record], found: Spool[Found]) -> bool:
    """Whether the file has exactly the corpus's sources, in any order."""
    held = _hashes(_squeezed(one.source) for one in found)
    wanted = _hashes(_squeezed(record.texts[0]) for record in corpus)
    return np.array_equal(np.sort(held), np.sort(wanted))


def matched(path: Path, corpus: Spool[Record], found: Spool[Found], by_document: bool) -> Outputs:
    """The output of each line. The file may have more, if it is clear which those are."""
    by_source = any(one.source is not None for one in found)

    def key(document: str | None, source: str | None) -> tuple[str | None, str]:
        return document if by_document else None, _squeezed(source) if by_source else ""

    held = _hashes(key(one.document, one.source) for one in found)
    wanted = _hashes(key(record.document, record.texts[0]) for record in corpus)
    rows, lines = np.argsort(held, kind="stable"), np.argsort(wanted, kind="stable")
    # The n-th line with a key gets the n-th output with that key.
    earlier = np.argsort(lines) - np.searchsorted(wanted[lines], wanted)
    first, end = (np.searchsorted(held[rows], wanted, side) for side in ("left", "right"))
    if len(lacking := np.flatnonzero(first + earlier >= end)):
        at = int(lacking[0])
        where = f", in document {corpus[at].document!r}" if by_document else ""
        why = " Outputs are matched to lines by their source text." if by_source else ""
        raise LabError(f"{path} has no output for line {at + 1:,} of the corpus{where}.{why}")
    asked = np.searchsorted(wanted[lines], wanted, "right") - np.searchsorted(wanted[lines], wanted)
    if not by_source and len(surplus := np.flatnonzero(end - first > asked)):
        document = corpus[int(surplus[0])].document if by_document else None
        raise LabError(f"{path} has more segments in document {document!r} than the corpus.")
    chosen = rows[first + earlier]
    return lambda: (found[int(row)].output for row in chosen)
