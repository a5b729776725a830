"""Labs whose rows are long, as those of a corpus of whole documents are.

DuckDB reads up to 2,048 rows of a row group at once, however long they are. Each write starts a new
row group, but DuckDB then merges small ones, up to 122,880 rows. So in a lab with long rows, writes
are small and nothing is merged. An empty file marks such a lab. Others are better off merged, since
each row group takes a block of the file.
"""

from pathlib import Path

import duckdb

WIDE = 2 << 10  # bytes in a row; a merged row group of these would take 250 MB
BATCH_BYTES = 16 << 20  # of wide rows, in one write

_VERY_WIDE = 16 << 10
_MUCH, _SOME = 48 << 20, 1 << 20
_BYTES_A_TOKEN = 10  # its text and its id


def _mark_of(database: Path) -> Path:
    return database.with_name("long-rows")


def are_in(database: Path) -> bool:
    return _mark_of(database).exists()


def are_long(size: int, rows: int) -> bool:
    """Whether rows of this many bytes in all are too long and too many to merge."""
    return size >= max(_MUCH, WIDE * rows) or size >= max(_SOME, _VERY_WIDE * rows)


def mark(connection: duckdb.DuckDBPyConnection, database: Path) -> None:
    _mark_of(database).touch()
    keep_apart(connection, database)


def keep_apart(connection: duckdb.DuckDBPyConnection, database: Path) -> None:
    """A row group whose rows are all deleted is still dropped."""
    if are_in(database):
        keep_apart_once(connection)
    else:
        connection.execute("RESET max_vacuum_tasks")


def keep_apart_once(connection: duckdb.DuckDBPyConnection) -> None:
    """It holds until the next write begins."""
    connection.execute("SET max_vacuum_tasks = 0")


def mark_if_stored(connection: duckdb.DuckDBPyConnection, database: Path) -> None:
    """For a lab of an earlier format, which has no mark."""
    corpora = connection.execute(
        """SELECT json_extract(summary, '$.source_tokens')::BIGINT
                  + json_extract(summary, '$.target_tokens')::BIGINT, lines
           FROM store.result WHERE kind = 'corpus'"""
    )
    if any(are_long(_BYTES_A_TOKEN * (tokens or 0), lines) for tokens, lines in corpora.fetchall()):
        mark(connection, database)
