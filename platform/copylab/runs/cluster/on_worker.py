"""The tasks that a Dask worker runs. They never open the lab's database."""

import os
import pickle
import select
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from copylab.errors import LabError
from copylab.runtime import processes
from copylab.runtime.delegate import ENDINGS, Delegate, Message, Reporter
from copylab.runtime.sites import GRANTED_DEVICES, Site
from copylab.runtime.work import available_cores, installed, require_same_versions
from copylab.store import locks

# Read once: a worker keeps running the version that it loaded, even after an upgrade on disk.
loaded_version = cache(installed)

_WATCH_SECONDS = 0.5
_busy_gpus, _granting = set[int](), threading.Lock()


def cannot_see(path: object) -> str:
    return (
        f"The worker on {socket.gethostname()} cannot see {path}. Workers need the lab's folder at "
        "the same path, as on a shared file system."
    )


@contextmanager
def _granted(gpus: int) -> Iterator[str | None]:
    """Dask counts a worker's GPUs, but does not say which of them a task has."""
    with _granting:
        own = [*islice((gpu for gpu in count() if gpu not in _busy_gpus), gpus)]
        _busy_gpus.update(own)
    try:
        yield " ".join(map(str, own)) or None
    finally:
        _busy_gpus.difference_update(own)


def _require_versions(versions: Mapping[str, str]) -> None:
    require_same_versions(versions, {name: loaded_version(name) for name in versions})


def portion(versions: Mapping[str, str], gpus: int, task: bytes) -> bytes:
    """Apply a pickled function to its item."""
    _require_versions(versions)
    function, item = pickle.loads(task)
    with _granted(gpus) as devices:
        GRANTED_DEVICES.set(devices)
        try:
            return pickle.dumps(function(item), pickle.HIGHEST_PROTOCOL)
        except FileNotFoundError as error:
            raise LabError(cannot_see(error.filename)) from None


@dataclass(frozen=True)
class Order:
    """Long work, which one worker does whole."""

    work: bytes  # a pickled function of a Site
    versions: Mapping[str, str]
    topic: str  # of the events that report on it
    directory: Path  # the command's, for relative paths
    owner: Path  # a file that names the latest attempt, and is gone once the run has ended
    lock: Path  # held by the attempt that works
    workers: int | None
    gpus: int


def whole(order: Order) -> tuple[Message, list[Message]]:
    """Return the ending, and all that was recorded, in case an event is still on its way."""
    from distributed import get_worker

    _require_versions(order.versions)
    worker, records = get_worker(), list[Message]()
    task = worker.state.tasks[worker.get_current_task()]
    if not order.owner.parent.is_dir():
        return ("unseen", cannot_see(order.owner.parent)), records
    name = f"{socket.gethostname()} (process {os.getpid()})"
    order.owner.write_text(attempt := f"{name} {time.time_ns()}")
    worker.log_event(order.topic, ("started", name))
    directory = order.directory if order.directory.is_dir() else None
    with _granted(order.gpus) as devices, closing(Delegate(directory)) as delegate:
        delegate.start(pickle.dumps(partial(_attempt, order, attempt, devices)))
        while True:
            if task.state == "cancelled":  # the command has gone
                delegate.interrupt()
            if select.select([delegate], [], [], _WATCH_SECONDS)[0]:
                if (message := delegate.receive())[0] in ENDINGS:
                    return message, records
                worker.log_event(order.topic, message)
                records += [message] * (message[0] == "record")


def _attempt(order: Order, attempt: str, devices: str | None, reporter: Reporter) -> Any:
    """Run in a process of its own, which saves its work and ends if its worker dies."""
    processes.die_with_parent(signal.SIGTERM)
    watch = partial(_stop_when_displaced, order.owner, attempt, threading.get_ident())
    threading.Thread(target=watch, daemon=True).start()

    def record(metrics: Mapping[str, float], step: int) -> None:
        reporter.send("record", {name: float(value) for name, value in metrics.items()}, step)

    def waiting(_: str) -> None:
        reporter.progress("Waiting for an earlier attempt to stop", 0, None)

    work: Callable[[Site], Any] = pickle.loads(order.work)
    with locks.transient(order.lock, waiting):
        try:
            return work(
                Site(reporter.progress, record, order.workers or available_cores(), devices)
            )
        except LabError:
            time.sleep(_WATCH_SECONDS)  # Slurm's SIGTERM may have reached the engine first
            raise


def _stop_when_displaced(owner: Path, attempt: str, working: int) -> None:
    """The scheduler gives up on a silent worker, whose processes may well be alive."""
    while True:
        try:
            if owner.read_text() != attempt:
                break
        except FileNotFoundError:
            break
        except OSError:  # a shared file system may fail for a moment
            pass
        time.sleep(_WATCH_SECONDS)
    signal.pthread_kill(working, signal.SIGTERM)
