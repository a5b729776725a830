"""Short-lived connections to `lab.duckdb`.

A DuckDB writer excludes every other process, and a reader excludes a writer. So a connection
lasts for one query or one bounded batch, and processes queue for their turn. Never nest them.
"""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from copylab.errors import LabError
from copylab.runtime.threads import end_if_unwanted
from copylab.store import connections, formats, locks, long_rows
from copylab.store.connections import Connection
from copylab.store.folder import Folder
from copylab.store.lease import Lease

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["Busy", "Connection", "Database", "Row", "records"]

_Answer = TypeVar("_Answer")
Row = dict[str, Any]

log = logging.getLogger(__name__)

QUIET_SECONDS = 1.0
RETRY_SECONDS = 0.1
BURST_SECONDS = 3.0  # longer than a small step computes
BOOKKEEPING_SECONDS = 0.2
_ANY_THREAD = 0


class Busy(LabError):
    """Someone else has the lab, and the caller chose not to wait."""


class Database:
    """A lab's database. It waits for other processes, or raises Busy after `patience` seconds."""

    def __init__(self, root: Path, patience: float | None = None) -> None:
        if "?" in str(root):  # DuckDB would take it for a URL's query, and misplace its log
            raise LabError(f"A lab's path cannot hold a question mark: {root}")
        self.folder = Folder(root)
        self.patience = patience
        self._checked = False
        self._leases: dict[int, Lease] = {}  # by the thread that may use it

    @property
    def writable(self) -> bool:
        return os.access(self.folder.root, os.W_OK) and os.access(self.folder.database, os.W_OK)

    def require_writable(self) -> None:
        if not self.writable:
            raise LabError(
                f"The lab in {self.folder.root} is read-only. Copy it to a place you can write to."
            )

    def create(self) -> None:
        """Make the lab if it is not there."""
        path = self.folder.database
        if path.exists():
            return
        self.folder.locks.mkdir(parents=True, exist_ok=True)
        with locks.locked(self.folder.locks / "creation", self.waiter("the lab")):
            if path.exists():
                return
            # Built under another name, so that a half-made lab is never seen.
            draft = path.with_name("new.duckdb")
            for stale in (draft, Path(f"{draft}.wal"), Path(f"{path}.wal")):
                stale.unlink(missing_ok=True)
            formats.create(draft)
            draft.rename(path)

    def waiter(self, what: str) -> locks.Waiting:
        """A callback for one wait, which names the holder once the wait is noticeable."""
        started = time.monotonic()
        told: set[str] = set()

        def waiting(holder: str) -> None:
            nonlocal started
            end_if_unwanted()
            if self.patience is None and holder == f"process {os.getpid()}":
                started = time.monotonic()  # waiting for one's own thread is no news
            waited = time.monotonic() - started
            if self.patience is not None and waited >= self.patience:
                raise Busy(f"Waiting for {holder}, which is using {what}.")
            if self.patience is None and waited >= QUIET_SECONDS and not told:
                told.add(holder)
                log.warning("Waiting for %s, which is using %s.", holder, what)

        return waiting

    @contextmanager
    def read(self, *, confined: bool = False) -> Iterator[Connection]:
        """`confined` is for a query that a user wrote."""
        while True:
            with self._turn(shared=True, confined=confined) as connection:
                if self._checked or not formats.pending(connection, self.folder.root):
                    self._checked = True
                    yield connection
                    return
            # Closing also moves a dead run's log into the file. Read from memory, it may not fit.
            with self.exclusive() as connection:
                long_rows.mark_if_stored(connection, self.folder.database)
            with self._transaction() as connection:
                formats.migrate(connection, self.folder.root)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction."""
        self._check_format()
        with self._transaction() as connection:
            yield connection

    @contextmanager
    def in_bursts(self) -> Iterator[None]:
        """Meanwhile, queries that follow each other closely do not open the file again."""
        with self._leased(_ANY_THREAD, BURST_SECONDS):
            yield

    @contextmanager
    def bookkeeping(self) -> Iterator[None]:
        """As `in_bursts`, but briefly, for this thread only, and not while `computing`."""
        with self._leased(threading.get_ident(), BOOKKEEPING_SECONDS):
            yield

    @contextmanager
    def computing(self) -> Iterator[None]:
        """A library may hold the GIL for minutes, and then no thread could close the file."""
        thread = threading.get_ident()
        if lease := self._leases.pop(thread, None):
            lease.release()
        try:
            yield
        finally:
            if lease:
                self._leases[thread] = lease

    @contextmanager
    def _leased(self, user: int, idle: float) -> Iterator[None]:
        lease = Lease(self.folder.gate, lambda shared: self._opened(shared=shared), idle)
        if _ANY_THREAD in self._leases or self._leases.setdefault(user, lease) is not lease:
            yield
            return
        try:
            if user == _ANY_THREAD and (own := self._leases.get(threading.get_ident())):
                own.release()
            yield
        finally:
            self._leases.pop(user, None)
            lease.release()

    def exclusive(self) -> AbstractContextManager[Connection]:
        """Open the only connection to the lab, without starting a transaction."""
        return self._turn(shared=False)

    def ask(self, question: Callable[[Connection], _Answer], *, confined: bool = False) -> _Answer:
        """Read through one connection. A Guest may ask the question more than once."""
        with self.read(confined=confined) as connection:
            return question(connection)

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.ask(lambda connection: connection.execute(query, parameters).fetchall())

    def records(self, query: str, *parameters: object) -> list[Row]:
        return self.ask(lambda connection: records(connection.execute(query, parameters)))

    def table(self, query: str, parameters: Sequence[object] = ()) -> "pa.Table":
        return self.ask(lambda c: c.sql(query, params=parameters).to_arrow_table())

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self.exclusive() as connection:
            connection.begin()
            yield connection
            connection.commit()

    @contextmanager
    def _turn(self, *, shared: bool, confined: bool = False) -> Iterator[Connection]:
        lease = self._leases.get(_ANY_THREAD) or self._leases.get(threading.get_ident())
        if lease and not confined:
            with (
                lease.turn(shared=shared) as read_only,
                self._explained(),
                self._instance.connection(read_only=read_only) as connection,
            ):
                yield connection
            return
        if lease:
            lease.release()
        with self._opened(shared=shared, confined=confined) as connection:
            yield connection

    @contextmanager
    def _opened(self, *, shared: bool, confined: bool = False) -> Iterator[Connection]:
        root = self.folder.root
        if not self.folder.database.exists():
            raise LabError(
                f"There is no lab in {root}. Name one with --lab or COPYLAB_LAB, or start one "
                "with `copylab demo` or `copylab corpus import`."
            )
        if not shared:
            self.require_writable()
        waiting = self.waiter("the lab")
        self.folder.locks.mkdir(exist_ok=True)
        self._instance = connections.instance_for(self.folder.database)  # which this keeps alive
        connect: Callable[[], AbstractContextManager[Connection]] = (
            partial(connections.confined, self.folder.database)
            if confined
            else partial(self._instance.connection, read_only=shared)
        )
        with self._explained(), ExitStack() as held:
            lock = self.folder.locks / "database"
            held.enter_context(locks.queued(self.folder.gate, lock, waiting, shared=shared))
            yield _retrying(lambda: held.enter_context(connect()), waiting)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            if "memory_limit" in str(error):  # a commit that fails passes on only the advice
                raise MemoryError from error
            raise LabError(f"Cannot use {self.folder.database}: {error}") from error
        except duckdb.Error as error:
            if "Corrupt database file" not in str(error):
                raise
            raise LabError(
                f"{self.folder.database} is damaged: {error}. Restore it from a copy."
            ) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl-C
                raise KeyboardInterrupt from None
            raise

    def _check_format(self) -> None:
        if not self._checked:
            with self.read():
                pass


def records(cursor: Connection) -> list[Row]:
    """The rows of the query that was just executed, as dictionaries."""
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def _retrying(connect: Callable[[], Connection], waiting: locks.Waiting) -> Connection:
    """Retry while a program that ignores the lab's lock has the file, as DuckDB's shell does."""
    while True:
        try:
            return connect()
        except duckdb.IOException as error:
            if "Could not set lock" not in str(error):
                raise
            holder = re.search(r"held in (.+?) \(PID (\d+)\)", str(error))
            waiting(f"process {holder[2]} ({holder[1]})" if holder else "another program")
            time.sleep(RETRY_SECONDS)
