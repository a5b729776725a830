"""Reading a pool in batches on all cores, and finding the held-out sentences in it."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import SideName
from copylab.model.records import Result
from copylab.selection.overlap import HeldOut
from copylab.steps.base import Job
from copylab.store import bulk, corpora

_Made = TypeVar("_Made")


class PoolBatch(NamedTuple):
    start: int  # the index of its first sentence
    source: Ragged  # an excluded sentence is empty
    target: Ragged | None


class Pool:
    """`lengths`, `target_lengths` and `overlap` are filled in as the pool is read."""

    def __init__(
        self,
        job: Job,
        corpus: Result,
        held_out: Mapping[int, tuple[Result, SideName]],
        exclude: bool,
    ) -> None:
        """`held_out` is keyed by each corpus's position among the run's inputs."""
        self._job, self.corpus, self._exclude = job, corpus, exclude
        self.vocabulary = corpora.vocabulary(job.db, corpus)
        texts = [corpora.numbered_text(job.db, *one) for one in held_out.values()]
        self._held_out, self._inputs = HeldOut(texts, self.vocabulary), list(held_out)
        self.lengths = np.zeros(corpus.lines, np.int32)
        self.target_lengths = np.zeros(corpus.lines, np.int32) if corpus.references else None
        self._overlap: dict[int, Array] = {}  # by the start of a batch

    @property
    def overlap(self) -> Array:
        """Each row is a pool line, the position of a held-out input, and the line in that input."""
        return np.concatenate([self._overlap[start] for start in sorted(self._overlap)])

    def map(self, function: Callable[[PoolBatch], _Made], task: str) -> Iterator[_Made]:
        job, ranges = self._job, list(corpora.ranges(self._job.db, self.corpus))
        job.progress(task, 0, self.corpus.lines)
        made = job.threads.map(lambda lines: function(self._read(*lines)), ranges)
        for (_, last), one in zip(ranges, made, strict=True):
            yield one
            job.progress(task, last, self.corpus.lines)

    def measure(self) -> None:
        for _ in self.map(len, "Reading the pool"):
            pass

    def _read(self, first: int, last: int) -> PoolBatch:
        columns = "source_ids" if self.target_lengths is None else "source_ids, target_ids"
        table = corpora.read_range(self._job.db, self.corpus, columns, first, last)
        source, target = (*map(bulk.to_ragged, table.columns), None)[:2]
        assert source is not None
        found = [
            (first + at, self._inputs[text], line)
            for at, text, line in self._held_out.found_in(source)
        ]
        overlap = self._overlap[first] = np.array(found, np.int64).reshape(-1, 3)
        if self._exclude and found:
            source = source.emptied(np.isin(np.arange(first, last + 1), overlap[:, 0]))
        self.lengths[first - 1 : last] = source.lengths
        if self.target_lengths is not None and target is not None:
            self.target_lengths[first - 1 : last] = target.lengths
        return PoolBatch(first - 1, source, target)
