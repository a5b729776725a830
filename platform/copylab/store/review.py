"""Reading findings a page at a time.

A list of findings is an array of addresses. An address is a result's `data_id` and the finding's
`number` in one integer, so a million take 8 MB.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from copylab.model.findings import Finding
from copylab.model.review import Cell, CheckedText, Judged, Listed
from copylab.store.database import Connection, Database, Row
from copylab.store.listings import rows_of, segments_of
from copylab.store.results import removed
from copylab_schemas.views import literal

_NUMBERS = 1 << 40
_ADDRESS = f"data_id::BIGINT * {_NUMBERS} + number"
_FIELDS = [field.name for field in fields(Finding)]
_LISTED = ", ".join(["key", *_FIELDS])


def _rows(cell: Cell) -> str:
    if cell.findings is None:
        table, tests = "shown_finding", [f"subject_id = {cell.subject.id:d}"]
    else:
        table, tests = "finding", [f"data_id = {cell.findings.data_id:d}"]
    if cell.kind is not None:
        tests.append(f"kind = {literal(cell.kind)}")
    if cell.line is not None:
        tests.append(f"line = {cell.line:d}")
    if cell.origin is not None:
        tests.append(f"""line IN (
            SELECT line FROM store.corpus_line
            WHERE corpus_id = {cell.corpus.id:d} AND origin = {literal(cell.origin)})""")
    if since := cell.since:
        tests.append(f"""number IN (
            SELECT number FROM store.finding_change WHERE data_id = {since.check.data_id:d}
            AND input = {since.place + 1:d} AND change = {literal(since.change)})""")
    return f"(FROM store.{table} WHERE {' AND '.join(tests)})"


def addresses(db: Database, cell: Cell, *, shuffled: bool = False) -> Sequence[int]:
    """In the order of the lines, or in a random order that is the same every time."""
    order = "hash(number)" if shuffled else "line"
    table = db.table(f"SELECT {_ADDRESS} AS address FROM {_rows(cell)} ORDER BY {order}, address")
    found = array("q")
    for chunk in table[0].chunks:
        found.frombytes(chunk.to_numpy().tobytes())
    return found


def listed(db: Database, cell: Cell, wanted: Sequence[int]) -> list[Listed]:
    numbers = defaultdict(list)
    for address in wanted:
        numbers[address // _NUMBERS].append(str(address % _NUMBERS))
    query = " UNION ALL ".join(
        f"""SELECT {_ADDRESS}, {_LISTED} FROM store.finding
            WHERE data_id = {data_id:d} AND number IN ({", ".join(some)})"""
        for data_id, some in numbers.items()
    )
    found = {address: Listed(key, Finding(*rest)) for address, key, *rest in db.rows(query)}
    if len(found) < len(wanted):
        raise removed(cell.findings or cell.subject)
    return [found[address] for address in wanted]


def judged(db: Database, cell: Cell) -> list[Judged]:
    query = f"""SELECT {_ADDRESS}, key, v.verdict
                FROM {_rows(cell)} JOIN store.verdict v USING (key)"""
    return [Judged(*row) for row in db.rows(query)]


def _text(connection: Connection, cell: Cell, line: int) -> CheckedText:
    def only(columns: str, rows: str) -> tuple[Any, ...]:
        if (row := connection.execute(f"SELECT {columns} FROM {rows}").fetchone()) is None:
            raise removed(cell.subject)
        return row

    here, references = f"= {line:d}", []
    source, output, more = only("source, target, other_references", segments_of(cell.corpus, here))
    if cell.subject.kind == "translation":
        references = [text for text in (output, *(more or ())) if text]
        [output] = only("text", rows_of("output", cell.subject, here))
    other = only("text", rows_of("output", cell.since.other, here))[0] if cell.since else None
    of_line = _rows(Cell(cell.subject, cell.corpus, cell.findings, line=line))
    rows = connection.execute(f"SELECT {_LISTED} FROM {of_line} ORDER BY {_ADDRESS}").fetchall()
    findings = [Listed(key, Finding(*rest)) for key, *rest in rows]
    return CheckedText(source, output, references, other, findings)


def texts(db: Database, cell: Cell, lines: Sequence[int]) -> dict[int, CheckedText]:
    return db.ask(lambda connection: {line: _text(connection, cell, line) for line in lines})


def records(db: Database, cell: Cell, limit: int | None, offset: int) -> list[Row]:
    """Rows like those of the view `findings`, with the texts of their lines."""
    within = "IN (SELECT line FROM page)"
    texts = f"JOIN {segments_of(cell.corpus, within)} s USING (line)"
    sides = "s.target AS output, NULL::VARCHAR AS reference"
    if cell.subject.kind == "translation":
        texts += f" JOIN {rows_of('output', cell.subject, within)} o USING (line)"
        sides = "o.text AS output, s.target AS reference"
    query = f"""
        WITH page AS (FROM {_rows(cell)} ORDER BY line, data_id, number LIMIT ? OFFSET ?)
        SELECT key AS id, {", ".join(_FIELDS)}, verdict, s.source, {sides}
        FROM page {texts} ORDER BY line, page.data_id, number"""
    return db.records(query, limit, offset)
