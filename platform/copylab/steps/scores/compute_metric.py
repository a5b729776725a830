"""`metric compute`. `score` and `rank` run it for each metric that is not a default one."""

import numpy as np

from copylab.errors import LabError
from copylab.model.records import Result
from copylab.runtime.work import tracked
from copylab.scoring.registry import METRICS
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import metrics
from copylab.steps.shared.requirements import require_pairs
from copylab.store import results, scores
from copylab.store.journal import Draft
from copylab_schemas.params.scores import ComputeMetric
from copylab_schemas.summaries.scores import ComputedMetric, MetricSummary


class ComputeMetricStep(Step[ComputeMetric, MetricSummary, ComputedMetric]):
    @classmethod
    def check(cls, params: ComputeMetric) -> None:
        metrics.require_addable(params.metric)

    @classmethod
    def figures(cls, params: ComputeMetric, summary: MetricSummary) -> dict[str, float]:
        return {params.metric: summary["score"]}

    def prepare(self) -> Draft:
        name = self.params.metric
        translation = self.read("translation", "translation", self.params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        if (name, translation.id) in scores.imported_metrics(self.db):
            raise LabError(
                f"{translation.name!r} has imported scores named {name!r}, which the installed "
                "metric would hide. To compute it, import the output again under another name."
            )
        self._metric = metrics.load(name, translation, corpus)
        if self._metric.needs_reference:
            require_pairs(corpus, f"the metric {name!r}")
        self.programs |= METRICS.versions(name)
        languages = translation.source_language, translation.target_language
        return Draft("metric", None, *languages, translation.id)

    def settings(self) -> Settings:
        return super().settings() | {"signature": self._metric.signature()}

    def is_shown(self, result: Result) -> bool:
        return result in results.imported_metrics(self.db)

    def compute(self, job: Job) -> Computed[ComputedMetric]:
        metric, corpus = self._metric, self.inputs["corpus"]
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

    def describe(self, summary: ComputedMetric) -> MetricSummary:
        return {**summary, "translation": self.inputs["translation"].name}

    def metrics(self, summary: MetricSummary) -> dict[str, float]:
        return self.figures(self.params, summary)
