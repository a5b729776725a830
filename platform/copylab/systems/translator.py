"""Translating with a stored system: in one stream here, or in portions on a cluster."""

import os
import socket
import tempfile
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from copylab.model.pairs import Segment
from copylab.runtime.work import Executor, require_same_versions
from copylab.systems import engines
from copylab.systems.interface import Decoding, Output, Resources, System
from copylab.systems.storable import storable

_PORTION_LINES = 512  # each portion loads the model


@dataclass(frozen=True)
class Stored:
    """All that another process needs to load a system."""

    engine: str
    folder: Path
    limits: Mapping[str, object]  # --timeout and --batch-size, which replace the system's own

    def load(self) -> System:
        system = engines.named(self.engine).from_folder(self.folder)
        for name, value in self.limits.items():
            setattr(system, name, value)
        return system


@dataclass(frozen=True)
class Translator:
    stored: Stored
    system: System
    decoding: Decoding
    resources: Resources
    executor: Executor
    max_characters: int  # in one output

    def __call__(self, segments: Iterable[Segment]) -> Generator[Output, None, None]:
        outputs = self._outputs(segments)
        return storable(outputs, self.system, self.max_characters, self.resources.log.parent)

    def _outputs(self, segments: Iterable[Segment]) -> Generator[Output, None, None]:
        if not self.executor.spans_machines:  # the engine's own processes use all cores
            yield from self.system.translate(segments, self.decoding, self.resources)
            return
        task = partial(
            _translate, self.stored, self.system.versions(), self.decoding, self.resources
        )
        for outputs in self.executor.map(task, portions(self.system, segments)):
            yield from outputs


def portions(system: System, segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    """Cut where the engine's batches end, because other batches could change the rounding."""
    size = max(_PORTION_LINES // system.batch_size, 1) * system.batch_size
    portion, counted = [], 0
    for segment in segments:
        portion.append(segment)
        counted += bool(segment.tokens) or system.batches_empty_lines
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
    """Translate one portion on one core of a worker."""
    with tempfile.TemporaryDirectory(dir=shared.scratch, ignore_cleanup_errors=True) as scratch:
        system = stored.load()
        require_same_versions(versions, system.versions())
        worker = f"{socket.gethostname()}-{os.getpid()}-{threading.get_native_id()}"
        log = shared.log.with_stem(f"{shared.log.stem}-{worker}")
        own = Resources(Path(scratch), log, 1, shared.devices)
        with closing(system.translate(segments, decoding, own)) as outputs:
            # Stop early if the run has ended, which removes its scratch folder.
            return list(takewhile(lambda _: shared.scratch.exists(), outputs))
