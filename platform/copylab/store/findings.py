"""The lines that a check reads, and the findings that it stores."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import repeat
from typing import NamedTuple

from copylab.checks.checker import Line
from copylab.model.findings import Finding
from copylab.model.records import Result
from copylab.store import bulk, corpora
from copylab.store.database import Database, Row
from copylab_schemas.summaries.checks import ComputedFindings

COLUMNS = tuple(field.name for field in fields(Finding))
_COMPARED_LINES = 10_000


def lines(db: Database, subject: Result, corpus: Result, *, references: bool) -> Iterator[Line]:
    """The lines of a translation. If `subject` is the corpus, its target side is the output."""
    for first, last in corpora.ranges(db, corpus, None if subject is corpus else subject):
        table = corpora.read_range(db, corpus, "source, target, other_references", first, last)
        sources, targets, others = (column.to_pylist() for column in table.columns)
        given: Iterable[tuple[str, ...]] = repeat(())
        if subject is corpus:
            outputs = targets
        else:
            outputs = bulk.read_lines(db, "output", subject, "text", first, last)[0].to_pylist()
            if references:
                texts = zip(targets, others, strict=True)
                given = (tuple(filter(None, [one, *(more or ())])) for one, more in texts)
        yield from map(Line, range(first, last + 1), sources, outputs, given)


def rows(langs: str, line: Line, found: Iterable[Finding], first_number: int) -> Iterator[Row]:
    """Rows of `store.finding`. The key must never change, because verdicts are stored under it."""
    texts = hashlib.sha256(json.dumps([langs, line.source, line.output]).encode())
    for number, one in enumerate(found, first_number):
        key = texts.copy()
        place = [one.kind, one.source_start, one.source_end, one.output_start, one.output_end]
        key.update(json.dumps(place).encode())
        row = {name: getattr(one, name) for name in COLUMNS}
        yield row | {"number": number, "key": key.hexdigest()[:20]}


class Stored(NamedTuple):
    number: int
    finding: Finding
    is_false: bool  # by the user's verdict


def side_by_side(
    db: Database, ours: Result, theirs: Result
) -> Iterator[tuple[list[Stored], list[Stored]]]:
    """The findings of two results, for each line that either of them flags."""
    query = f"""SELECT number, verdict, {", ".join(COLUMNS)}
                FROM store.finding LEFT JOIN store.verdict USING (key)
                WHERE data_id = ? AND line BETWEEN ? AND ? ORDER BY number"""
    for first, last in bulk.line_ranges(ours.lines, _COMPARED_LINES):
        by_line: dict[int, tuple[list[Stored], list[Stored]]] = defaultdict(lambda: ([], []))
        for side, result in enumerate((ours, theirs)):
            for number, verdict, *values in db.rows(query, result.data_id, first, last):
                finding = Finding(*values)
                by_line[finding.line][side].append(Stored(number, finding, verdict == "false"))
        yield from (by_line[line] for line in sorted(by_line))


def is_shown(db: Database, findings: Result) -> bool:
    """Whether the views show all its kinds. A later check hides those that it looked for too."""
    query = "SELECT count(*) FROM store.checked_kind WHERE result_id = ?"
    [(shown,)] = db.rows(query, findings.id)
    return bool(shown == len(findings.summary_as(ComputedFindings)["checked"]))
