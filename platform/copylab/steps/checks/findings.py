"""Running the checks on one translation or corpus, and storing what they find."""

from collections import Counter, deque
from collections.abc import Iterator
from importlib import metadata
from itertools import chain, islice

from copylab.checks import encoder
from copylab.checks.checker import CheckedLine, Line
from copylab.checks.registry import CHECKS
from copylab.model.records import Result
from copylab.runtime.work import SERIAL, batched_by_size, tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import checkers, long_lines
from copylab.steps.shared.requirements import require_pairs
from copylab.store import bulk, findings, results
from copylab.store.journal import Draft
from copylab_schemas.params.checks import Check, CheckOne
from copylab_schemas.summaries.checks import ComputedFindings, FindingsSummary

_BATCH_LINES, _BATCH_CHARACTERS = 500, 100_000
_BATCHES_WORTH_WORKERS = 40  # each worker must first load the languages' data


def _length(line: Line) -> int:
    return len(line.source) + len(line.output) + sum(map(len, line.references))


class FindingsStep(Step[CheckOne, FindingsSummary, ComputedFindings]):
    """Raise `version` whenever a built-in check gives other findings than in the last release."""

    def prepare(self) -> Draft:
        params = self.params
        as_check: Check = params  # mypy mistypes an inherited parameter of text
        if params.corpus is None:
            subject = self.read("translation", "translation", as_check.translations[0])
            self.inputs["corpus"] = results.parent_of(self.db, subject)
        else:
            subject = self.read("corpus", "corpus", params.corpus)
            require_pairs(subject, "a check")
        self._subject, self._checker = subject, checkers.checker(self, params, subject)
        self._encoder = encoder.identity(params.encoder) if params.encoder else None
        libraries = [*encoder.LIBRARIES] if params.encoder else []
        for kind in self._checker.kinds:
            libraries += CHECKS[kind].libraries
            self.programs |= CHECKS.versions(kind)
        self.programs |= {name: metadata.version(name) for name in libraries}
        return Draft("findings", None, subject.source_language, subject.target_language, subject.id)

    @property
    def _uses_references(self) -> bool:
        is_wanted = self.params.corpus is None and not self.params.ignore_references
        return is_wanted and bool(self.inputs["corpus"].references)

    def settings(self) -> Settings:
        params, checker = self.params, self._checker
        return {
            "kinds": [*checker.kinds],
            "skipped": [kind for kind, _ in checker.skipped],
            "pattern": [*params.pattern],
            "encoder": self._encoder,
            "references": self._uses_references,
        } | ({"encoding": params.encoding} if params.terms else {})

    def is_shown(self, result: Result) -> bool:
        return findings.is_shown(self.db, result)

    def _checked(self, job: Job) -> Iterator[tuple[Line, CheckedLine]]:
        subject, corpus = self._subject, self.inputs["corpus"]
        lines = findings.lines(self.db, subject, corpus, references=self._uses_references)
        due = batched_by_size(lines, _BATCH_LINES, _BATCH_CHARACTERS, _length)
        first = deque(islice(due, _BATCHES_WORTH_WORKERS))
        executor = job.executor if len(first) == _BATCHES_WORTH_WORKERS else SERIAL
        if self.params.encoder:  # it has threads of its own, and is too large to load many times
            encoder.use_threads(job.workers)
            executor = SERIAL
        pending: deque[list[Line]] = deque()

        def remembered() -> Iterator[list[Line]]:
            for batch in chain(first, due):
                pending.append(batch)
                yield batch

        checked = executor.map(self._checker, remembered())
        for batch in tracked(checked, job.progress, f"Checking {subject.name}", subject.lines):
            yield from zip(pending.popleft(), batch, strict=True)

    def compute(self, job: Job) -> Computed[ComputedFindings]:
        subject, checker = self._subject, self._checker
        lines_of, flagged, total, long = Counter[str](), 0, 0, 0
        with (
            bulk.RowAppender(self.db, "finding", job.run) as rows,
            bulk.RowAppender(self.db, "similarity", job.run) as meanings,
        ):
            for line, checked in self._checked(job):
                long += len(line.output) > long_lines.LONG_LINE
                if checked.similarity is not None:
                    scores = {"similarity": checked.similarity, "adequacy": checked.adequacy}
                    meanings.append({"line": line.number} | scores)
                if checked.findings:
                    for row in findings.rows(subject.langs, line, checked.findings, total):
                        rows.append(row)
                    lines_of.update({finding.kind for finding in checked.findings})
                    flagged, total = flagged + 1, total + len(checked.findings)
        if {"name", "number"}.intersection(checker.kinds):
            long_lines.warn(subject.name, long)
        counts = {kind: lines_of[kind] for kind in checker.kinds}
        listed = (*counts, *dict(checker.skipped))
        summary = ComputedFindings(
            lines=subject.lines,
            flagged=flagged,
            kinds={kind: counts.get(kind) for kind in CHECKS.names() if kind in listed},
            checked=[*checker.kinds],
            findings=total,
            references=self._uses_references,
            encoder=self._encoder,
        )
        return Computed(job.reuse_key, subject.lines, summary)

    def describe(self, summary: ComputedFindings) -> FindingsSummary:
        translation = self._subject.name if self.params.corpus is None else None
        return {**summary, "translation": translation, "corpus": self.inputs["corpus"].name}

    def metrics(self, summary: FindingsSummary) -> dict[str, float]:
        return {"lines": summary["lines"], **checkers.metrics(summary)}
