import re
from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from itertools import product

import numpy as np

from copylab.arrays.ragged import Ragged
from copylab.errors import LabError
from copylab.model.records import Result
from copylab.selection import bounds
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import word_breaks
from copylab.steps.shared.ngram_matcher import Covering, matching_sides
from copylab.store import lineage, results, selections, translations
from copylab.store.journal import Draft
from copylab.text.casing import lowercase
from copylab_schemas.fields import SUPERSEDED
from copylab_schemas.params.selection import Coverage
from copylab_schemas.summaries import selection as summaries
from copylab_schemas.summaries.corpus import CorpusSummary
from copylab_schemas.summaries.selection import BleuBound, ComputedCoverage, CoverageSummary


class CoverageStep(Step[Coverage, CoverageSummary, ComputedCoverage]):
    @classmethod
    def figures(cls, params: Coverage, summary: CoverageSummary) -> dict[str, float | None]:
        return {f"{name}_2": shares[1] for name in summaries.MEASURES if (shares := summary[name])}

    def prepare(self) -> Draft:
        train = self.read("train", "corpus", self.params.train)
        test = self.read("test", "corpus", self.params.test)
        word_breaks.warn_of_unsplit(self)
        sides = matching_sides(train, test)
        self._plotted: list[Result] = []
        if self.params.bounds:
            if "target" not in sides or not test.summary_as(CorpusSummary)["target_tokens"]:
                raise LabError(
                    "--bounds needs a test set with a reference, and training text in its language."
                )
            self._plotted = [
                one
                for one in results.of_kind(self.db, "translation")
                if one.parent_id == test.id and not re.search(SUPERSEDED, one.name)
            ]
            self.inputs |= {f"translation-{n}": t for n, t in enumerate(self._plotted, 1)}
            self.programs["sacrebleu"] = metadata.version("sacrebleu")
        return Draft("coverage", None, test.source_language, test.target_language, train.id)

    def settings(self) -> Settings:
        return super().settings() if self.params.bounds else {}

    def compute(self, job: Job) -> Computed[ComputedCoverage]:
        train, test = self.inputs["train"], self.inputs["test"]
        covering = Covering(self.db, train, test, job.progress)
        measured = {side: covering.measure(side) for side in covering.sides}
        for side, one in measured.items():
            ngrams, missing = one.test, one.uncovered
            orders, counts = ngrams.orders[missing], ngrams.counts[missing]
            selections.write_uncovered(
                self.db, job.run, side, ngrams.spelt(missing), orders, counts
            )
        source, target = measured.get("source"), measured.get("target")
        summary = ComputedCoverage(
            scov=source.shares if source else None,
            scov_by_tokens=source.token_shares if source else None,
            tcov=target.shares if target else None,
            tcov_by_tokens=target.token_shares if target else None,
            train_lines=train.lines,
            source_words=source.words[-1] if source else None,
            target_words=target.words[-1] if target else None,
            curve={"lines": covering.sizes, "words": next(iter(measured.values())).words},
        )
        if source:
            summary["source_ngrams"] = {"covered": source.covered, "total": source.total}
            summary["curve"]["scov"] = source.curves(covering.sizes)
        if target:
            summary["target_ngrams"] = {"covered": target.covered, "total": target.total}
            summary["curve"]["tcov"] = target.curves(covering.sizes)
        if self.params.bounds:
            self._add_bounds(summary, covering)
        return Computed(job.reuse_key, test.lines, summary)

    def _add_bounds(self, summary: ComputedCoverage, covering: Covering) -> None:
        from copylab.scoring.tokens import bleu

        fold = partial(lowercase, language=covering.test.target_language or "")
        measured, rows = covering.measure("target", fold), list[BleuBound]()
        reference = measured.test
        for basis, orders in product(("types", "tokens"), ("each", "up to")):
            shares = measured.shares if basis == "types" else measured.token_shares
            known = [share for share in shares if share is not None]
            coverages = known if orders == "each" else bounds.combined(known)
            found = bounds.bounds(reference.text, coverages, bleu, self.params.seed)
            rows += [
                BleuBound(basis=basis, orders=orders, n=n, tcov=tcov, bleu=mean, range=ends)
                for n, (tcov, (mean, *ends)) in enumerate(zip(coverages, found, strict=True), 1)
            ]
        outputs = (self._output(one, reference, cache(fold)) for one in self._plotted)
        summary["bounds"] = rows
        summary["systems"] = [{"bleu": bleu(output, reference.text)} for output in outputs]

    def _output(self, translation: Result, reference: Ngrams, fold: Callable[[str], str]) -> Ragged:
        """A translation in the reference's word ids. All other words get one new id."""
        lines = [row["tokens"] for row in translations.rows(self.db, translation, "tokens")]
        ids = reference.word_ids(fold(token) for line in lines for token in line)
        ids[ids < 0] = len(reference.words)
        return Ragged.from_lengths(ids, np.fromiter(map(len, lines), np.int64))

    def describe(self, summary: ComputedCoverage) -> CoverageSummary:
        train, test = self.inputs["train"], self.inputs["test"]
        described: CoverageSummary = {
            **summary,
            "systems": [
                {"bleu": row["bleu"], "translation": translation.name}
                for row, translation in zip(summary.get("systems", []), self._plotted, strict=True)
            ],
            "train": train.name,
            "test": test.name,
            "transductive": lineage.was_selected_for(self.db, train, test),
        }
        if not self.params.bounds:
            del described["systems"]
        return described

    def metrics(self, summary: CoverageSummary) -> dict[str, float]:
        return {
            f"{name}_{order}": share
            for name in summaries.MEASURES
            for order, share in enumerate(summary[name] or [], 1)
            if share is not None
        }
