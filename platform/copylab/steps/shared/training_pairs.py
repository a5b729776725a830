"""Reading a stored corpus pair by pair, as training and tuning do."""

from collections.abc import Iterator

from copylab.model.records import Result
from copylab.steps.base import Job
from copylab.systems.training import Pair, Reader


def reader(job: Job, corpus: Result) -> Reader:
    def read(task: str) -> Iterator[Pair]:
        for batch in job.pairs(corpus, task):
            assert batch.target is not None
            yield from zip(batch.source.segments(), batch.target.segments(), strict=True)

    return read
