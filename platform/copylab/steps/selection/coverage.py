"""`coverage`."""

import re
from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from typing import Any

import numpy as np

from copylab.arrays.ragged import Ragged
from copylab.errors import LabError
from copylab.model.pairs import SIDES
from copylab.model.records import Result
from copylab.selection import bounds
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared.ngram_matcher import NAMES, Covering, matching_sides
from copylab.store import lineage, results, selections, translations
from copylab.store.journal import Draft
from copylab.text.casing import lowercase
from copylab_schemas.fields import SUPERSEDED
from copylab_schemas.params.selection import Coverage


class CoverageStep(Step[Coverage]):
    @classmethod
    def figures(cls, params: Coverage, summary: Summary) -> dict[str, float | None]:
        return {f"{s}_2": summary[s][1] for s in ("scov", "tcov") if summary[s]}

    def prepare(self) -> Draft:
        train = self.read("train", "corpus", self.params.train)
        test = self.read("test", "corpus", self.params.test)
        sides = matching_sides(train, test)
        self._plotted: list[Result] = []
        if self.params.bounds:
            if "target" not in sides or not test.summary["target_tokens"]:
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

    def settings(self) -> dict[str, Any]:
        return super().settings() if self.params.bounds else {}

    def compute(self, job: Job) -> Computed:
        train, test = self.inputs["train"], self.inputs["test"]
        covering = Covering(self.db, train, test, job.progress)
        measured = {side: covering.measure(side) for side in covering.sides}
        summary: Summary = {
            key: None for name in NAMES.values() for key in (name, f"{name}_by_tokens")
        }
        summary |= {"train_lines": train.lines, "source_words": None, "target_words": None}
        for side, one in measured.items():
            summary |= {NAMES[side]: one.shares, f"{NAMES[side]}_by_tokens": one.token_shares}
            summary[f"{side}_ngrams"] = {"covered": one.covered, "total": one.total}
            summary[f"{side}_words"] = one.words[-1]
            ngrams, lacking = one.test, one.uncovered
            selections.write_uncovered(
                self.db,
                job.run,
                side,
                ngrams.spelt(lacking),
                ngrams.orders[lacking],
                ngrams.counts[lacking],
            )
        growth = covering.growth(measured)
        summary["curve"] = {"lines": growth.lines, "words": growth.words}
        summary["curve"] |= {name.lower(): shares for name, shares in growth.shares.items()}
        if self.params.bounds:
            summary |= self._bounds(covering)
        return Computed(job.reuse_key, test.lines, summary)

    def _bounds(self, covering: Covering) -> Summary:
        from copylab.scoring.tokens import bleu

        fold = partial(lowercase, language=covering.test.target_language or "")
        measured = covering.measure("target", fold)
        rows = []
        for basis, shares in (("types", measured.shares), ("tokens", measured.token_shares)):
            known = [share for share in shares if share is not None]
            for orders, coverages in (("each", known), ("up to", bounds.combined(known))):
                found = bounds.bounds(measured.test.text, coverages, bleu, self.params.seed)
                rows += [
                    {
                        "basis": basis,
                        "orders": orders,
                        "n": n,
                        "tcov": tcov,
                        "bleu": mean,
                        "range": ends,
                    }
                    for n, (tcov, (mean, *ends)) in enumerate(zip(coverages, found, strict=True), 1)
                ]
        outputs = (self._output(one, measured.test, cache(fold)) for one in self._plotted)
        return {"bounds": rows, "systems": [{"bleu": bleu(o, measured.test.text)} for o in outputs]}

    def _output(self, translation: Result, reference: Ngrams, fold: Callable[[str], str]) -> Ragged:
        """In the reference's word ids. Any other word matches nothing."""
        lines = [row["tokens"] for row in translations.rows(self.db, translation, "tokens")]
        ids = reference.word_ids(fold(token) for line in lines for token in line)
        ids[ids < 0] = len(reference.words)
        return Ragged.from_lengths(ids, np.fromiter(map(len, lines), np.int64))

    def describe(self, summary: Summary) -> Summary:
        train, test = self.inputs["train"], self.inputs["test"]
        transductive = lineage.was_selected_for(self.db, train, test)
        if self.params.bounds:
            named = zip(summary["systems"], self._plotted, strict=True)
            summary = summary | {"systems": [row | {"translation": t.name} for row, t in named]}
        return summary | {"train": train.name, "test": test.name, "transductive": transductive}

    def metrics(self, summary: Summary) -> dict[str, float]:
        return {
            f"{NAMES[side]}_{order}": share
            for side in SIDES
            for order, share in enumerate(summary[NAMES[side]] or [], 1)
            if share is not None
        }
