"""A system that is any program: it reads lines on standard input, and writes one for each."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from copylab.errors import LabError, UsageError, counted
from copylab.model.pairs import Segment
from copylab.systems import interface
from copylab.systems.interface import Decoding, Languages, Output, Plan, Resources, System
from copylab.systems.subprocesses import running
from copylab.systems.text_system import in_batches
from copylab_schemas.params.systems import AddSystem
from copylab_schemas.summaries.systems import SystemFacts

log = logging.getLogger(__name__)

_LINE_BREAKS = re.compile(r"[\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # as the program may see them
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "&"}
_SCRIPTS = (".py", ".sh", ".pl", ".js", ".rb")
_BYTES_A_LINE = 100_000  # a program that writes more than this on average is stopped
_SPARE_BYTES = 1_000_000  # so that one long line in a short batch is judged as a line
_POLL_SECONDS = 0.05


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"--command: {str(error).lower()}.") from None
    if not words:
        raise UsageError("--command is empty.")
    if operators := _SHELL_OPERATORS.intersection(words):
        log.warning(
            "No shell runs the command, so %r is a plain argument. Put a pipeline in a script.",
            min(operators),
        )
    return [os.path.expanduser(w) if w.startswith("~/") else w for w in words]  # noqa: PTH111


def _find_program(name: str, directory: str) -> Path:
    if not Path(directory).is_dir():
        raise LabError(f"The command's folder, {directory}, is gone. Add the system again.")
    if found := shutil.which(Path(directory, name) if os.sep in name else name):
        return Path(found)
    raise LabError(
        f"There is no program {name!r} to run. No shell is used: start with an "
        "executable file or a program on PATH, as in 'python translate.py'."
    )


class CommandSystem(System):
    """The command always runs in the same directory, so that relative paths keep their meaning."""

    noun = "a --command system"
    repeatable = needs_trial = False
    translate_options = ("timeout", "batch_size")

    def __init__(self, folder: Path) -> None:
        setup = interface.read_setup(folder)
        self.arguments, self.directory = setup["arguments"], setup["folder"]
        self.timeout, self.batch_size = setup["timeout"], setup["batch_size"]

    @classmethod
    def plan_addition(cls, params: AddSystem, languages: Languages) -> Plan[Resources]:
        command, directory = params.command or "", str((params.directory or Path()).resolve())
        arguments = _split(command)
        _find_program(arguments[0], directory)

        def write(folder: Path, _: Resources) -> SystemFacts:
            limits = {"timeout": params.timeout, "batch_size": params.batch_size}
            interface.write_setup(folder, {"arguments": arguments, "folder": directory, **limits})
            return {"command": command, "runs_in": directory}

        return Plan(write, {"folder": directory})

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        """Only scripts count, because the command may write to any other file that it names."""
        named = [Path(self.directory, word) for word in self.arguments if word.endswith(_SCRIPTS)]
        scripts = [script for script in named if os.path.isfile(script)]  # noqa: PTH113 - any length
        program = _find_program(self.arguments[0], self.directory)
        with program.open("rb") as file:
            if file.read(2) == b"#!":
                scripts.insert(0, program)
        return {f"script {n}": script for n, script in enumerate(dict.fromkeys(scripts), 1)}

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        return in_batches(segments, self.batch_size, partial(self._call, resources))

    def _call(self, resources: Resources, lines: list[str]) -> list[str]:
        given, written = resources.scratch / "input", resources.log.with_suffix(".output")
        given.write_text("".join(f"{_LINE_BREAKS.sub(' ', x)}\n" for x in lines), encoding="utf-8")
        with given.open("rb") as stdin, written.open("wb") as stdout:
            options = {"stdin": stdin, "stdout": stdout, "cwd": self.directory, "forks": True}
            with running("The command", self.arguments, resources.log, **options) as process:
                self._wait(process, written, len(lines), given.stat().st_size)
        try:
            text = written.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise LabError(f"The command's output is not UTF-8. It is in {written}") from None
        outputs = (
            [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []
        )
        if len(outputs) != len(lines):
            raise LabError(
                f"The command read {counted(len(lines), 'line')} and wrote {len(outputs):,}. It "
                f"must write one line for each, and nothing else. Its output is in {written}"
            )
        written.unlink()
        return outputs

    def _wait(self, process: subprocess.Popen[bytes], written: Path, lines: int, size: int) -> None:
        deadline = time.monotonic() + self.timeout
        limit = lines * _BYTES_A_LINE + 10 * size + _SPARE_BYTES
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            if written.stat().st_size > limit:
                written.unlink()
                raise LabError(
                    f"The command wrote far too much for {counted(lines, 'line')}: over the limit "
                    f"of {limit:,} bytes."
                )
            if process.returncode is None and time.monotonic() > deadline:
                raise LabError(
                    f"The command took over its time limit of {self.timeout:g} s for "
                    f"{counted(lines, 'line')}. Give a longer --timeout or a smaller --batch-size."
                )
