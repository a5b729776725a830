"""File locks, which the system frees when their holder dies."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

POLL_SECONDS = 0.01

# Called again and again during a wait, with who is waited for. It may raise to give up.
Waiting = Callable[[str], None]


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    # NFS grants an exclusive lock only on a writable file; a read-only lab has none.
    writable = os.access(path if path.exists() else path.parent, os.W_OK)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT if writable else os.O_RDONLY, 0o666)
    try:
        yield descriptor
    finally:
        with suppress(OSError):  # closing would not free it if a user's code has forked meanwhile
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def _take(descriptor: int, *, shared: bool) -> bool:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _holder(path: Path) -> str:
    """Name the process that holds a lock, if Linux lists it on this host."""
    with suppress(OSError):
        inode = f":{path.stat().st_ino}"
        rows = (row.split() for row in Path("/proc/locks").read_text().splitlines())
        holders = {row[4] for row in rows if row[1] == "FLOCK" and row[5].endswith(inode)}
        if holders:
            return "process " + ", ".join(sorted(holders))
    return "another process"


def _wait(descriptor: int, path: Path, waiting: Waiting, *, shared: bool) -> None:
    while not _take(descriptor, shared=shared):
        waiting(_holder(path))
        time.sleep(POLL_SECONDS)


@contextmanager
def locked(path: Path, waiting: Waiting, *, shared: bool = False) -> Iterator[None]:
    with _opened(path) as descriptor:
        _wait(descriptor, path, waiting, shared=shared)
        yield


def _is_at(descriptor: int, path: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(descriptor), path.stat())
    return False


@contextmanager
def transient(path: Path, waiting: Waiting) -> Iterator[None]:
    """An exclusive lock whose file is gone afterwards."""
    while True:
        with _opened(path) as descriptor:
            _wait(descriptor, path, waiting, shared=False)
            if _is_at(descriptor, path):  # else its last holder has just removed it
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return


@contextmanager
def queued(gate: Path, lock: Path, waiting: Waiting, *, shared: bool) -> Iterator[None]:
    """Take a lock behind a gate, so that a stream of readers cannot starve a writer."""
    with ExitStack() as held:
        with locked(gate, lambda _: waiting(_holder(lock))):
            held.enter_context(locked(lock, waiting, shared=shared))
        yield


def is_held(path: Path) -> bool:
    """Whether a live process holds this lock exclusively."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not _take(descriptor, shared=True)
    finally:
        os.close(descriptor)
