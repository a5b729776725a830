"""Finding the row of a table of outputs that belongs to each line of the corpus."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from copylab.corpus.formats.shared.tables import Table
from copylab.corpus.records import Record
from copylab.errors import LabError, counted

log = logging.getLogger(__name__)


class Row(NamedTuple):
    line: int
    output: str
    source: str | None  # in a form for comparing; None if the table has no such column
    document: str | None
    number: int | None


def in_order(
    table: Table, rows: list[Row], corpus: Sequence[Record], sources: Sequence[str]
) -> list[Row]:
    """Match rows to lines by their sources and documents, as far as the table has them."""
    path = table.file.path
    rows = _without_empty(rows, len(corpus))
    by_source = any(row.source for row in rows)
    documents = {record.document for record in corpus}
    by_document = None not in documents and documents <= {row.document for row in rows}
    if not by_source and not by_document:
        _require_documents(table, rows, corpus)
        _require_rising_ids(table, rows)
        return rows

    def key(source: str | None, document: str | None) -> tuple[str | None, str | None]:
        return source if by_source else None, document if by_document else None

    lines = [key(source, record.document) for source, record in zip(sources, corpus, strict=True)]
    found = [key(row.source, row.document) for row in rows]
    if not by_source:
        by_name = defaultdict[str | None, list[Row]](list)
        for row in rows:
            by_name[row.document].append(row)
        for held in by_name.values():
            _require_rising_ids(table, held)
    if found == lines:
        return rows
    wanted, lacking = set(lines), Counter(lines) - Counter(found)
    if lacking:
        differing = [
            (row, one) for row, one, own in zip(rows, found, lines, strict=False) if one != own
        ]
        if len(rows) != len(lines) or any(one in wanted for _, one in differing):
            line = next(at for at, one in enumerate(lines, 1) if one in lacking)
            raise LabError(
                f"{path} has no row with the {'source' if by_source else 'document'} of line "
                f"{line:,} of the corpus. Nothing was stored."
            )
        _require_rising_ids(table, rows)
        log.warning(
            "%s: the source differs from the corpus's in %s, first in line %d. The rows are taken "
            "in their own order.",
            *(path, counted(len(differing), "row"), differing[0][0].line),
        )
        return rows
    waiting = defaultdict[tuple[str | None, str | None], deque[Row]](deque)
    for row in sorted(rows, key=lambda row: row.number or 0):  # for sources that are repeated
        waiting[key(row.source, row.document)].append(row)
    matched = [waiting[one].popleft() for one in lines]
    if surplus := next((waiting[one][0] for one in lines if waiting[one]), None):
        raise LabError(
            f"{path}, line {surplus.line}: this is one output too many for its "
            f"{'source' if by_source else 'document'}. Give each system a file of its own."
        )
    if len(rows) > len(lines):
        others = counted(len(rows) - len(lines), "row")
        log.warning("%s: left out %s that the corpus does not have.", path, others)
    if any(a.line > b.line for a, b in pairwise(matched)):
        log.warning(
            "%s has its rows in another order. They were matched to the corpus by their %s.",
            *(path, "sources" if by_source else "documents"),
        )
    return matched


def _without_empty(rows: list[Row], lines: int) -> list[Row]:
    """Where rows have no source, document or id, an empty one may be an empty output."""

    def is_labelled(row: Row) -> bool:
        return bool(row.source or row.document or row.number is not None)

    filled = [row for row in rows if row.output.strip() or is_labelled(row)]
    if len(filled) >= lines and all(map(is_labelled, filled)):
        return filled
    is_padded = not any(row.output.strip() or is_labelled(row) for row in rows[lines:])
    return rows[:lines] if is_padded else rows


def _require_documents(table: Table, rows: Sequence[Row], corpus: Sequence[Record]) -> None:
    """A table that has some of the corpus's documents must have them all."""
    held = {row.document for row in rows} - {None}
    lacking = [r.document for r in corpus if r.document and r.document not in held]
    if lacking and any(record.document in held for record in corpus):
        raise LabError(f"{table.file.path} has no row for the document {lacking[0]!r}.")


def _require_rising_ids(table: Table, rows: Sequence[Row]) -> None:
    """A corpus keeps no ids, so shuffled ones may be its own order. Only the user knows."""
    numbers = [row.number for row in rows if row.number is not None]
    falls = (at for at, (a, b) in enumerate(pairwise(numbers), 1) if a >= b)
    if len(numbers) < len(rows) or (at := next(falls, None)) is None:
        return
    fault = f"{table.file.path}, line {rows[at].line}: id {numbers[at]} follows {numbers[at - 1]}"
    if len(set(numbers)) == len(numbers) == max(numbers) - min(numbers) + 1:
        raise LabError(
            f"{fault}, so the rows may not be in the corpus's order. Sort them by id, add a "
            "column with the source or, if the order is right, remove the ids."
        )
    log.warning("%s. The rows are taken in their own order.", fault)
