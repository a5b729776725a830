"""Child processes that never outlive copylab, however it ends.

Run as a script, this file binds itself to its parent, whose id is the first argument. Then it
becomes or runs the command in the others.
"""

import atexit
import ctypes
import gc
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_PR_SET_PDEATHSIG = 1
_SUPERVISE = "--supervise"
_OBJECTS_BETWEEN_COLLECTIONS = 400_000  # more than the imports of `select` make


def die_with_parent(by: signal.Signals = signal.SIGKILL, parent: int | None = None) -> None:
    """If `parent` is given and has died while this process started, the signal comes at once."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, by)
    if parent not in (None, os.getppid()):
        os.kill(os.getpid(), by)


def collect_garbage_seldom() -> None:
    """For copylab's own programs. Python's default walks all imported code again and again."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or the exit would walk it once more


def become_worker(parent: int) -> None:
    """Ignore Ctrl-C, which the main process handles, and end when the main process does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent(parent=parent)


def python_module(name: str) -> list[str]:
    """The command that runs a module. Files in the working directory cannot shadow it."""
    return [sys.executable, "-P", "-m", name]


@contextmanager
def child(
    command: Sequence[str | os.PathLike[str]],
    *,
    grace: float = 0,
    forks: bool = False,
    **options: Any,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command. If it outlasts the block, it gets SIGTERM and `grace` seconds to end.

    It has a session of its own, so Ctrl-C reaches only copylab, which decides how to stop it.
    With `forks`, a supervisor stays, to end the command's own children if copylab is killed.
    """
    launcher = [sys.executable, "-I", "-S", __file__, str(os.getpid())] + [_SUPERVISE] * forks
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen([*launcher, *command], start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            try:
                process.terminate()
                process.wait(grace)
            except subprocess.TimeoutExpired:
                pass
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)  # with any children of its own


def describe_exit(status: int) -> str:
    return f"signal {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"


def memory_hint(status: int) -> str:
    """A sentence to append if the process got SIGKILL, which the kernel sends to free memory."""
    return " It may have run out of memory." * (status == -signal.SIGKILL)


def last_words(log: Path, start: int) -> str:
    """Return ": LINE." for the last line logged after byte `start`, or "." if there is none."""
    with log.open("rb") as file:
        file.seek(max(start, file.seek(0, os.SEEK_END) - 2_000))
        last = file.read().decode(errors="replace").strip().rpartition("\n")[2]
    return f": {last[:300].rstrip('.')}." if last else "."


def _supervise(parent: int, command: Sequence[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    die_with_parent(signal.SIGTERM, parent)
    status = subprocess.call(command)
    return 128 - status if status < 0 else status  # as a shell reports a signal


if __name__ == "__main__":
    _parent, _command = int(sys.argv[1]), sys.argv[2:]
    if _command[0] == _SUPERVISE:
        sys.exit(_supervise(_parent, _command[1:]))
    die_with_parent(parent=_parent)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python ignores, and exec would pass on
    os.execvp(_command[0], _command)
