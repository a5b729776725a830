"""A system that is any program: it reads lines on standard input, and writes as many."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self

from copylab.errors import LabError, UsageError, counted
from copylab.model.pairs import Segment
from copylab.runtime.processes import child, describe_exit, last_words
from copylab.runtime.work import batched
from copylab.systems.interface import (
    Decoding,
    Output,
    Resources,
    read_setup,
    require_defaults,
    write_setup,
)

log = logging.getLogger(__name__)

_LINE_BREAKS = re.compile(r"[\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # as the program may see them
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "&"}
_SCRIPTS = (".py", ".sh", ".pl", ".js", ".rb")
_BYTES_A_LINE = 100_000  # more, on average, is a program that has run away
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class CommandSystem:
    """It always runs in one folder, so that relative paths keep their meaning."""

    repeatable: ClassVar[bool] = False

    arguments: list[str]
    folder: str
    timeout: float
    batch_size: int

    @classmethod
    def parse(cls, command: str, folder: Path, timeout: float, batch_size: int) -> Self:
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise UsageError(f"--command: {str(error).lower()}.") from None
        if not words:
            raise UsageError("--command is empty.")
        if operators := _SHELL_OPERATORS.intersection(words):
            log.warning(
                "No shell runs the command, so %r is a plain argument. For a pipeline, "
                "name a script.",
                min(operators),
            )
        words = [os.path.expanduser(w) if w.startswith("~/") else w for w in words]  # noqa: PTH111
        system = cls(words, str(folder.resolve()), timeout, batch_size)
        system._program()
        return system

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_setup(folder))

    def save(self, folder: Path) -> None:
        write_setup(folder, asdict(self))

    def _program(self) -> Path:
        program = self.arguments[0]
        if not Path(self.folder).is_dir():
            raise LabError(f"The command's folder, {self.folder}, is gone. Add the system again.")
        found = shutil.which(Path(self.folder, program) if os.sep in program else program)
        if not found:
            raise LabError(
                f"There is no program {program!r} to run. No shell is used: start with an "
                "executable file or a program on PATH, as in 'python translate.py'."
            )
        return Path(found)

    def versions(self) -> dict[str, str]:
        return {}

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        """Its scripts. Any other file that it names may be one that it writes."""
        require_defaults(
            decoding, "a --command system", "beam", "normalize", "max_length", "options"
        )
        named = [Path(self.folder, word) for word in self.arguments if word.endswith(_SCRIPTS)]
        scripts = [script for script in named if os.path.isfile(script)]  # noqa: PTH113 - any length
        with self._program().open("rb") as program:
            if program.read(2) == b"#!":
                scripts.insert(0, self._program())
        return {f"script {n}": script for n, script in enumerate(dict.fromkeys(scripts), 1)}

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        """A call's outputs are given only once they are counted, so that none can be shifted."""
        for batch in batched(segments, self.batch_size):
            lines = [_LINE_BREAKS.sub(" ", segment.text) for segment in batch if segment.tokens]
            outputs = iter(self._call(lines, resources) if lines else [])
            yield from (Output(next(outputs) if segment.tokens else "") for segment in batch)

    def _call(self, lines: list[str], resources: Resources) -> list[str]:
        given, written = resources.scratch / "input", resources.log.with_suffix(".output")
        given.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        with (
            given.open("rb") as stdin,
            written.open("wb") as stdout,
            resources.log.open("ab") as stderr,
            child(
                self.arguments,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=self.folder,
                forks=True,
            ) as process,
        ):
            start = stderr.tell()
            self._wait(process, written, len(lines), given.stat().st_size)
        if process.returncode:
            raise LabError(
                f"The command failed with {describe_exit(process.returncode)}"
                f"{last_words(resources.log, start)} Its log is {resources.log}"
            )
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
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            if written.stat().st_size > lines * _BYTES_A_LINE + 10 * size:
                written.unlink()
                raise LabError(f"The command wrote far too much for {counted(lines, 'line')}.")
            if process.returncode is None and time.monotonic() > deadline:
                raise LabError(
                    f"The command took over its time limit of {self.timeout:g} s for "
                    f"{counted(lines, 'line')}. Give a longer --timeout or a smaller --batch-size."
                )
