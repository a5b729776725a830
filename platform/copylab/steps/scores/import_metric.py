"""`metric import`."""

from statistics import fmean

import numpy as np

from copylab.corpus.files import read_lines
from copylab.errors import LabError, counted
from copylab.model.records import Result
from copylab.scoring import imported
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.store import results, scores
from copylab.store.journal import Draft
from copylab.text.capacity import Capacity
from copylab_schemas.params.scores import ImportMetric
from copylab_schemas.summaries.scores import ComputedMetric, MetricSummary

_MAX_CHARACTERS = 100_000_000  # in the file, and also in a line, since JSON may be one line
_SPARE_LINES = 1_000_000  # for JSON's layout, and other systems' scores


class ImportMetricStep(Step[ImportMetric, MetricSummary, ComputedMetric]):
    @classmethod
    def figures(cls, params: ImportMetric, summary: MetricSummary) -> dict[str, float | None]:
        return {summary["metric"]: summary["mean"]}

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
        languages = translation.source_language, translation.target_language
        return Draft("metric", None, *languages, translation.id)

    def settings(self) -> Settings:
        # Which of a file's systems is taken may depend on the translation's name.
        return super().settings() | {"mean": fmean(self._scores)}

    def is_shown(self, result: Result) -> bool:
        return result in results.imported_metrics(self.db)

    def compute(self, job: Job) -> Computed[ComputedMetric]:
        params, values = self.params, self._scores
        scores.write_metric(self.db, job.run, np.array(values, np.float64))
        summary = ComputedMetric(
            metric=params.metric, mean=fmean(values), lower_is_better=params.lower_is_better
        )
        return Computed(job.reuse_key, len(values), summary)

    def describe(self, summary: ComputedMetric) -> MetricSummary:
        return {**summary, "translation": self.inputs["translation"].name}
