"""Freeing disk space. DuckDB's file never shrinks, so its contents are copied to a new file."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from copylab.errors import LabError
from copylab.runtime.allowance import allowed_bytes
from copylab.runtime.work import Progress
from copylab.store import long_rows, upkeep
from copylab.store.connections import STORAGE_VERSION
from copylab.store.database import Connection, Database
from copylab_schemas.fields import SUPERSEDED
from copylab_schemas.views import literal

# Each table, and SQL for about the bytes in one of its rows.
_ROW_SIZES = """
    SELECT format('"{}"."{}"', schema_name, table_name), string_agg(CASE
        WHEN data_type = 'VARCHAR' THEN format('coalesce(strlen("{}"), 0)', column_name)
        WHEN data_type LIKE '%[]' THEN format('16 * coalesce(len("{}"), 0)', column_name)
        ELSE '8' END, ' + ')
    FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, table_oid)
    WHERE database_name = 'lab' GROUP BY schema_name, table_name"""


def bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # another command's scratch
            total += path.lstat().st_size
    return total


def free_bytes(db: Database) -> int:
    [(free,)] = db.rows("SELECT sum(free_blocks * block_size) FROM pragma_database_size()")
    return int(free)


def kept_superseded(db: Database) -> list[int]:
    query = "SELECT id FROM store.result WHERE NOT replaced AND regexp_matches(name, ?)"
    return [number for (number,) in db.rows(query, SUPERSEDED)]


def _sweep(db: Database, also: list[int]) -> None:
    """Delete unused data, and the results in `also` unless another result needs them."""
    mark = "UPDATE store.result SET replaced = ? WHERE list_contains(?::INTEGER[], id)"
    with db.write() as connection:
        connection.execute(mark, [True, also])
    upkeep.sweep(db)
    with db.write() as connection:
        connection.execute(mark, [False, also])


def compact(
    db: Database, progress: Progress, *, superseded: bool, unfinished: bool
) -> dict[str, Any]:
    progress("Compacting", 0, None)
    upkeep.mark_dead_runs(db)
    before, named = bytes_in(db.folder.root), _named(db)
    _sweep(db, kept_superseded(db) if superseded else [])
    with db.exclusive() as connection:  # so that no run starts meanwhile
        _delete_leftovers(db, connection, unfinished)
        _rewrite(db, connection)
    left = _named(db)
    removed = [name for number, name in named.items() if number not in left]
    return {"before": before, "after": bytes_in(db.folder.root), "removed": removed}


def _named(db: Database) -> dict[int, str]:
    return dict(db.rows("SELECT id, name FROM store.result WHERE name IS NOT NULL ORDER BY id"))


def _unused_texts(db: Database, connection: Connection) -> set[Path]:
    """Those that no result was made from. A recent one may belong to a command under way."""
    requests = connection.execute(
        """SELECT string_agg(request) FROM store.run
           WHERE status = 'running' OR id IN (SELECT run_id FROM store.result)"""
    ).fetchall()
    used, day_ago = set(re.findall(r"/texts/(\w+)/", requests[0][0] or "")), time.time() - 86_400
    return {
        folder
        for folder in db.folder.texts.glob("*/")
        if folder.name not in used and all(f.stat().st_mtime < day_ago for f in folder.iterdir())
    }


def _delete_leftovers(db: Database, connection: Connection, unfinished: bool) -> None:
    running = connection.execute("SELECT id FROM store.run WHERE status = 'running'").fetchall()
    doomed = db.folder.idle_scratch(run for (run,) in running)
    doomed |= _unused_texts(db, connection)
    if unfinished:
        doomed |= db.folder.idle_checkpoints() | (set() if running else {db.folder.caches})
    for folder in doomed:
        shutil.rmtree(folder, ignore_errors=True)


def _rewrite(db: Database, connection: Connection) -> None:
    """Copy the database, check the copy's row counts, and then rename it over the old file."""
    path = db.folder.database.resolve()
    draft = path.with_name("compacted.duckdb")
    _delete(draft)
    connection.execute("CHECKPOINT")  # a log that is left over would not fit the new file
    [(used,)] = connection.execute(
        "SELECT used_blocks * block_size FROM pragma_database_size() WHERE database_name = 'lab'"
    ).fetchall()
    if (free := shutil.disk_usage(path.parent).free) < used:
        raise LabError(
            f"Compacting needs {used / 1e6:,.0f} MB for a copy, and the disk has {free / 1e6:,.0f} "
            "MB free. The lab is unchanged."
        )
    is_unlimited = allowed_bytes() is None
    try:
        if is_unlimited:  # then DuckDB would keep all that it reads and writes in memory
            connection.execute("SET memory_limit = '2GB'; SET threads = 2")
        connection.execute(
            f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION '{STORAGE_VERSION}')"
        )
        if long_rows.are_in(db.folder.database):
            _copy_in_pieces(connection)
        else:
            connection.execute("COPY FROM DATABASE lab TO draft")
        if _counts(connection, "lab") != _counts(connection, "draft"):
            raise LabError(
                "The copy differs from the lab, which is unchanged. Run `copylab doctor`."
            )
        connection.execute("CHECKPOINT draft; DETACH draft")
        if draft.stat().st_size < path.stat().st_size:
            shutil.copymode(path, draft)
            with suppress(PermissionError):  # a lab may belong to a group
                os.chown(draft, -1, path.stat().st_gid)
            draft.replace(path)
    finally:
        with suppress(duckdb.Error):
            if is_unlimited:
                connection.execute("RESET memory_limit; RESET threads")
            connection.execute("DETACH DATABASE IF EXISTS draft")
        _delete(draft)


def _copy_in_pieces(connection: Connection) -> None:
    """Each piece becomes a row group. A plain copy would put all long rows into one."""
    from copylab.arrays import arrow  # Arrow is slow to load, and few labs need it here
    from copylab.store import bulk

    connection.execute("COPY FROM DATABASE lab TO draft (SCHEMA)")
    for table, size in connection.execute(_ROW_SIZES).fetchall():
        rows = f"FROM lab.{table} WHERE rowid BETWEEN ? AND ?"
        [(last,)] = connection.execute(
            f"SELECT coalesce(max(rowid), -1) FROM lab.{table}"
        ).fetchall()
        for start in range(0, last + 1, bulk.BATCH_ROWS):
            query = f"SELECT rowid, {size} {rows} ORDER BY rowid"
            measured = connection.sql(query, params=[start, start + bulk.BATCH_ROWS - 1])
            ids, sizes = map(arrow.to_numpy, measured.to_arrow_table().columns)
            for piece in bulk.sized_ranges(0, sizes, long_rows.BATCH_BYTES) if len(ids) else ():
                connection.execute(f"INSERT INTO draft.{table} {rows}", ids[[*piece]].tolist())
                connection.execute("CHECKPOINT draft")


def _counts(connection: Connection, database: str) -> list[Any]:
    counts = ", ".join(
        f'(SELECT count(*) FROM "{database}".store.{table})' for table in upkeep.TABLES
    )
    return connection.execute(f"SELECT {counts}").fetchall()


def _delete(database: Path) -> None:
    for path in (database, Path(f"{database}.wal")):
        path.unlink(missing_ok=True)
