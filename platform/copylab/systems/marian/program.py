"""Finding Marian, running it, and saying why it failed."""

import os
import re
import shutil
import signal
import subprocess
from collections import deque
from contextlib import AbstractContextManager
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any, Literal

from copylab.errors import LabError
from copylab.runtime.processes import describe_exit, python_module
from copylab.runtime.sites import gpus_in
from copylab.systems import subprocesses
from copylab.systems.interface import Resources
from copylab.systems.marian.options import Options, to_flags

Tool = Literal["train", "decode"]

SETTING = "COPYLAB_MARIAN"
_BINARIES: dict[Tool, str] = {"train": "marian", "decode": "marian-decoder"}
_TIMESTAMP = re.compile(r"^\[\d{4}-[^]]*\] ")
_FLAG_IN_HELP = re.compile(r"^ *(?:-\w,)?--([a-z][\w-]*)", re.MULTILINE)
_FAULTS = (-signal.SIGABRT, -signal.SIGSEGV)
_HINTS = {
    "Curand error": "No GPU answered. Leave out --devices to run on CPUs.",
    "CUDA error": "Check --devices and the GPUs' free memory, or leave it out to run on CPUs.",
    "hortlist": "Remove `shortlist` from the configuration, and add the system again.",
    "signal SIGKILL": "It may have run out of memory.",
}


class MarianMissing(LabError):
    pass


class MarianCrashed(LabError):
    """Marian had a memory fault that its input did not cause. Another start may succeed."""


def _binary(tool: Tool) -> str | None:
    folder = os.environ.get(SETTING) or None
    found = shutil.which(_BINARIES[tool], path=folder)
    if folder and not found:
        raise LabError(f"{SETTING} is {folder}, but that folder has no {_BINARIES[tool]} program.")
    return found


def command(tool: Tool) -> list[str]:
    """The user's own build if there is one, else the pymarian wheel's."""
    if binary := _binary(tool):
        return [binary]
    if util.find_spec("pymarian") is None:
        raise MarianMissing(
            "Marian is not installed. On Linux x86-64 with Python 3.12 or older, `pip install "
            "pymarian` brings it. Elsewhere, build it (https://marian-nmt.github.io/quickstart) "
            f"and put its programs on PATH, or name their folder in {SETTING}."
        )
    return [*python_module("pymarian"), tool]


def version(tool: Tool) -> str:
    program = command(tool)
    if len(program) > 1:
        return metadata.version("pymarian")
    answer = subprocess.run([*program, "--version"], capture_output=True, text=True, check=False)
    return (answer.stdout + answer.stderr).strip()


def decoder_options() -> frozenset[str]:
    """The options that this Marian's decoder knows. They differ between versions and forks."""
    return _options_of(*command("decode"))


@cache
def _options_of(*program: str) -> frozenset[str]:
    answer = subprocess.run([*program, "--help"], capture_output=True, text=True, check=False)
    options = frozenset(_FLAG_IN_HELP.findall(answer.stdout + answer.stderr))
    if "models" not in options:
        last = (answer.stdout + answer.stderr).strip().rpartition("\n")[2]
        raise LabError(f"Marian does not start: `{' '.join(program)} --help` says {last!r}.")
    return options


def hardware(resources: Resources) -> Options:
    if resources.devices:
        return {"devices": gpus_in(resources.devices)}
    return {"cpu-threads": [str(resources.workers)]}


def running(
    tool: Tool, flags: Options, log: Path, **options: Any
) -> AbstractContextManager[subprocess.Popen[bytes]]:
    log.parent.mkdir(parents=True, exist_ok=True)
    arguments = [*command(tool), *to_flags(flags)]
    return subprocesses.running("Marian", arguments, log, _diagnose, **options)


def _diagnose(name: str, status: int, log: Path, start: int) -> LabError:
    with log.open("rb") as file:
        file.seek(start)
        lines = [
            _TIMESTAMP.sub("", line.decode(errors="replace")).strip() for line in deque(file, 200)
        ]
    errors = [line.partition("Error:")[2].strip() for line in lines if "Error:" in line]
    causes = [error for error in errors if not error.startswith("Aborted from")]
    message = f"{name} failed with {describe_exit(status)}"
    message += f": {causes[0].rstrip('.')}." if causes else "."
    hints = [hint for sign, hint in _HINTS.items() if sign in message]
    # The C library aborts without an `Error:` line when it finds its heap corrupted.
    crashed = status in _FAULTS and causes[:1] in ([], ["Segmentation fault"])
    kind = MarianCrashed if crashed else LabError
    return kind(" ".join([message, *hints[:1], f"Its log is {log}"]))
