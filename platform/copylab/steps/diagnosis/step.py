"""`diagnose`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from copylab.arrays.ragged import Array
from copylab.checks.registry import CHECKS
from copylab.diagnosis import advice, nearest, spotting
from copylab.diagnosis.classes import CLASSES, described
from copylab.diagnosis.sorting import Sorter
from copylab.languages.language import Language
from copylab.model.pairs import Segment
from copylab.model.records import NewKind, Result
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.diagnosis import evidence, examples, failures, subjects
from copylab.steps.diagnosis.evidence import Neighbour, Pairs
from copylab.steps.diagnosis.failures import Failures
from copylab.steps.shared import checkers, standing, word_breaks
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import corpora, probe_items, runs
from copylab.store.journal import Draft
from copylab.store.standing import Standing
from copylab.systems import engines
from copylab_schemas.params.checks import ANY_KIND
from copylab_schemas.params.diagnosis import Diagnose
from copylab_schemas.summaries import diagnosis as summaries
from copylab_schemas.summaries.diagnosis import ClassEvidence, ComputedDiagnosis, DiagnosisSummary
from copylab_schemas.summaries.systems import SystemSummary

_SPOTTING = (name for kind in ("number", "name", "literal") for name in CHECKS[kind].libraries)


class DiagnoseStep(Step[Diagnose, DiagnosisSummary, ComputedDiagnosis]):
    """`compute` refers to translations and probes by their places. `describe` adds all names."""

    # The checks' rules recognise the things that are counted, so raise `version` with theirs.
    libraries = (*nearest.LIBRARIES, *_SPOTTING, "sacremoses")

    @classmethod
    def check(cls, params: Diagnose) -> None:
        standing.require_kinds(params, params.kinds, "--kinds")

    def prepare(self) -> Draft:
        params, contents = self.params, runs.contents(self.db)
        self._subjects = [subjects.named(contents, name) for name in dict.fromkeys(params.results)]
        name = params.train or subjects.usual_train(contents, self._subjects).name
        train = self._train = self.read("train", "corpus", name)
        self._languages = require_pairs(train, "--train")
        # The view `diagnosis_neighbours` relies on this order.
        self.inputs |= {f"result {n}": one.result for n, one in enumerate(self._subjects, 1)}
        for number, (result, test, system) in enumerate(self._subjects, 1):
            require_fit(train, result)
            self.inputs |= {f"system {number}": system} if system else {}
            self.inputs |= {f"corpus {number}": test} if test else {}
        self._tokenize = word_breaks.tokenizer(self, train.source_language, like=train)
        word_breaks.warn_if_unsplit(self.db, train)
        self._found = {
            place: standing.findings(self, one.result, params.kinds or [ANY_KIND], "--kinds")
            for place, one in enumerate(self._subjects)
            if one.result.kind == "translation"
        }
        kinds = standing.runnable(self, train, self._failed_kinds())
        self._faults = standing.findings(self, train, kinds) if kinds else None
        return Draft(NewKind("diagnosis"), None, *self._languages, train.id)

    def _is_wanted(self, kinds: Iterable[str]) -> bool:
        wanted = {*self.params.kinds}
        return not wanted or ANY_KIND in wanted or not wanted.isdisjoint(kinds)

    def _failed_kinds(self) -> list[str]:
        """The training corpus is checked only for these."""
        kinds = {kind for found in self._found.values() for kind in found.kinds_found()}
        kinds |= {*CLASSES["amount"].kinds} if kinds & {*CLASSES["amount"].kinds} else set()
        for probe in (one.result for one in self._subjects if one.result.kind == "probe"):
            failed = {item.kinds for item in probe_items.read(self.db, probe) if item.has_failed}
            kinds.update(*filter(self._is_wanted, failed))
        return [kind for kind in CHECKS.names() if kind in kinds]

    def settings(self) -> Settings:
        found: list[Standing | None] = [*self._found.values(), self._faults]
        digests = [one and [[*one.kinds], one.digest()] for one in found]
        own = {"findings_not_marked_false": digests, "origins": self._train.origins}
        return super().settings() | own

    def is_shown(self, result: Result) -> bool:
        """Its commands name other results, which may have been renamed."""
        return result.summary == self.describe(result.summary_as(ComputedDiagnosis))

    def _failures(self, job: Job, sorter: Sorter) -> dict[str, Failures]:
        """The classes that have failures, the commonest first."""
        tally = failures.Tally(job, sorter)
        for place, (result, test, _) in enumerate(self._subjects):
            if test and place in self._found:
                tally.add_translation(place, result, test, self._found[place])
            else:
                tally.add_probe(place, result)
        failed = [
            (name, own)
            for name, own in tally.classes.items()
            if own.failed and self._is_wanted(described(name).kinds or ["name"])
        ]
        for name, own in failed:
            if name not in CLASSES:  # any line could have failed in this way
                for place in self._found:
                    own.tried[place] = self._subjects[place].result.lines
        return dict(sorted(failed, key=lambda one: (-one[1].failed.total(), one[0])))

    def compute(self, job: Job) -> Computed[ComputedDiagnosis]:
        train, (source, target) = self._train, map(Language.of, self._languages)
        sorter = Sorter((source, target), corpora.word_counts(self.db, train, "source"))
        rows = []
        if failed := self._failures(job, sorter):
            pairs = evidence.search(job, train, self._faults, sorter, failed)
            origins = corpora.origins(self.db, train)
            rows = [
                self._row(job, name, failed[name], pairs[name], near, origins)
                for name, near in evidence.neighbours(job, train, failed, pairs, self._tokenize)
            ]
        return Computed(job.reuse_key, train.lines, {"lines": train.lines, "classes": rows})

    def _row(
        self,
        job: Job,
        name: str,
        failed: Failures,
        pairs: Pairs,
        near: Sequence[Neighbour],
        origins: Array,
    ) -> ClassEvidence:
        train, checked = self._train, self._faults.kinds if self._faults else ()
        kinds = [kind for kind in described(name).kinds if kind in checked]
        source = Language.of(train.source_language)
        obstacle = spotting.obstacle(name, source) if name in CLASSES else None

        def counter(lines: Sequence[int], is_known: bool) -> Callable[[int | None], int | None]:
            own = np.bincount(origins[np.array(lines, int) - 1], minlength=len(train.origins))
            return lambda at: int(own.sum() if at is None else own[at]) if is_known else None

        having = counter(pairs.lines, name in CLASSES and not obstacle)
        faulty = counter(pairs.faulty, bool(kinds))
        characters, nearest_lines = (
            self._unknown_characters(failed) if name in CLASSES else [],
            {one.line for one in near},
        )
        signs = advice.signs(having(None), faulty(None), train.lines)
        return {
            "category": name,
            "kinds": kinds,
            "failed": failed.failed.total(),
            "tried": failed.tried.total(),
            "by_result": [
                {"failed": failed.failed[place], "tried": failed.tried[place]}
                for place in range(len(self._subjects))
            ],
            "pairs": having(None),
            "faulty": faulty(None),
            "not_counted": obstacle,
            "origins": [
                {"origin": origin, "pairs": having(at), "faulty": faulty(at)}
                for at, origin in enumerate(train.origins)
                if having(at) or faulty(at)
            ],
            "contexts": [
                {
                    "context": context,
                    "failed": failed.failed_after[context],
                    "tried": failed.tried_after[context],
                    "pairs": None if obstacle else count,
                }
                for context, count in pairs.after.items()
            ],
            "nearest_pairs": len(nearest_lines),
            "nearest_faulty": len(nearest_lines.intersection(pairs.faulty)) if kinds else None,
            "unknown_characters": characters,
            "signs": [*signs, "vocabulary"] if characters else signs,
            "example": examples.example(job, train, name, failed, near),
        }

    def _unknown_characters(self, failed: Failures) -> list[str]:
        """Those of the failed things that their system's vocabulary lacks."""
        unknown: set[str] = set()
        for place, texts in failed.texts.items():
            system = self._subjects[place].system
            engine = system.summary_as(SystemSummary)["engine"] if system else ""
            if system and engine in engines.ENGINES.built_in:
                segments = (Segment(text, self._tokenize(text)) for text in texts)
                folder = self.db.folder.system(system.data_id)
                unknown |= engines.named(engine).unknown_characters(folder, segments)
        return sorted(unknown)

    def describe(self, summary: ComputedDiagnosis) -> DiagnosisSummary:
        contents, train, every = runs.contents(self.db), self._train, self._subjects
        seen = [[*subjects.training_corpora(contents, one.system)] for one in every]
        terms = str(self.params.terms) if self.params.terms else None
        situation = subjects.situation(contents, every, train, terms)
        results: list[summaries.Diagnosed] = [
            {"name": result.name, "kind": result.kind, "system": own.name if own else None}
            for result, _, own in every
        ]
        return {
            **summary,
            "train": train.name,
            "results": results,
            "trained_on": all(train.digest in {one.digest for one in own} for own in seen),
            "also_trained_on": subjects.names(c for c in chain(*seen) if c.digest != train.digest),
            "commands": advice.commands(summary["classes"], situation),
        }

    def metrics(self, summary: DiagnosisSummary) -> dict[str, float]:
        counts = {
            checkers.metric_name(name, row["category"]): count
            for row in summary["classes"]
            for name, count in (
                ("failed", row["failed"]),
                ("pairs", row["pairs"]),
                ("faulty", row["faulty"]),
            )
        }
        return {name: count for name, count in counts.items() if count is not None}
