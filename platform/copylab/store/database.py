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
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from copylab.errors import LabError
from copylab.store import formats, locks
from copylab.store.folder import Folder
from copylab.threads import end_if_unwanted

if TYPE_CHECKING:
    import pyarrow as pa
    from sqlmodel import Session

Connection = duckdb.DuckDBPyConnection
_Opened = TypeVar("_Opened")
_Answer = TypeVar("_Answer")

log = logging.getLogger(__name__)

QUIET_SECONDS = 1.0
RETRY_SECONDS = 0.1
# Threads share one instance, and one that joins it half made would lack Python's functions.
_OPENING = threading.Lock()

_WRITING: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",  # so that DuckDB 1.x clients can query the lab
}
# Read-only alone would still let a query write files, by COPY TO or ATTACH.
_READING: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "enable_external_access": False,
    "lock_configuration": True,
}


class Busy(LabError):
    """Someone else has the lab, and the caller chose not to wait."""


class Database:
    """With `patience` in seconds, a longer wait raises Busy. Without, it waits and says so."""

    def __init__(self, root: Path, patience: float | None = None) -> None:
        if "?" in str(root):  # DuckDB would take it for a URL's query, and misplace its log
            raise LabError(f"A lab's path cannot hold a question mark: {root}")
        self.folder = Folder(root)
        self.patience = patience
        self._checked = False

    @property
    def writable(self) -> bool:
        return os.access(self.folder.root, os.W_OK) and os.access(self.folder.database, os.W_OK)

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
            with duckdb.connect(draft, config=_WRITING) as connection:
                formats.create(connection)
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
    def read(self) -> Iterator[Connection]:
        while True:
            with self._turn(self._connect_to_read, shared=True) as connection, connection:
                if self._checked or not formats.pending(connection, self.folder.root):
                    self._checked = True
                    yield connection
                    return
            with self._transaction() as connection:
                formats.migrate(connection, self.folder.root)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction."""
        self._check_format()
        with self._transaction() as connection:
            yield connection

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A writer's turn, with no transaction around it."""

        def connect() -> Connection:
            return duckdb.connect(self.folder.database, config=_WRITING)

        with self._turn(connect, shared=False) as connection, connection:
            yield connection

    @contextmanager
    def session(self) -> Iterator["Session"]:
        """One transaction on the catalogue's SQLModel tables."""
        from sqlalchemy import URL, NullPool
        from sqlalchemy.exc import DBAPIError
        from sqlmodel import Session, create_engine

        self._check_format()
        engine = create_engine(
            URL.create("duckdb", database=str(self.folder.database)),
            poolclass=NullPool,  # any other pool would keep the file locked
            connect_args={"config": _WRITING},
        )

        def connect() -> Any:
            try:
                return engine.connect()
            except DBAPIError as error:
                raise error.orig or error from None

        with (
            self._turn(connect, shared=False) as connection,
            connection,
            Session(connection, expire_on_commit=False) as session,
        ):
            try:
                yield session
                session.commit()
            except DBAPIError as error:
                raise error.orig or error from None

    def ask(self, question: Callable[[Connection], _Answer]) -> _Answer:
        """Read through one connection. A Guest may ask the question more than once."""
        with self.read() as connection:
            return question(connection)

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.ask(lambda connection: connection.execute(query, parameters).fetchall())

    def table(self, query: str, parameters: Sequence[object] = ()) -> "pa.Table":
        return self.ask(lambda c: c.sql(query, params=parameters).to_arrow_table())

    def _connect_to_read(self) -> Connection:
        return duckdb.connect(self.folder.database, read_only=True, config=_READING)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self.exclusive() as connection:
            connection.begin()
            yield connection
            connection.commit()

    @contextmanager
    def _turn(self, connect: Callable[[], _Opened], *, shared: bool) -> Iterator[_Opened]:
        root = self.folder.root
        if not self.folder.database.exists():
            raise LabError(
                f"There is no lab in {root}. Name one with --lab or COPYLAB_LAB, or start one "
                "with `copylab demo` or `copylab corpus import`."
            )
        if not shared and not self.writable:
            raise LabError(f"The lab in {root} is read-only. Copy it to a place you can write to.")
        waiting = self.waiter("the lab")
        self.folder.locks.mkdir(exist_ok=True)
        try:
            with locks.queued(
                self.folder.gate, self.folder.locks / "database", waiting, shared=shared
            ):
                yield _retrying(connect, waiting)
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            raise LabError(f"Cannot use {self.folder.database}: {error}") from error
        except RuntimeError as error:
            # DuckDB wraps a Ctrl-C that arrives during a query.
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            raise

    def _check_format(self) -> None:
        if not self._checked:
            with self.read():
                pass


def _retrying(connect: Callable[[], _Opened], waiting: locks.Waiting) -> _Opened:
    """Wait out a program that does not queue, such as DuckDB's own shell."""
    while True:
        try:
            with _OPENING:
                return connect()
        except duckdb.IOException as error:
            if "Could not set lock" not in str(error):
                raise
            holder = re.search(r"held in (.+?) \(PID (\d+)\)", str(error))
            waiting(f"process {holder[2]} ({holder[1]})" if holder else "another program")
            time.sleep(RETRY_SECONDS)
