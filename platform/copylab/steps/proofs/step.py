"""`prove`."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from copylab.errors import LabError
from copylab.model.records import Kind, Result
from copylab.scoring.checked import CheckedMetric
from copylab.scoring.pooling import Pooled
from copylab.scoring.significance import LEVEL
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.proofs import arms, repeating
from copylab.steps.proofs.measures import Measured, Measurer
from copylab.steps.shared import checkers, metrics
from copylab.steps.shared.requirements import require_fit
from copylab.store import lineage, results, scores
from copylab.store.journal import Draft
from copylab_schemas.params.checks import Check
from copylab_schemas.params.proofs import Prove
from copylab_schemas.params.scores import Score
from copylab_schemas.summaries import proofs as summaries
from copylab_schemas.summaries.proofs import ProofSummary

_METRICS = ("chrf", "bleu")
_BEFORE = [0]  # systems are numbered: the one before the mending, the control's, each arm's
_HIGHEST = {"share": 1, "score": 100, "count": math.inf}


class ProveStep(Step[Prove, ProofSummary]):
    version = 2
    asks_for_tags = True
    libraries = ("scipy",)

    @classmethod
    def check(cls, params: Prove) -> None:
        checkers.require_kinds(Check(["any"], kinds=params.kinds, terms=params.terms))

    def _named(self, kind: Kind, names: Sequence[str]) -> list[Result]:
        return [results.named(self.db, kind, name) for name in dict.fromkeys(names)]

    def prepare(self) -> Draft:
        params = self.params
        self._arms = arms.grouped(self.db, self._named("system", params.systems))
        self._control = self._named("system", params.control)
        originals = self._named("probe", params.probe)
        originals += self._named("translation", params.translation)
        self._before = before = self._common_system(originals)
        self._systems = [before, *self._control, *chain(*self._arms.values())]
        self._require_comparable()
        self._add("system", self._systems)
        self._repeats = [self._repeated(original) for original in originals]
        self._findings, self._scores = dict[int, list[Result]](), dict[int, list[Result]]()
        for at, each in enumerate(self._repeats, 1):
            self._add(f"{each[0].kind} {at}", each)
            if each[0].kind == "translation":
                self._assess(at, each)
        languages = before.source_language, before.target_language
        return Draft("proof", None, *languages, before.id)

    def _add(self, role: str, each: list[Result]) -> list[Result]:
        self.inputs |= {f"{role}.{number}": one for number, one in enumerate(each)}
        return each

    def _common_system(self, originals: Sequence[Result]) -> Result:
        first, *others = [repeating.system_of(self.db, one) for one in originals]
        for original, system in zip(originals[1:], others, strict=True):
            if system.data_id != first.data_id:
                raise LabError(
                    f"{originals[0].name!r} is by {first.name!r}, but {original.name!r} is by "
                    f"{system.name!r}. Give only results of the system before the mending: "
                    "`prove` repeats them with the others."
                )
        return first

    def _require_comparable(self) -> None:
        seen: dict[int, Result] = {}
        for system in self._systems:
            require_fit(system, self._before)
            if system.id == self._before.id and seen:
                raise LabError(
                    f"{system.name!r} is the system before the mending, since the probes and "
                    "translations are its own. Leave it out of the other systems."
                )
            if (twin := seen.setdefault(system.data_id, system)) is not system:
                raise LabError(
                    f"{twin.name!r} and {system.name!r} are the same system under two names. Train "
                    "each with its own --seed."
                )
        if len(kinds := arms.grouped(self.db, self._control)) > 1:
            raise LabError(
                f"The systems of --control must differ only in their seed, but these differ in "
                f"more: {', '.join(kinds)}. Name those from elsewhere as NAME.seed-1 and so on."
            )

    def _repeated(self, original: Result) -> list[Result]:
        others, own = self._systems[1:], {"workers": self.params.workers}
        asked = [
            repeating.request(self.db, original, system, **own, replace=self.params.replace)
            for system in others
        ]
        verb, among = f"Repeating {original.name} with system", self.supplier.run_among
        return [original, *(among(one, verb, at, len(asked)) for at, one in enumerate(asked))]

    def _assess(self, at: int, each: list[Result]) -> None:
        params, names = self.params, [one.name for one in each]
        check = Check(names, kinds=params.kinds, terms=params.terms, workers=params.workers)
        found = checkers.findings(self, check, each, params.kinds, "--kinds")
        self._findings[at] = self._add(f"findings {at}", found)
        if results.parent_of(self.db, each[0]).references:
            scored = self.supplier.scores(each, metrics.default_options(Score(names[0])))
            self._scores[at] = self._add(f"score {at}", scored)

    @property
    def subject(self) -> str:
        return ", ".join(self._arms)

    def settings(self) -> Settings:
        """The summary is full of names, and takes little time, so the names count too."""
        names = [one.name for one in chain(self._systems, *self._repeats)]
        return super().settings() | {"names": names, "controls": len(self._control)}

    def _metrics(self, translation: Result) -> dict[str, CheckedMetric]:
        corpus = results.parent_of(self.db, translation)
        counts = scores.reference_counts(self.db, corpus)
        options = metrics.default_options(Score(translation.name))
        return {n: metrics.load(n, translation, corpus, counts, **options) for n in _METRICS}

    def _measured(self, at: int, each: list[Result]) -> Iterator[Measured]:
        measurer = Measurer(self.db, self.params.samples, self.params.seed)
        if each[0].kind == "probe":
            yield from measurer.probe(each)
        if at in self._findings:
            yield from measurer.findings(self._findings[at], keep_absent=bool(self.params.kinds))
        if at in self._scores:
            yield from measurer.scores(self._scores[at], self._metrics(each[0]))

    def _measure(self, original: Result, one: Measured) -> summaries.Measure:
        def places(systems: Sequence[Result]) -> list[int]:
            return [*map(self._systems.index, systems)]

        control = places(self._control)
        return {
            "result": original.name,
            "group": one.group,
            "measure": one.name,
            "unit": one.unit,
            "better": one.better,
            "items": one.items,
            "before": _estimate(one.resampled.mean(_BEFORE), 0, _HIGHEST[one.unit]),
            "control": _arm_value(one, "control", control, _BEFORE) if control else None,
            "arms": [
                _arm_value(one, label, places(systems), control or _BEFORE)
                for label, systems in self._arms.items()
            ],
        }

    def _caveats(self) -> Iterator[str]:
        originals = [each[0] for each in self._repeats]
        yield from arms.caveats(self.db, self._arms, self._control, self._before, originals)
        for each in (each for each in self._repeats if each[0].kind == "translation"):
            if any(lineage.is_transductive(self.db, one) for one in each):
                yield (
                    f"The figures of {each[0].name} are transductive: training data was selected "
                    "for that test set."
                )

    def compute(self, job: Job) -> Computed[ProofSummary]:
        measures: list[summaries.Measure] = []
        for at, each in enumerate(self._repeats, 1):
            job.progress("Resampling", at - 1, len(self._repeats))
            measures += [self._measure(each[0], one) for one in self._measured(at, each)]
        signatures = (
            f"{metric.title}: {metric.signature()}"
            for at in self._scores
            for metric in self._metrics(self._repeats[at - 1][0]).values()
        )
        summary: ProofSummary = {
            "system": self._before.name,
            "control": arms.described("control", self._control) if self._control else None,
            "arms": [arms.described(label, own) for label, own in self._arms.items()],
            "repeated": [
                {
                    "result": first.name,
                    "kind": "probe" if first.kind == "probe" else "translation",
                    "items": first.lines,
                    "repeats": [one.name for one in others],
                }
                for first, *others in self._repeats
            ],
            "measures": measures,
            "caveats": [*self._caveats()],
            "signatures": [*dict.fromkeys(signatures)],
        }
        return Computed(job.reuse_key, 0, summary)

    def metrics(self, summary: ProofSummary) -> dict[str, float]:
        """MLflow allows little punctuation in a name."""
        figures: dict[tuple[str, ...], float] = {}
        for one in summary["measures"]:
            name = one["result"], one["group"], one["measure"]
            figures[*name, "before"] = one["before"]["value"]
            for arm in filter(None, [one["control"], *one["arms"]]):
                figures[*name, arm["arm"]] = arm["value"]
                figures[*name, f"{arm['arm']}_difference"] = arm["difference"]["value"]
        return {
            "/".join(re.sub(r"[^\w-]+", "_", part) for part in key)[-240:].lstrip("/"): value
            for key, value in figures.items()
        }


def _estimate(pooled: Pooled, lowest: float, highest: float) -> summaries.Estimate:
    value, margin, _ = pooled
    ends = None if margin is None else [max(value - margin, lowest), min(value + margin, highest)]
    return {"value": value, "margin": margin, "interval": ends}


def _arm_value(one: Measured, label: str, own: list[int], base: list[int]) -> summaries.ArmValue:
    highest, change = _HIGHEST[one.unit], one.resampled.mean(own, base)
    difference: summaries.Difference = {
        **_estimate(change, -highest, highest),
        "p": change.p,
        "verdict": None,
    }
    if change.p is not None and change.p <= LEVEL:
        is_better = (change.value > 0) == (one.better == "higher")
        difference["verdict"] = "better" if is_better else "worse"
    return {
        "arm": label,
        **_estimate(one.resampled.mean(own), 0, highest),
        "seeds": one.resampled.values[0, own].tolist(),
        "difference": difference,
        "fixed": None if one.fixed is None else float(one.fixed[own].mean()),
        "broke": None if one.broke is None else float(one.broke[own].mean()),
    }
