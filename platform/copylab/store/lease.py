"""Keeping the database's file for a moment after a query, so that a burst of queries shares it.

DuckDB reads the whole catalogue whenever it opens the file, and compresses what was written
whenever it closes it. For a small step, that costs more than the step's own work.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from copylab.store import locks

_WATCH_SECONDS = 0.02


class Lease:
    """The file is given up after `idle` seconds, or at once if someone waits at the `gate`."""

    def __init__(
        self, gate: Path, take: Callable[[bool], AbstractContextManager[object]], idle: float
    ) -> None:
        """`take` opens the file, and is told whether readers may share it."""
        self._gate, self._take, self._idle = gate, take, idle
        self._held: ExitStack | None = None
        self._turn, self._shared, self._used = threading.RLock(), True, 0.0

    @contextmanager
    def turn(self, *, shared: bool) -> Iterator[bool]:
        """Let one thread in, and tell it whether the file is open only for reading."""
        with self._turn:
            try:
                if self._shared and not shared:
                    self.release()
                if self._held is None:
                    self._held, self._shared = ExitStack(), shared
                    self._held.callback((released := threading.Event()).set)
                    self._held.enter_context(self._take(shared))
                    # Not a daemon: Python aborts if one ends DuckDB while the process exits.
                    threading.Thread(target=self._watch, args=[released], daemon=False).start()
                yield self._shared
            except BaseException:
                self.release()
                raise
            self._used = time.monotonic()
            if locks.is_held(self._gate):
                self.release()

    def release(self) -> None:
        with self._turn:
            held, self._held = self._held, None
            if held:
                held.close()

    def _watch(self, released: threading.Event) -> None:
        while not released.wait(_WATCH_SECONDS):
            with self._turn:
                idle = time.monotonic() - self._used >= self._idle
                if not released.is_set() and (idle or locks.is_held(self._gate)):
                    self.release()
