"""Translating with a stored system: in one stream here, or in portions on a cluster."""

import os
import socket
import tempfile
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from copylab.errors import UsageError
from copylab.model.pairs import Segment
from copylab.runtime.work import Executor, require_same_versions
from copylab.systems import engines
from copylab.systems.command import CommandSystem
from copylab.systems.interface import Decoding, Output, Resources, System
from copylab.systems.marian.system import MarianSystem

_PORTION_LINES = 512  # each portion loads the model


@dataclass(frozen=True)
class Stored:
    """All that another process needs to load a system."""

    engine: str
    folder: Path
    limits: Mapping[str, object]  # of a command, in place of its own

    def load(self) -> System:
        system = engines.load(self.engine, self.folder)
        if not self.limits:
            return system
        if not isinstance(system, CommandSystem):
            raise UsageError("--timeout and --batch-size are for a --command system.")
        return replace(system, **self.limits)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Translator:
    stored: Stored
    system: System
    decoding: Decoding
    resources: Resources
    executor: Executor

    def __call__(self, segments: Iterable[Segment]) -> Generator[Output, None, None]:
        if not self.executor.spans_machines:  # the engine's own processes use all cores
            yield from self.system.translate(segments, self.decoding, self.resources)
            return
        task = partial(
            _translate, self.stored, self.system.versions(), self.decoding, self.resources
        )
        for outputs in self.executor.map(task, portions(self.system, segments)):
            yield from outputs


def portions(system: System, segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    """Cut where the engine's batches end, since a sentence's neighbours can sway its rounding."""
    size = max(_PORTION_LINES // system.batch_size, 1) * system.batch_size
    portion, counted = [], 0
    for segment in segments:
        portion.append(segment)
        counted += bool(segment.tokens) or not isinstance(system, MarianSystem)
        if counted == size:
            yield portion
            portion, counted = [], 0
    if portion:
        yield portion


def _translate(
    stored: Stored,
    versions: Mapping[str, str],
    decoding: Decoding,
    shared: Resources,
    segments: list[Segment],
) -> list[Output]:
    """A portion, on one core of a worker."""
    with tempfile.TemporaryDirectory(dir=shared.scratch, ignore_cleanup_errors=True) as scratch:
        system = stored.load()
        require_same_versions(versions, system.versions())
        worker = f"{socket.gethostname()}-{os.getpid()}-{threading.get_native_id()}"
        log = shared.log.with_stem(f"{shared.log.stem}-{worker}")
        own = Resources(Path(scratch), log, 1, shared.devices)
        with closing(system.translate(segments, decoding, own)) as outputs:
            # A run that ends removes its scratch folder, and nobody waits for the rest.
            return list(takewhile(lambda _: shared.scratch.exists(), outputs))
