"""A child process that runs functions for copylab, and reports what they do.

Unlike a thread, it can be interrupted as a command is, and shares no interpreter lock.
"""

import logging
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from copylab.runtime import failures, processes, stopping
from copylab.runtime.failures import Failure

# A kind, and its values. The kinds here are "progress", "log" and the ENDINGS.
Message = tuple[Any, ...]
ENDINGS = ("done", "failed", "stopped", "died")

_PROGRESS_SECONDS = 0.25


class Reporter:
    """The delegate's end of the connection. Each function gets it as its argument."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._sending = connection, threading.Lock()
        self._task, self._due = "", 0.0

    def send(self, *message: object) -> None:
        with self._sending, suppress(OSError):  # no one may be left to hear it
            self._connection.send(message)

    def progress(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if task != self._task or now >= self._due or done == total:
            self._task, self._due = task, now + _PROGRESS_SECONDS
            self.send("progress", task, int(done), total and int(total))


class Delegate:
    def __init__(self, directory: Path | None = None) -> None:
        self._connection, theirs = Pipe()
        self._running = ExitStack()
        command = [*processes.python_module(__name__), str(theirs.fileno())]
        with theirs:
            self._process = self._running.enter_context(
                processes.child(command, pass_fds=[theirs.fileno()], cwd=directory)
            )

    def fileno(self) -> int:
        """It is readable when `receive` would not wait."""
        return self._connection.fileno()

    def start(self, function: bytes) -> None:
        """Run a pickled function. Its last message is one of the ENDINGS."""
        with suppress(OSError):  # `receive` will report that it died
            self._connection.send_bytes(function)

    def receive(self) -> Message:
        """Wait for the next message.

        "done" holds the pickled result, "failed" the fields of a Failure, and "died" the status.
        """
        try:
            return tuple(self._connection.recv())
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(Exception):
                self._process.wait(1)
            self.close()
            return "died", self._process.returncode

    def interrupt(self) -> None:
        """The function gets a KeyboardInterrupt, and the process ends after it."""
        self._process.terminate()

    def close(self) -> None:
        self._running.close()
        self._connection.close()


def death(status: int) -> str:
    return (
        f"Its process ended with {processes.describe_exit(status)}.{processes.memory_hint(status)}"
    )


class _Notes(logging.Handler):
    def __init__(self, reporter: Reporter) -> None:
        super().__init__()
        self._reporter = reporter

    def emit(self, record: logging.LogRecord) -> None:
        self._reporter.send("log", record.levelno, record.getMessage())


def _interrupt_once(*_: object) -> None:
    """A job scheduler signals every process. Its parent's signal must not cut short the saving."""
    if not failures.follows_ctrl_c(sys.exception()):
        raise KeyboardInterrupt


def _outcome(pickled: bytes, reporter: Reporter) -> Message:
    try:
        function: Callable[[Reporter], object] = pickle.loads(pickled)
        return "done", pickle.dumps(function(reporter), pickle.HIGHEST_PROTOCOL)
    except BaseException as error:
        if failures.follows_ctrl_c(error):
            raise KeyboardInterrupt from None
        return "failed", *Failure.of(error)


def _serve(connection: Connection) -> None:
    processes.collect_garbage_seldom()
    reporter, logger = Reporter(connection), logging.getLogger("copylab")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Notes(reporter))
    try:
        stopping.stop_on_signals()
        signal.signal(signal.SIGTERM, _interrupt_once)
        while True:
            reporter.send(*_outcome(connection.recv_bytes(), reporter))
    except (KeyboardInterrupt, EOFError, ConnectionError):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        reporter.send("stopped")


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
