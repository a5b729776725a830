"""`score`."""

from collections.abc import Iterator

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.sites import Needs
from copylab.runtime.work import tracked
from copylab.scoring.registry import DEFAULTS, METRICS
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import metrics, score_caveats, scorers
from copylab.steps.shared.requirements import require_pairs
from copylab.store import lineage, results, scores
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab_schemas.params.scores import Score
from copylab_schemas.summaries import scores as summaries
from copylab_schemas.summaries.scores import ComputedScore, ScoreSummary, with_metrics


class ScoreStep(Step[Score, ScoreSummary, ComputedScore]):
    libraries = ("sacrebleu",)
    views_show_latest = True

    @classmethod
    def check(cls, params: Score) -> None:
        for name in scorers.added(params):
            metrics.require_addable(name, params)

    @classmethod
    def figures(cls, params: Score, summary: ScoreSummary) -> dict[str, float]:
        return metrics.figures(params, summary, summary)

    @classmethod
    def needs(cls, db: Database, params: Score) -> Needs:
        return scorers.needs(params, params.metric)

    def prepare(self) -> Draft:
        translation = self.read("translation", "translation", self.params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        added = scorers.added(self.params)
        if not added or not DEFAULTS.keys().isdisjoint(self.params.metric):
            require_pairs(corpus, "scoring")
        self._counts = scores.reference_counts(self.db, corpus)
        score_caveats.warn(self.db, corpus, self._counts, self.params.tokenize)
        computing = scorers.computing_added(self.params, [translation.name])
        self._computed = [*map(self.supplier.run, computing)]
        for name, result in zip(added, self._computed, strict=True):
            self.inputs[f"computed {name}"] = result
            self.programs |= METRICS.versions(name)
        return Draft("score", None, corpus.source_language, corpus.target_language, translation.id)

    def settings(self) -> Settings:
        missing = metrics.reference_settings(self._counts)
        return {**super().settings(), **missing, **metrics.signature_settings(self._computed)}

    def compute(self, job: Job) -> Computed[ComputedScore]:
        corpus, options = self.inputs["corpus"], metrics.default_options(self.params)
        summary = ComputedScore(tokenized=corpus.tokenized, options=options)
        if corpus.references:
            summary = self._with_default_metrics(summary, job)
        else:
            scores.write(self.db, job.run, [({}, np.empty((corpus.lines, 0)))])
        return Computed(job.reuse_key, corpus.lines, summary)

    def _with_default_metrics(self, summary: ComputedScore, job: Job) -> ComputedScore:
        from copylab.scoring import sacre  # it loads numba, which a reused score does not need

        translation, corpus = self.inputs["translation"], self.inputs["corpus"]
        languages, options = require_pairs(corpus, "scoring"), summary["options"]
        defaults = {
            name: metrics.load(name, translation, corpus, self._counts, **options)
            for name in DEFAULTS
        }
        signatures = {summaries.signature_key(n): one.signature() for n, one in defaults.items()}
        scorer = sacre.Scorer(languages[1], **options)
        batches = scores.batches(self.db, translation, corpus)
        signs = sacre.TokenizedSigns()
        totals: list[Array] = []
        orders: list[Array] = []

        def scored() -> Iterator[tuple[dict[str, Array], Array]]:
            for batch in tracked(batches, job.progress, f"Scoring {self.subject}", corpus.lines):
                signs.add(batch)
                rows = {name: metric.statistics(batch) for name, metric in defaults.items()}
                joined = np.hstack([*rows.values()])
                totals.append(joined.sum(axis=0))
                orders.append(scorer.order_totals(batch))
                yield {name: defaults[name].sentence_scores(rows[name]) for name in rows}, joined

        scores.write(self.db, job.run, scored())
        summary["tokenized"] |= bool(signs)
        total = np.sum(totals, axis=0)
        whole = {name: float(one.scores(total[DEFAULTS[name]])) for name, one in defaults.items()}
        details = scorer.details(np.sum(orders, axis=0))
        return with_metrics(summary, {**whole, **details, **signatures})

    def describe(self, summary: ComputedScore) -> ScoreSummary:
        translation = self.inputs["translation"]
        added = [result.summary_as(summaries.MetricSummary) for result in self._computed]
        named: ScoreSummary = {
            **summary,
            **metrics.described(self._computed),
            **score_caveats.described(self.inputs["corpus"], self.params.tokenize),
            "translation": translation.name,
            "corpus": self.inputs["corpus"].name,
            "transductive": lineage.is_transductive(self.db, translation),
        }
        return with_metrics(named, {one["metric"]: one["score"] for one in added})
