"""Running Thot in a process of its own, since native code cannot be interrupted and may crash."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

from copylab.runtime.processes import child, python_module
from copylab.systems.interface import Resources
from copylab.systems.subprocesses import failure


class Ended(Exception):
    """The process ended before it had answered."""


@contextmanager
def running(
    module: str, arguments: Sequence[Path], resources: Resources
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module of this package, and raise if it has failed by the end of the block."""
    command = [*python_module(f"{__package__}.{module}"), *map(str, arguments)]
    settings = os.environ | {
        "OMP_NUM_THREADS": str(resources.workers),
        "OMP_WAIT_POLICY": "passive",
    }
    with (
        resources.log.open("ab") as log,
        child(command, stdin=PIPE, stdout=PIPE, stderr=log, env=settings) as process,
    ):
        start = log.tell()
        try:
            yield process
        except Ended:
            pass
        else:
            if not process.poll():
                return
        raise failure("Thot", process.returncode, resources.log, start)


def ask(process: subprocess.Popen[bytes], request: object) -> Any:
    """Send one line of JSON, and read one back."""
    assert process.stdin is not None and process.stdout is not None
    with suppress(BrokenPipeError):
        process.stdin.write(f"{json.dumps(request)}\n".encode())
        process.stdin.flush()
    if not (answer := process.stdout.readline()).endswith(b"\n"):
        with suppress(BrokenPipeError):
            process.stdin.close()
        process.wait()
        raise Ended
    return json.loads(answer)
