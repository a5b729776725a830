"""Translating with a stored system: in one stream here, or in portions on a cluster."""

import os
import socket
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from copylab.model.pairs import Segment
from copylab.runtime.sites import GRANTED_DEVICES
from copylab.runtime.work import Executor, require_same_versions
from copylab.systems import batches, engines
from copylab.systems.batches import Finished, Line
from copylab.systems.interface import Decoding, Output, Resources, System
from copylab.systems.storable import storable, warn_of_cleaning

Keep = Callable[[list[Finished]], None]

_PORTION_LINES = 512  # each portion loads the model


@dataclass(frozen=True)
class Stored:
    """All that another process needs to load a system."""

    engine: str
    folder: Path
    limits: Mapping[str, object]  # options such as --timeout, which replace the system's own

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

    @property
    def spreads(self) -> bool:
        """Paid requests are sent from here, so that --concurrency is the limit."""
        return self.executor.spans_machines and not self.system.paid

    def __call__(self, segments: Iterable[Segment]) -> Generator[Output, None, None]:
        """Translate in order, without a cache."""
        assert not self.system.paid
        lines = (Line(number, number, segment) for number, segment in enumerate(segments, 1))
        with closing(self.batches(lines)) as finished:
            yield from (one.output for batch in finished for one in batch)

    def batches(
        self, lines: Iterable[Line], keep_on_worker: Keep | None = None
    ) -> Generator[list[Finished], None, None]:
        """Yield each batch that is finished and valid. Only a paid system's may be out of order."""
        cleaned, first = 0, 0
        finished = self._spread(lines, keep_on_worker) if self.spreads else self._here(lines)
        with closing(finished):
            for batch in finished:
                for one in batch:
                    if one.cleaned:
                        cleaned, first = cleaned + 1, min(first or one.number, one.number)
                yield batch
        if cleaned:
            warn_of_cleaning(cleaned, first)

    def _here(self, lines: Iterable[Line]) -> Generator[list[Finished], None, None]:
        """The engine's own processes use all cores."""
        translate = batches.as_they_come if self.system.paid else batches.in_order
        with closing(translate(self.system, lines, self.decoding, self.resources)) as finished:
            for batch in finished:
                yield storable(batch, self.system, self.max_characters, self.resources.log.parent)

    def _spread(
        self, lines: Iterable[Line], keep: Keep | None
    ) -> Generator[list[Finished], None, None]:
        system = self.system
        size = max(_PORTION_LINES // system.batch_size, 1) * system.batch_size
        settings = (self.decoding, self.resources, self.max_characters)
        task = partial(_translate, self.stored, system.versions(), *settings, keep)
        yield from self.executor.map(task, batches.cut(system, lines, size))


def _translate(
    stored: Stored,
    versions: Mapping[str, str],
    decoding: Decoding,
    shared: Resources,
    max_characters: int,
    keep: Keep | None,
    lines: list[Line],
) -> list[Finished]:
    """Translate one portion on one core of a worker."""
    with tempfile.TemporaryDirectory(dir=shared.scratch, ignore_cleanup_errors=True) as scratch:
        system, portion = stored.load(), list[Finished]()
        require_same_versions(versions, system.versions())
        worker = f"{socket.gethostname()}-{os.getpid()}-{threading.get_native_id()}"
        log = shared.log.with_stem(f"{shared.log.stem}-{worker}")
        own = Resources(Path(scratch), log, 1, GRANTED_DEVICES.get() or shared.devices)
        with closing(batches.in_order(system, lines, decoding, own)) as finished:
            for batch in finished:
                valid = storable(batch, system, max_characters, log.parent)
                portion += valid
                if keep:
                    keep(valid)
                if not shared.scratch.exists():  # the run has ended
                    break
        return portion
