"""Running an engine's program with a log, and saying why it failed."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from copylab.errors import LabError
from copylab.runtime.processes import child, describe_exit, last_words, memory_hint


def failure(name: str, status: int, log: Path, start: int) -> LabError:
    """`start` is where the program's messages begin in the log."""
    hint = memory_hint(status)
    return LabError(
        f"{name} failed with {describe_exit(status)}{last_words(log, start)}{hint} Its log is {log}"
    )


@contextmanager
def running(
    name: str,
    command: Sequence[object],
    log: Path,
    explain: Callable[[str, int, Path, int], LabError] = failure,
    **options: Any,
) -> Iterator[subprocess.Popen[bytes]]:
    """Wait for the program at the end of the block, and raise if it failed."""
    with log.open("ab") as file:
        start, options = file.tell(), {"stdout": file} | options
        with child([*map(str, command)], stderr=file, **options) as process:
            yield process
            if process.wait():
                raise explain(name, process.returncode, log, start)
