"""`rank`."""

import logging
import re
from collections.abc import Sequence

from copylab.arrays.ragged import Array
from copylab.errors import LabError, some
from copylab.model.records import Result
from copylab.scoring import ranking
from copylab.scoring.formulas import METRICS
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.scores.rank import seeds
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import results, scores
from copylab.store.journal import Draft
from copylab_schemas.params.copies import Audit
from copylab_schemas.params.scores import Rank

log = logging.getLogger(__name__)

_AUDITED = ("copy_ratio", "copy_error_rate", "copy_recall", "sentence_copies")


class RankStep(Step[Rank]):
    """A translation is known by its place among the inputs, until `describe` names it."""

    def prepare(self) -> Draft:
        params = self.params
        names = list(dict.fromkeys([*params.translations, *filter(None, [params.baseline])]))
        self._translations = results.all_named(self.db, "translation", names)
        self._baseline = names.index(params.baseline) if params.baseline else None
        corpus = self.inputs["corpus"] = self._common_corpus()
        self._scored = bool(corpus.references)
        if params.train is not None:
            train = self.read("train", "corpus", params.train)
            require_pairs(train, "--train")
            require_fit(train, corpus)
        self._add("translation", self._translations)
        self._groups = seeds.groups(self.db, self._translations, params.group)
        self._imported = self._imported_metrics()
        self._metrics = [*(METRICS if self._scored else ()), *self._imported]
        if not (self._metrics or params.audit):
            require_pairs(corpus, "scoring")
        if params.metric not in (None, *self._metrics):
            raise LabError(f"--metric: these translations have {some(self._metrics, 9) or 'none'}.")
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

    def _imported_metrics(self) -> dict[str, list[Result]]:
        """Those that every translation has."""
        found = {(m.summary["metric"], m.parent_id): m for m in results.imported_metrics(self.db)}
        ids, common = {t.id for t in self._translations}, {}
        for name in sorted({name for name, parent in found if parent in ids}):
            if lacking := [t.name for t in self._translations if (name, t.id) not in found]:
                log.warning("%s is left out, since these lack it: %s.", name, some(lacking))
                continue
            common[name] = [found[name, translation.id] for translation in self._translations]
            if len({metric.summary["lower_is_better"] for metric in common[name]}) > 1:
                raise LabError(f"Only some scores of {name} were imported with --lower-is-better.")
            self._add(f"metric {name}", common[name])
        return common

    def _measure(self, corpus: Result, names: list[str]) -> None:
        params, run = self.params, self.supplier.run
        if self._scored:
            how = {key: getattr(params, key) for key in ("tokenize", "lowercase", "cased_ter")}
            self._add("score", self.supplier.scores(self._translations, how))
        if params.audit:
            self._add("audit", [run(Audit(name, train=params.train)) for name in names])
        if params.differences and self._scored:
            self.inputs["tags"] = self.supplier.tags(corpus, "target")

    def settings(self) -> Summary:
        return super().settings() | {"baseline_place": self._baseline}

    def _measured(self, statistics: list[Array]) -> dict[str, ranking.Measured]:
        measured = {
            name: ranking.Measured(metric, [rows[:, metric.columns] for rows in statistics])
            for name, metric in METRICS.items()
            if statistics
        }
        for name, each in self._imported.items():
            values = [scores.imported(self.db, metric) for metric in each]
            measured[name] = ranking.averaged(values, each[0].summary["lower_is_better"])
        return measured

    def compute(self, job: Job) -> Computed:
        params, corpus = self.params, self.inputs["corpus"]
        statistics = [scores.statistics(self.db, score) for score in self._each("score")]
        metric = params.metric or next(iter(self._metrics), "copy_recall")
        systems: list[Summary] = [{"place": at} for at in range(len(self._translations))]
        for system, audit in zip(systems, self._each("audit"), strict=False):
            system |= {key: audit.summary[key] for key in _AUDITED}
        measured = self._measured(statistics)
        pairs = ranking.test(
            systems, measured, self._baseline, params.samples, params.seed, job.progress
        )
        lower = [name for name, one in measured.items() if one.metric.lower_is_better]
        systems = ranking.ranked(systems, pairs, metric, metric in lower, self._baseline is None)
        summary = {"metric": metric, "metrics": self._metrics, "lower_is_better": lower}
        summary |= {"lines": corpus.lines, "samples": params.samples, "seed": params.seed}
        if "tags" in self.inputs:
            from copylab.steps.scores.rank.breakdown import analyse

            other = systems[0]["place"] if self._baseline is None else self._baseline
            outputs = list(zip(self._translations, statistics, strict=True))
            tags, train = self.inputs["tags"], self.inputs.get("train")
            bands, findings = analyse(job, corpus, tags, train, outputs, other)
            systems = [system | findings[system["place"]] for system in systems]
            summary |= {"bands": bands, "tagger": tags.summary["tagger"]}
        return Computed(job.reuse_key, corpus.lines, summary | {"systems": systems, "pairs": pairs})

    def describe(self, summary: Summary) -> Summary:
        names = [translation.name for translation in self._translations]
        scored, audits = ([one.summary for one in self._each(role)] for role in ("score", "audit"))
        systems = {}
        for system in summary["systems"]:
            at = system["place"]
            marks = {key: scored[at][key] for key in ("transductive", "tokenized") if scored}
            runs = {
                f"{role}_run": r[at].run for role in ("score", "audit") if (r := self._each(role))
            }
            systems[names[at]] = (
                {"translation": ""} | system | {"translation": names[at]} | marks | runs
            )
        return summary | {
            "corpus": self.inputs["corpus"].name,
            "train": self.inputs["train"].name if "train" in self.inputs else None,
            "baseline": self.params.baseline,
            "unreferenced": not self._scored,
            "estimate": any(audit["estimate"] for audit in audits),
            **{key: text for key, text in (scored or [{}])[0].items() if key.endswith("signature")},
            "systems": list(systems.values()),
            "pairs": [
                pair | {"translation": names[pair["places"][0]], "other": names[pair["places"][1]]}
                for pair in summary["pairs"]
            ],
            "groups": [
                {"group": group, "translations": members}
                | {m: seeds.spread([systems[name][m] for name in members]) for m in self._metrics}
                for group, members in self._groups.items()
            ],
        }

    def metrics(self, summary: Summary) -> dict[str, float]:
        """MLflow allows few characters in a metric's name."""
        return {
            f"{key}/{re.sub(r'[^A-Za-z0-9_-]', '_', system['translation'])}"[:240]: system[key]
            for system in summary["systems"]
            for key in (*summary["metrics"], *_AUDITED)
            if system.get(key) is not None
        }
