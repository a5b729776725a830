"""Reading a lab without ever holding up a command, as the browser does."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Event, Thread
from typing import TypeVar

from copylab.errors import counted
from copylab.store import locks
from copylab.store.database import Connection, Database

_Answer = TypeVar("_Answer")

_WATCH_SECONDS = 0.05
_GRACE_SECONDS = 0.5  # the longest that a writer is kept waiting
_NOTICEABLE_SECONDS = 0.3


class CalledOff(Exception):
    """The query was cancelled."""


class Guest(Database):
    """A reader that gives way: a query that keeps a writer waiting is stopped and run again.

    `called_off` cancels it. `tell` gets a message during a wait, and "" when the wait is over.
    """

    def __init__(
        self, root: Path, called_off: Callable[[], bool], tell: Callable[[str], None]
    ) -> None:
        super().__init__(root)
        self._called_off, self._tell, self._waited = called_off, tell, False

    def waiter(self, what: str) -> locks.Waiting:
        started = time.monotonic()

        def waiting(holder: str) -> None:
            if self._called_off():
                raise CalledOff
            if time.monotonic() - started >= _NOTICEABLE_SECONDS:
                self._waited = True
                self._tell(f"Waiting for {holder}, which is using {what}.")

        return waiting

    def ask(self, question: Callable[[Connection], _Answer], *, confined: bool = False) -> _Answer:
        for attempt in count():
            if self._called_off():
                break
            with (
                self.read(confined=confined) as connection,
                self._watched(connection) as interrupted,
            ):
                if attempt:
                    self._tell(
                        f"Started again {counted(attempt, 'time')}, to let a command write. "
                        "`copylab sql` would make it wait."
                    )
                elif self._waited:
                    self._waited = False
                    self._tell("")
                try:
                    return question(connection)
                except Exception:  # an interrupted query can raise errors of several types
                    if not interrupted.is_set():
                        raise
        raise CalledOff

    @contextmanager
    def _watched(self, connection: Connection) -> Iterator[Event]:
        done, interrupted = Event(), Event()

        def watch() -> None:
            # While we read, only a waiting writer can be holding the gate.
            free = time.monotonic()
            while not done.wait(_WATCH_SECONDS):
                if not locks.is_held(self.folder.gate):
                    free = time.monotonic()
                if self._called_off() or time.monotonic() - free >= _GRACE_SECONDS:
                    interrupted.set()
                    connection.interrupt()

        watcher = Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield interrupted
        finally:
            done.set()
            watcher.join()

    def stamp(self) -> object:
        """A value that changes whenever the lab does. Reading it does not lock the database."""
        marks = []
        for path in (self.folder.database, Path(f"{self.folder.database}.wal")):
            with suppress(OSError):
                status = path.stat()
                marks.append((status.st_ino, status.st_mtime_ns, status.st_size))
        return marks, self.folder.held_locks("run")
