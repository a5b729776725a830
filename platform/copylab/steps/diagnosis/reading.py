"""Reading a translation or a corpus, with each line's things and findings sorted into classes."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from copylab.checks.checker import Line
from copylab.diagnosis.sorting import Case, Sorter
from copylab.diagnosis.spotting import Spotter
from copylab.model.findings import Finding
from copylab.model.records import Result
from copylab.runtime.work import SERIAL, batched_by_size, tracked
from copylab.steps.base import Job
from copylab.store import findings
from copylab.store.standing import Standing

_BATCH_LINES, _BATCH_CHARACTERS = 2_000, 400_000
_WORTH_WORKERS = 50_000  # lines; each worker must first load the languages' data


def _length(line: Line) -> int:
    return len(line.source) + len(line.output)


def sorted_lines(
    job: Job,
    subject: Result,
    corpus: Result,
    found: Standing | None,
    spotter: Spotter,
    sorter: Sorter,
) -> Iterator[tuple[Line, dict[str, Case]]]:
    """If `subject` is the corpus itself, it is the training data."""
    lines = findings.lines(job.db, subject, corpus, references=False)
    pending: deque[list[Line]] = deque()

    def batches() -> Iterator[list[tuple[str, str]]]:
        for batch in batched_by_size(lines, _BATCH_LINES, _BATCH_CHARACTERS, _length):
            pending.append(batch)
            yield [(line.source, line.output) for line in batch]

    executor = job.executor if subject.lines >= _WORTH_WORKERS else SERIAL
    spotted = executor.map(spotter, batches())
    flagged = groupby(found or (), attrgetter("line"))
    due = next(flagged, None)
    for batch in tracked(spotted, job.progress, f"Searching {subject.name}", subject.lines):
        for line, things in zip(pending.popleft(), batch, strict=True):
            own: list[Finding] = []
            if due and due[0] == line.number:
                own, due = [*due[1]], next(flagged, None)
            yield line, sorter.cases(line.source, things, own, in_training=subject is corpus)
