"""`rank`."""

import re
from collections.abc import Sequence

from copylab.arrays.ragged import Array
from copylab.errors import LabError, UsageError, some
from copylab.model.records import Result
from copylab.model.shares import shows_name_recall
from copylab.runtime.sites import Needs
from copylab.scoring import ranking
from copylab.scoring.registry import DEFAULTS, METRICS
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.scores.rank import details, imported, kinds, measures, preview, seeds
from copylab.steps.scores.rank.tester import Tester
from copylab.steps.shared import metrics, score_caveats, scorers
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.steps.shared.slicing import Slicing
from copylab.store import finding_counts, results, scores
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab_schemas.params.checks import ANY_KIND
from copylab_schemas.params.scorers import defined as defined_metrics
from copylab_schemas.params.scores import Rank
from copylab_schemas.summaries import scores as summaries
from copylab_schemas.summaries.checks import Counts
from copylab_schemas.summaries.copies import AuditSummary
from copylab_schemas.summaries.corpus import TagsSummary
from copylab_schemas.summaries.scores import (
    AUDIT_MEASURES,
    ComputedRanking,
    RankingSummary,
    score_in,
)


class RankStep(Step[Rank, RankingSummary, ComputedRanking]):
    """`compute` refers to translations by their positions. `describe` adds their names."""

    asks_for_tags = True

    @classmethod
    def needs(cls, db: Database, params: Rank) -> Needs:
        return scorers.needs(params, [params.metric or "", *params.add_metric])

    def prepare(self) -> Draft:
        params = self.params
        names = list(dict.fromkeys([*params.translations, *filter(None, [params.baseline])]))
        self._translations = results.all_named(self.db, "translation", names)
        self._baseline = names.index(params.baseline) if params.baseline else None
        corpus = self.inputs["corpus"] = self._common_corpus()
        self._scored = bool(corpus.references)
        self._slicing = Slicing(self.db, corpus, params.by, params.exclude, params.resample)
        if params.metric == "copy_error_rate":
            require_pairs(corpus, "the copy error rate")
        if params.train is not None:
            train = self.read("train", "corpus", params.train)
            require_pairs(train, "--train")
            require_fit(train, corpus)
        self._add("translation", self._translations)
        self.inputs |= self._slicing.inputs
        self._groups = seeds.groups(self.db, self._translations, params.group)
        self._imported = imported.common(self.db, self._translations)
        for name, each in self._imported.items():
            self._add(f"metric {name}", each)
        self._metrics = [*(DEFAULTS if self._scored else ()), *self._imported]
        added = self._added_metrics()
        self._kinds = [name for name in added if kinds.is_kind(name)]
        self._added = [name for name in added if name not in self._kinds]
        self._metrics += added
        if params.terms and not (params.check or {"term", ANY_KIND} & {*self._kinds}):
            raise UsageError("--terms is used only by the term check, and it is off.")
        if not (self._metrics or params.audits):
            require_pairs(corpus, "scoring")
        self._counts = scores.reference_counts(self.db, corpus)
        score_caveats.warn(self.db, corpus, self._counts, params.tokenize)
        self._measure(corpus, names)
        return Draft("ranking", None, corpus.source_language, corpus.target_language, corpus.id)

    def _common_corpus(self) -> Result:
        first, *others = self._translations
        for other in others:
            if other.parent_id != first.parent_id:
                raise LabError(
                    f"{first.name!r} and {other.name!r} are translations of different corpora, "
                    "so they cannot be compared."
                )
        return results.parent_of(self.db, first)

    def _add(self, role: str, each: Sequence[Result]) -> None:
        self.inputs |= {f"{role} {number}": result for number, result in enumerate(each, 1)}

    def _each(self, role: str) -> list[Result]:
        roles = (f"{role} {number + 1}" for number in range(len(self._translations)))
        return [self.inputs[name] for name in roles if name in self.inputs]

    def _added_metrics(self) -> list[str]:
        """The named metrics that must be computed. Imported scores of the same name come first."""
        named = dict.fromkeys(filter(None, [self.params.metric, *self.params.add_metric]))
        added = [name for name in named if name not in (*self._metrics, *AUDIT_MEASURES)]
        defined = defined_metrics(self.params)
        for name in defined:
            metrics.require_addable(name, self.params)
        for name in (name for name in added if name not in defined):
            if name in DEFAULTS:
                require_pairs(self.inputs["corpus"], f"the metric {name!r}")
            if name not in METRICS and not kinds.is_kind(name):
                raise LabError(
                    f"--metric: these translations have {some(self._metrics, 9) or 'no scores'}, "
                    f"and no metric named {name!r} is installed. See `copylab metric list`. "
                    f"The audit has {', '.join(AUDIT_MEASURES)}."
                )
        return [*dict.fromkeys([*added, *defined])]

    def _measure(self, corpus: Result, names: list[str]) -> None:
        params, run = self.params, self.supplier.run
        scored = []
        if self._scored:  # first, so that the user need not wait for them
            scored = self.supplier.scores(self._translations, metrics.default_options(params))
            preview.show(self.db, params, self._translations, scored)
        if params.check or self._kinds:
            self._add("findings", kinds.findings(self, params, self._translations, self._kinds))
        for metric in self._added:
            scorers.require_not_imported(self.db, metric, self._translations)
            self._add(f"computed {metric}", [*map(run, scorers.computing(metric, names, params))])
        self._add("score", scored)
        if params.audits:
            self._add("audit", self.supplier.audits(self._translations, params.train))
        if params.differences and self._scored:
            self.inputs["tags"] = self.supplier.tags(corpus, "target")

    @property
    def _computed(self) -> list[Result]:
        """The first translation's result for each added metric."""
        return [self._each(f"computed {name}")[0] for name in self._added]

    def settings(self) -> Settings:
        signatures = metrics.signature_settings(self._computed)
        own = {**signatures, **self._slicing.settings, "baseline_place": self._baseline}
        return super().settings() | own

    def _measured(self, name: str, defaults: list[Array]) -> ranking.Measured:
        if name in self._imported:
            return imported.measured(self.db, self._imported[name])
        if name in self._kinds:
            return kinds.measured(self.db, name, self._each("findings"))
        first, corpus = self._translations[0], self.inputs["corpus"]
        metric = metrics.load_added(name, first, corpus, self._counts, self.params)
        if name in DEFAULTS:
            statistics = [rows[:, DEFAULTS[name]] for rows in defaults]
        else:
            computed = self._each(f"computed {name}")
            statistics = [scores.metric_statistics(self.db, result) for result in computed]
        metric.require_one_width(rows.shape[1] for rows in statistics)
        return ranking.Measured(metric.scores, metric.lower_is_better, statistics)

    def _tester(self, statistics: list[Array]) -> Tester:
        params, audits, slicing = self.params, self._each("audit"), self._slicing
        measured = {name: self._measured(name, statistics) for name in self._metrics}
        measured |= measures.measured(self.db, audits)
        if params.metric and params.metric not in measured:
            raise LabError(f"--metric: the audit has no {params.metric} for these translations.")
        by_names = all(shows_name_recall(audit.summary_as(AuditSummary)) for audit in audits)
        recall = "name_recall" if by_names else "copy_recall"
        metric = params.metric or next(iter(self._metrics), recall)
        findings = [
            (one.summary_as(Counts), finding_counts.flags_by_kind(self.db, one))
            for one in (self._each("findings") if slicing.parts or slicing.excluded else ())
        ]
        count = len(self._translations)
        return Tester(params, count, measured, metric, self._baseline, slicing.documents, findings)

    def compute(self, job: Job) -> Computed[ComputedRanking]:
        params, corpus, baseline = self.params, self.inputs["corpus"], self._baseline
        statistics = [scores.statistics(self.db, score) for score in self._each("score")]
        tester, rows, parts = self._tester(statistics), self._slicing.rows, self._slicing.parts
        systems, pairs = tester.rank(rows, job.progress)
        summary: ComputedRanking = {
            "metric": tester.metric,
            "metrics": self._metrics,
            "lower_is_better": [n for n, one in tester.measured.items() if one.lower_is_better],
            "lines": len(rows),
            "samples": params.samples,
            "seed": params.seed,
            "systems": systems,
            "pairs": pairs,
        }
        if self._slicing.excluded:
            summary["excluded"] = self._slicing.excluded
        if self._each("audit"):
            summary["measures"] = [name for name in AUDIT_MEASURES if name in tester.measured]
            absent = {name: None for name in AUDIT_MEASURES if name not in tester.measured}
            summary["systems"] = [summaries.with_metrics(system, absent) for system in systems]
        if documents := tester.documents_in(rows):
            summary["documents"] = documents
        for done, part in enumerate(parts):
            job.progress("Ranking by slice", done, len(parts))
            summary.setdefault("slices", []).append(tester.rank_slice(part))
        if tags := self.inputs.get("tags"):
            from copylab.steps.scores.rank.breakdown import analyse

            other = summary["systems"][0]["place"] if baseline is None else baseline
            outputs = list(zip(self._translations, statistics, strict=True))
            bands, found = analyse(
                job, corpus, tags, self.inputs.get("train"), outputs, other, rows
            )
            summary["systems"] = [{**one, **found[one["place"]]} for one in summary["systems"]]
            summary["bands"], summary["tagger"] = bands, tags.summary_as(TagsSummary)["tagger"]
        return Computed(job.reuse_key, corpus.lines, summary)

    def describe(self, summary: ComputedRanking) -> RankingSummary:
        names = [translation.name for translation in self._translations]
        behind = [self._each(role) for role in ("score", "audit", "findings")]
        systems = [
            details.named(system, self._translations, *behind) for system in summary["systems"]
        ]
        described: RankingSummary = {
            **summary,
            **metrics.described(self._computed),
            **score_caveats.described(self.inputs["corpus"], self.params.tokenize),
            "corpus": self.inputs["corpus"].name,
            "train": self.inputs["train"].name if "train" in self.inputs else None,
            "baseline": self.params.baseline,
            "unreferenced": not self._scored,
            "estimate": any(a.summary_as(AuditSummary)["estimate"] for a in self._each("audit")),
            "systems": systems,
            "pairs": [
                {**pair, "translation": names[pair["places"][0]], "other": names[pair["places"][1]]}
                for pair in summary["pairs"]
            ],
            "groups": [*seeds.averaged(self._groups, systems, self._metrics)],
        }
        for part in described.get("slices", ()):
            for system in part["systems"]:
                system["translation"] = names[system["place"]]
        if self._kinds:
            found = self._each("findings")[0]
            own = {kind: kinds.described(kind, found) for kind in self._kinds}
            described["added_metrics"] = described.get("added_metrics", {}) | own
        if not self._scored:
            return described
        score = self._each("score")[0].summary_as(summaries.ScoreSummary)
        signatures = {key: score.get(key) for key in map(summaries.signature_key, DEFAULTS)}
        return summaries.with_metrics(described, signatures)

    def metrics(self, summary: RankingSummary) -> dict[str, float]:
        """MLflow allows only a few kinds of character in a metric's name."""
        return {
            f"{key}/{re.sub(r'[^A-Za-z0-9_-]', '_', row['translation'])}"[:240]: score_in(row, key)
            for row in summary["systems"]
            for key in (*summary["metrics"], *AUDIT_MEASURES, "flagged")
            if row.get(key) is not None
        }
