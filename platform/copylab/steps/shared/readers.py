"""Giving a corpus to long work, which may run on a worker that must not open the database."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from copylab.model.pairs import Pairs, Segment, Side
from copylab.model.records import Result
from copylab.runtime.work import Progress, tracked
from copylab.systems.training import Pair, Reader

if TYPE_CHECKING:
    from copylab.steps.base import Job

_Batches = Callable[[], Iterator[Pairs]]


@dataclass(frozen=True)
class Readable:
    """A corpus that can be read many times, each from its start."""

    name: str
    lines: int
    batches: _Batches

    def reader(self, progress: Progress) -> Reader:
        def read(task: str) -> Iterator[Pair]:
            for batch in tracked(self.batches(), progress, task, self.lines):
                assert batch.target is not None
                yield from zip(batch.source.segments(), batch.target.segments(), strict=True)

        return read

    def side(self, index: int, progress: Progress, task: str) -> Iterator[Segment]:
        for batch in tracked(self.batches(), progress, task, self.lines):
            yield from batch.sides[index].segments()


def readable(job: "Job", corpus: Result) -> Readable:
    from copylab.store import corpora  # a worker imports this module, and needs no DuckDB

    if not job.host.is_remote:
        return Readable(corpus.name, corpus.lines, partial(corpora.pairs, job.db, corpus))
    path = job.scratch / f"corpus-{corpus.id}"
    with path.open("wb") as file:
        for at, batch in enumerate(job.pairs(corpus, f"Writing {corpus.name} for the worker")):
            if at == 0:
                pickle.dump(batch.source.vocabulary, file)
            pickle.dump(([(side.texts, side.ids) for side in batch.sides], batch.origins), file)
    return Readable(corpus.name, corpus.lines, partial(_written, path))


def _written(path: Path) -> Iterator[Pairs]:
    with path.open("rb") as file, suppress(EOFError):
        vocabulary = pickle.load(file)
        while True:
            sides, origins = pickle.load(file)
            source, *target = (Side(texts, ids, vocabulary) for texts, ids in sides)
            yield Pairs(source, target[0] if target else None, [], origins)
