"""`coverage`."""

from copylab.pairs import SIDES
from copylab.ragged import Ragged
from copylab.records import COVERAGE_ORDER
from copylab.selection import coverage
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.growth import coverage_sides
from copylab.store import corpora, lineage
from copylab.store.journal import Draft
from copylab.work import tracked
from copylab_schemas.params import Coverage


class CoverageStep(Step[Coverage]):
    def prepare(self) -> Draft:
        train = self.read("train", "corpus", self.params.train)
        test = self.read("test", "corpus", self.params.test)
        self._sides = coverage_sides(train, test)
        return Draft("coverage", None, test.source_language, test.target_language, train.id)

    def compute(self, job: Job) -> Computed:
        train, test = self.inputs["train"], self.inputs["test"]
        test_words, train_words = (corpora.vocabulary(self.db, corpus) for corpus in (test, train))
        summary: Summary = dict.fromkeys(coverage.NAMES.values())
        for side, train_side in self._sides.items():
            text = Ragged.concatenate(corpora.token_ids(self.db, test, side))
            batches = corpora.token_ids(self.db, train, train_side)
            measured = coverage.measure(
                Ngrams(text, test_words, COVERAGE_ORDER),
                tracked(batches, job.progress, f"Matching {side} n-grams", train.lines),
                train_words,
            )
            summary[coverage.NAMES[side]] = measured.shares
            summary[f"{side}_ngrams"] = {"covered": measured.covered, "total": measured.total}
        return Computed(job.reuse_key, test.lines, summary)

    def describe(self, summary: Summary) -> Summary:
        train, test = self.inputs["train"], self.inputs["test"]
        transductive = lineage.was_selected_for(self.db, train, test)
        return summary | {"train": train.name, "test": test.name, "transductive": transductive}

    def metrics(self, summary: Summary) -> dict[str, float]:
        return {
            f"{coverage.NAMES[side]}_{order}": share
            for side in SIDES
            for order, share in enumerate(summary[coverage.NAMES[side]] or [], 1)
            if share is not None
        }
