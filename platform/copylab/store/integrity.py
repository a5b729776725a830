"""Checking that the database is consistent. It has no foreign keys that would ensure this."""

from collections.abc import Iterator, Mapping

from copylab.errors import LabError, counted
from copylab.model.records import NAMED, Result
from copylab.store.bulk import BATCH_ROWS, line_ranges
from copylab.store.database import Database
from copylab.store.upkeep import TABLES
from copylab_schemas.summaries.checks import ComputedFindings

# The table that has a row for each line of a result, and the column that numbers them.
_LINES = {
    "corpus": ("segment", "line"),
    "selection": ("member", "rank"),
    "labels": ("label", "line"),
    "translation": ("output", "line"),
    "probe": ("probe_item", "line"),
    "score": ("sentence_score", "line"),
    "metric": ("imported_score", "line"),
    "audit": ("audit_line", "line"),
}


def unreadable(db: Database) -> Iterator[str | None]:
    """Read every value, so that DuckDB verifies checksums. Yield a problem or None per table."""
    for table in TABLES:
        try:
            [(last,)] = db.rows(f"SELECT coalesce(max(rowid), -1) FROM store.{table}")
            query = f"SELECT max(hash(COLUMNS(*))) FROM store.{table} WHERE rowid BETWEEN ? AND ?"
            for first in range(0, last + 1, BATCH_ROWS):
                db.rows(query, first, first + BATCH_ROWS - 1)
            yield None
        except LabError as error:
            yield f"The table {table} cannot be read. {error}"


def faults(db: Database, result: Result, by_id: Mapping[int, Result]) -> Iterator[str]:
    """Yield a result's problems, each worded to follow "The result"."""
    needed = {result.parent_id, *(result.inputs if result.kind in NAMED else ())} - {None}
    if not needed <= by_id.keys():
        yield "was made from a result that is gone"
    if result.kind in _LINES:
        table, line = _LINES[result.kind]
        query = f"SELECT count(*), coalesce(sum({line}), 0) FROM store.{table} WHERE data_id = ?"
        [(count, total)] = db.rows(query, result.data_id)
        if (count, total) != (result.lines, result.lines * (result.lines + 1) // 2):
            yield f"should have lines 1 to {result.lines:,}, but has {count:,} lines"
    if result.kind == "findings":
        [(count,)] = db.rows("SELECT count(*) FROM store.finding WHERE data_id = ?", result.data_id)
        if count != (wanted := result.summary_as(ComputedFindings)["findings"]):
            yield f"should have {counted(wanted, 'finding')}, but has {count:,}"
    if result.kind == "corpus":
        count = "SELECT count(*) FROM store.vocabulary WHERE data_id = ?"
        unknown = """FROM store.segment WHERE data_id = ? AND line BETWEEN ? AND ?
                     AND list_max(list_concat(source_ids, target_ids)) >= ? LIMIT 1"""
        [(words,)] = db.rows(count, result.data_id)
        ranges = line_ranges(result.lines, BATCH_ROWS)
        if any(db.rows(unknown, result.data_id, *lines, words) for lines in ranges):
            yield "lacks part of its vocabulary"
