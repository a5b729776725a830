"""Counting what failed in the translations and probes, class by class."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from copylab.diagnosis.classes import TO_TRANSLATE, families
from copylab.diagnosis.sorting import Sorter
from copylab.diagnosis.spotting import Spotter
from copylab.model.records import Result
from copylab.steps.base import Job
from copylab.steps.diagnosis.reading import sorted_lines
from copylab.store import probe_items
from copylab.store.standing import Standing

MOST_KEPT = 100  # failures of a class, whose nearest pairs are looked for


class Failure(NamedTuple):
    place: int  # of its translation or probe
    line: int
    source: str
    output: str
    message: str
    source_span: tuple[int, int] | None
    output_span: tuple[int, int] | None = None

    @property
    def text(self) -> str | None:
        return self.source[slice(*self.source_span)] if self.source_span else None


@dataclass
class Failures:
    """Of one class. The counters are by the place of a translation or probe."""

    failed: Counter[int] = field(default_factory=Counter)
    tried: Counter[int] = field(default_factory=Counter)
    failed_after: Counter[str] = field(default_factory=Counter)  # these two by context
    tried_after: Counter[str] = field(default_factory=Counter)
    texts: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # that failed
    _kept: list[tuple[int, int, int, Failure]] = field(default_factory=list)

    def add(self, failure: Failure) -> None:
        self.failed[failure.place] += 1
        self.texts[failure.place].update(filter(None, [failure.text]))
        entry = -len(failure.source), -failure.place, -failure.line, failure
        (heapq.heappush if len(self._kept) < MOST_KEPT else heapq.heappushpop)(self._kept, entry)

    @property
    def shortest(self) -> list[Failure]:
        return [failure for *_, failure in sorted(self._kept, reverse=True)]


class Tally:
    def __init__(self, job: Job, sorter: Sorter) -> None:
        self._job, self._sorter = job, sorter
        self.classes: dict[str, Failures] = defaultdict(Failures)

    def add_translation(self, place: int, own: Result, corpus: Result, found: Standing) -> None:
        """A line counts as tried in each class that its source has."""
        if not (kinds := found.kinds_found()):
            return
        spotter = Spotter(*self._sorter.languages, families(kinds))
        for line, cases in sorted_lines(self._job, own, corpus, found, spotter, self._sorter):
            for name, (_, span, finding) in cases.items():
                self.classes[name].tried[place] += 1
                if finding:
                    start, end = finding.output_start, finding.output_end
                    became = None if start is None or end is None else (start, end)
                    texts = line.source, line.output, finding.message
                    self.classes[name].add(Failure(place, line.number, *texts, span, became))

    def add_probe(self, place: int, probe: Result) -> None:
        for item in (item for item in probe_items.read(self._job.db, probe) if item.counts):
            name, span, _ = self._sorter.probed(item)
            own = self.classes[name]
            own.tried[place] += 1
            own.tried_after[item.context] += 1
            if item.has_failed:
                own.failed_after[item.context] += 1
                fate = "was copied" if name == TO_TRANSLATE else "was not copied"
                message = item.message or f"“{item.word}” {fate}."
                own.add(Failure(place, item.line, item.source, item.output, message, span))
            if item.line % 1000 == 0:
                self._job.progress(f"Reading {probe.name}", item.line, probe.lines)
