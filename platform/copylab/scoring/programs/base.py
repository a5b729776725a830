"""What COMET and --metric-command share: the cache, the chunks, and running a program."""

import hashlib
import json
import logging
import os
import signal
import subprocess
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, TypedDict

from copylab.errors import LabError, counted
from copylab.runtime.processes import child, describe_exit, last_words
from copylab.runtime.sites import gpus_in
from copylab.runtime.work import batched
from copylab.scoring.metric import Batch, Metric, Workspace
from copylab.scoring.programs.cache import ScoreCache
from copylab_schemas.params.scorers import CHUNK_SENTENCES

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
_GPUS = "CUDA_VISIBLE_DEVICES"


class Sentence(TypedDict):
    source: str
    output: str
    references: list[str]


@dataclass(frozen=True)
class Call:
    """One start of the program."""

    sentences: Sequence[Sentence]
    scratch: Path
    log: Path
    report: Callable[[int], None]  # takes the number of sentences that are done


@dataclass
class ProgramMetric(Metric):
    """The mean of the sentence scores that a program gives."""

    devices: str | None = None
    chunk: int = CHUNK_SENTENCES
    _cache: ScoreCache = field(init=False, repr=False)

    needs_reference = False  # only the program knows

    @classmethod
    def readiness(cls) -> str:
        """What is installed, for `doctor`. If something is missing, raise a `LabError`."""
        return ""

    @abstractmethod
    def identity(self) -> str:
        """All that affects a sentence's score besides its text. Files count by their content."""

    @abstractmethod
    def sentence(self, batch: Batch, line: int) -> Sentence:
        """What the program is given for one line."""

    @abstractmethod
    def call(self, call: Call) -> list[float]:
        """A finite score for each sentence."""

    def score_ahead(self, batches: Iterable[Batch], workspace: Workspace) -> None:
        self._cache, new = ScoreCache(workspace.cache), dict[bytes, Sentence]()
        for batch in batches:
            sentences = dict(self._keyed(batch))
            stored = self._cache.stored(sentences)
            new |= {key: one for key, one in sentences.items() if key not in stored}
        task, kept = f"Scoring with {self.title}", 0

        def report(before: int, done: int) -> None:
            workspace.progress(task, before + done, len(new))

        try:
            for keys in batched(new, self.chunk):
                chunk = [new[key] for key in keys]
                scores = self.call(
                    Call(chunk, workspace.scratch, workspace.log, partial(report, kept))
                )
                self._cache.add(zip(keys, scores, strict=True))
                kept += len(keys)
                report(kept, 0)
        finally:
            if 0 < kept < len(new):
                done = counted(kept, "sentence")
                log.info("The scores of %s are kept. Run the same command to resume.", done)

    def _keyed(self, batch: Batch) -> Iterator[tuple[bytes, Sentence]]:
        identity = self.identity()
        for line in range(len(batch)):
            sentence = self.sentence(batch, line)
            text = json.dumps([identity, sentence])
            yield hashlib.blake2b(text.encode(), digest_size=16).digest(), sentence

    def statistics(self, batch: Batch) -> list[tuple[float, int]]:
        keys = [key for key, _ in self._keyed(batch)]
        stored = self._cache.stored(keys)
        if stored.keys() != {*keys}:
            raise LabError(
                f"The model of {self.title} changed, or its cache was deleted, while it was in "
                "use. Run the command again."
            )
        return [(stored[key], 1) for key in keys]

    def score(self, totals: Sequence[float]) -> float:
        return totals[0] / totals[1]

    @property
    def gpus(self) -> list[str]:
        """As in Marian, --devices counts among the GPUs that a scheduler has made visible."""
        chosen = gpus_in(self.devices)
        if not all(map(str.isdecimal, chosen)):
            raise LabError(f"--devices takes GPU numbers such as '0 1', not {self.devices!r}.")
        if _GPUS not in os.environ:
            return chosen
        visible = [*filter(None, os.environ[_GPUS].split(","))]
        if any(int(number) >= len(visible) for number in chosen):
            raise LabError(
                f"--devices is {self.devices!r}, but {_GPUS} allows "
                f"{counted(len(visible), 'GPU')}. They are numbered from 0."
            )
        return [visible[int(number)] for number in chosen]

    def run(
        self, command: Sequence[str], call: Call, done: Callable[[], int], **streams: Any
    ) -> None:
        """Run the program to its end. `done` tells how many sentences it has scored so far."""
        environment = os.environ | ({_GPUS: ",".join(self.gpus)} if self.gpus else {})
        with call.log.open("wb") as messages:
            streams = {"stdout": messages, "stderr": messages} | streams
            with child(command, forks=True, env=environment, **streams) as process:
                while process.returncode is None:
                    call.report(min(done(), len(call.sentences)))
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
        if status := process.returncode:
            killed = status == 128 + signal.SIGKILL
            hint = "It may have run out of memory." if killed else self.hint(call.log)
            failure = f"{self.title} failed with {describe_exit(status)}{last_words(call.log, 0)}"
            raise LabError(" ".join(filter(None, [failure, hint, f"Its log is {call.log}"])))

    def hint(self, messages: Path) -> str:
        """What the user can do about the failure in this log."""
        return ""


def file_digest(path: Path) -> str:
    """A checkpoint has gigabytes, so it is read again only if it has changed."""
    status = path.stat()
    return _digest(path.absolute(), (status.st_ino, status.st_size, status.st_ctime_ns))


@cache
def _digest(path: Path, state: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
