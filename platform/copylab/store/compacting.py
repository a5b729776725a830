"""Giving disk back. DuckDB's file never shrinks, so its contents go into a new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from copylab.errors import LabError
from copylab.store import locks, upkeep
from copylab.store.connections import STORAGE_VERSION
from copylab.store.database import Connection, Database
from copylab.work import Progress
from copylab_schemas.views import literal


def bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # another command's scratch
            total += path.lstat().st_size
    return total


def idle_checkpoints(db: Database) -> Iterator[Path]:
    folder = db.folder
    keys = [p.name.partition("-")[2] for p in folder.locks.glob("step-*") if locks.is_held(p)]
    live = set(map(folder.checkpoints, keys))
    return (path for path in folder.work.glob("training-*") if path not in live)


def compact(
    db: Database, progress: Progress, *, superseded: bool, unfinished: bool
) -> dict[str, Any]:
    progress("Compacting", 0, None)
    upkeep.mark_dead_runs(db)
    before, named = bytes_in(db.folder.root), _named(db)
    if superseded:
        with db.write() as connection:
            connection.execute(r"UPDATE store.result SET replaced = true WHERE name ~ '.*~\d+'")
    upkeep.sweep(db)
    with db.exclusive() as connection:  # so that no run starts meanwhile
        _delete_leftovers(db, connection, unfinished)
        _rewrite(db, connection)
    left = _named(db)
    removed = [name for number, name in named.items() if number not in left]
    return {"before": before, "after": bytes_in(db.folder.root), "removed": removed}


def _named(db: Database) -> dict[int, str]:
    return dict(db.rows("SELECT id, name FROM store.result WHERE name IS NOT NULL ORDER BY id"))


def _delete_leftovers(db: Database, connection: Connection, unfinished: bool) -> None:
    running = connection.execute("SELECT id FROM store.run WHERE status = 'running'").fetchall()
    doomed = {*db.folder.work.glob("run-*")} - {db.folder.scratch(run) for (run,) in running}
    if unfinished:
        doomed |= {*idle_checkpoints(db), *([] if running else [db.folder.caches])}
    for folder in doomed:
        shutil.rmtree(folder, ignore_errors=True)


def _rewrite(db: Database, connection: Connection) -> None:
    """The old file stays until one rename puts a whole, counted copy in its place."""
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
    try:
        connection.execute(
            f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION '{STORAGE_VERSION}')"
        )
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
            connection.execute("DETACH DATABASE IF EXISTS draft")
        _delete(draft)


def _counts(connection: Connection, database: str) -> list[Any]:
    tables = ("run", "result", "metric", *upkeep.BULK_TABLES)
    counts = ", ".join(f'(SELECT count(*) FROM "{database}".store.{table})' for table in tables)
    return connection.execute(f"SELECT {counts}").fetchall()


def _delete(database: Path) -> None:
    for path in (database, Path(f"{database}.wal")):
        path.unlink(missing_ok=True)
