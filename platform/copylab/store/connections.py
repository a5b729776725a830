"""Opening `lab.duckdb`. The caller must hold the lab's lock.

Starting DuckDB takes 20 ms, and attaching a file to a running one 3 ms. So a process keeps one
instance for a lab, which holds the file only while a connection is open.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import duckdb

from copylab.runtime.allowance import allowed_bytes
from copylab.runtime.work import available_cores
from copylab.store import long_rows, torn_blocks
from copylab_schemas.views import literal

Connection = duckdb.DuckDBPyConnection

STORAGE_VERSION = "v1.0.0"  # so that DuckDB 1.x clients can query the lab
SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": STORAGE_VERSION,
}
# Read-only alone would still let a query write files, by COPY TO or ATTACH.
_CONFINED = SETTINGS | {"enable_external_access": False, "lock_configuration": True}

_BYTES_A_THREAD = 192 << 20

# Threads share an instance, and one that joins it half made would lack Python's functions.
_OPENING = threading.Lock()


def _share(part: float) -> dict[str, Any]:
    """DuckDB does not see `ulimit`, and would leave too little of a cgroup's memory for Python."""
    if (allowed := allowed_bytes()) is None:
        return {}
    memory = max(int(allowed * part), _BYTES_A_THREAD)
    threads = min(available_cores(), memory // _BYTES_A_THREAD)
    return {"memory_limit": f"{memory}B", "threads": threads, "async_threads": threads}


class Instance:
    def __init__(self, path: Path) -> None:
        self._path, self._users = path, set[object]()
        self._running: Connection | None = None
        self._writing = False

    @contextmanager
    def connection(self, *, read_only: bool) -> Iterator[Connection]:
        """The lab's lock ensures that readers and a writer never use the instance together."""
        user = object()
        try:
            with _OPENING:
                self._users.add(user)
                connection = self._attached(read_only).cursor()
            with connection:
                connection.execute("USE lab")
                yield connection
        except (duckdb.OperationalError, duckdb.FatalException):
            self._leave(user, restart=True)
            raise
        finally:
            self._leave(user)

    def _attached(self, read_only: bool) -> Connection:
        if self._running is None:
            self._running = duckdb.connect(
                config=SETTINGS | _share(1 / 4) | {"temp_directory": f"{self._path}.tmp"}
            )
        if len(self._users) == 1:  # so the file is closed
            torn_blocks.mend(self._path)
        if not read_only:
            with suppress(OSError):  # the disk may be full
                torn_blocks.marker(self._path).touch()
            long_rows.keep_apart(self._running, self._path)
        access = "READ_ONLY" if read_only else "READ_WRITE"
        self._running.execute(
            f"ATTACH IF NOT EXISTS {literal(str(self._path))} AS lab (TYPE duckdb, {access})"
        )
        self._writing = not read_only
        return self._running

    def _leave(self, user: object, restart: bool = False) -> None:
        with _OPENING:
            self._users.discard(user)
            if self._users or self._running is None:
                return
            running, self._running = self._running, None
            wrote, self._writing = self._writing, False
            try:
                # If the disk is too full for a checkpoint, what is committed stays in the log.
                with suppress(duckdb.Error, OSError):
                    running.execute("DETACH DATABASE IF EXISTS lab")
                    self._running = None if restart else running
                    if wrote:
                        torn_blocks.marker(self._path).unlink(missing_ok=True)
            finally:
                if self._running is None:  # also after Ctrl-C, since closing frees the file
                    running.close()


_INSTANCES = WeakValueDictionary[tuple[int, Path], Instance]()


def instance_for(path: Path) -> Instance:
    """A forked process gets its own, since it lacks DuckDB's threads."""
    with _OPENING:
        return _INSTANCES.setdefault((os.getpid(), path), Instance(path))


def confined(path: Path) -> Connection:
    """Open a connection for a user's own query. It can read the lab, and no other file."""
    with _OPENING:
        torn_blocks.mend(path)
        return duckdb.connect(path, read_only=True, config=_share(1 / 2) | _CONFINED)
