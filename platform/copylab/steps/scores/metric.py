"""`metric compute` and `metric import`. Each stores one metric's scores of one translation."""

from collections.abc import Iterator
from statistics import fmean
from typing import TypeVar

import numpy as np

from copylab.corpus.files import read_lines
from copylab.errors import LabError, counted
from copylab.model.records import Result
from copylab.runtime.sites import Needs
from copylab.runtime.work import tracked
from copylab.scoring import imported
from copylab.scoring.metric import Batch, Workspace
from copylab.scoring.registry import DEFAULTS, METRICS
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import metrics, scorers
from copylab.steps.shared.requirements import require_pairs
from copylab.store import results, scores
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.text.capacity import Capacity
from copylab_schemas.params.scores import ComputeMetric, ImportMetric
from copylab_schemas.summaries.scores import ComputedMetric, MetricSummary

_Params = TypeVar("_Params", bound=ComputeMetric | ImportMetric)

_MAX_CHARACTERS = 100_000_000  # in the file, and also in a line, since JSON may be one line
_SPARE_LINES = 1_000_000  # for JSON's layout, and other systems' scores


def _draft(translation: Result) -> Draft:
    languages = translation.source_language, translation.target_language
    return Draft("metric", None, *languages, translation.id)


class _MetricStep(Step[_Params, MetricSummary, ComputedMetric]):
    @classmethod
    def figures(cls, params: _Params, summary: MetricSummary) -> dict[str, float]:
        return {summary["metric"]: summary.get("score", summary["mean"])}

    def is_shown(self, result: Result) -> bool:
        return result in results.imported_metrics(self.db)

    def describe(self, summary: ComputedMetric) -> MetricSummary:
        return {**summary, "translation": self.subject}


class ComputeMetricStep(_MetricStep[ComputeMetric]):
    """`score` and `rank` run it for each metric that is not a default one."""

    @classmethod
    def check(cls, params: ComputeMetric) -> None:
        if params.metric in DEFAULTS:
            raise LabError(f"{params.metric} is a default metric. Compute it with `copylab score`.")
        metrics.require_addable(params.metric, params)

    @classmethod
    def needs(cls, db: Database, params: ComputeMetric) -> Needs:
        return scorers.needs(params, [params.metric])

    def prepare(self) -> Draft:
        name, others = self.params.metric, self.params.together
        translation = self.read("translation", "translation", self.params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        self._together = [translation, *results.all_named(self.db, "translation", others)]
        scorers.require_not_imported(self.db, name, self._together)
        self._counts = scores.reference_counts(self.db, corpus)
        self._metric = metrics.load_added(name, translation, corpus, self._counts, self.params)
        if self._metric.needs_reference:
            require_pairs(corpus, f"the metric {name!r}")
        self.programs |= METRICS.versions(name)
        return _draft(translation)

    def settings(self) -> Settings:
        missing = metrics.reference_settings(self._counts)
        return {**super().settings(), **missing, "signature": self._metric.signature()}

    def _batches_ahead(self) -> Iterator[Batch]:
        """Translations of another corpus have other languages or references, so they wait."""
        corpus = self.inputs["corpus"]
        for translation in self._together:
            if translation.parent_id == corpus.id:
                yield from scores.batches(self.db, translation, corpus)

    def compute(self, job: Job) -> Computed[ComputedMetric]:
        metric, corpus = self._metric, self.inputs["corpus"]
        cache, log = self.db.folder.score_cache, job.artifacts / f"{metric.name}.log"
        metric.score_ahead(self._batches_ahead(), Workspace(cache, job.scratch, log, job.progress))
        batches = scores.batches(self.db, self.inputs["translation"], corpus)
        batches = tracked(batches, job.progress, f"Computing {metric.name}", corpus.lines)
        statistics = np.concatenate([metric.statistics(batch) for batch in batches])
        sentence_scores = metric.sentence_scores(statistics)
        summary = ComputedMetric(
            metric=metric.name,
            title=metric.title,
            score=float(metric.scores(statistics.sum(axis=0))),
            mean=float(sentence_scores.mean()),
            lower_is_better=metric.lower_is_better,
            signature=metric.signature(),
        )
        scores.write_metric(self.db, job.run, sentence_scores, statistics)
        return Computed(job.reuse_key, corpus.lines, summary)

    def metrics(self, summary: MetricSummary) -> dict[str, float]:
        return self.figures(self.params, summary)


class ImportMetricStep(_MetricStep[ImportMetric]):
    def prepare(self) -> Draft:
        params = self.params
        translation = self.read("translation", "translation", params.translation)
        lines = read_lines(self.open("scores", params.file), params.encoding, _MAX_CHARACTERS)
        capacity = Capacity(translation.lines + _SPARE_LINES, _MAX_CHARACTERS)
        held = [line for _, line in capacity.numbered(lines, params.file)]
        self._scores = imported.read(held, params.file, params.system, translation.name)
        if len(self._scores) != translation.lines:
            raise LabError(
                f"{params.file} has {counted(len(self._scores), 'score')}, but "
                f"{translation.name!r} has {counted(translation.lines, 'line')}."
            )
        return _draft(translation)

    def settings(self) -> Settings:
        # Which of a file's systems is taken may depend on the translation's name.
        return super().settings() | {"mean": fmean(self._scores)}

    def compute(self, job: Job) -> Computed[ComputedMetric]:
        params, values = self.params, self._scores
        scores.write_metric(self.db, job.run, np.array(values, np.float64))
        summary = ComputedMetric(
            metric=params.metric, mean=fmean(values), lower_is_better=params.lower_is_better
        )
        return Computed(job.reuse_key, len(values), summary)
