"""`select`."""

import logging
from dataclasses import fields
from typing import Any

import numpy as np

from copylab.errors import LabError
from copylab.ragged import Array, Ragged
from copylab.selection import fda, random
from copylab.selection.budget import Budget, Ranking
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Computed, Job, Step
from copylab.steps.checks import require_fit
from copylab.store import corpora, corpus_writer
from copylab.store.journal import Draft
from copylab.work import tracked
from copylab_schemas.params import Select

log = logging.getLogger(__name__)

_FDA_SETTINGS = [field.name for field in fields(fda.Settings)]


class SelectStep(Step[Select]):
    def prepare(self) -> Draft:
        params = self.params
        pool = self.read("pool", "corpus", params.pool)
        if params.for_ is not None:
            test = self.read("for", "corpus", params.for_)
            require_fit(test, pool, source_only=True)
            if params.method == "random":
                del self.inputs["for"]
        return Draft(
            "selection",
            params.name,
            pool.source_language,
            pool.target_language,
            parent_id=pool.id,
            text_id=pool.text_id,
            origins=pool.origins,
        )

    def settings(self) -> dict[str, Any]:
        unread = {"order", *_FDA_SETTINGS} if self.params.method == "random" else {"seed"}
        return {name: value for name, value in super().settings().items() if name not in unread}

    def compute(self, job: Job) -> Computed:
        params, pool = self.params, self.inputs["pool"]
        budget = Budget(params.words, params.sentences)
        batches = corpora.token_ids(self.db, pool, "source")
        batches = tracked(batches, job.progress, "Reading the pool", pool.lines)
        if params.method == "random":
            lengths = np.concatenate([batch.lengths for batch in batches])
            ranking = random.rank(lengths, budget, params.seed)
        else:
            features = self._features()
            word_ids = features.word_ids(corpora.vocabulary(self.db, pool))
            found = [(features.occurrences(b.mapped(word_ids)), b.lengths) for b in batches]
            lengths = np.concatenate([lengths for _, lengths in found])
            occurrences = Ragged.concatenate(part for part, _ in found)
            del found
            settings = fda.Settings(**{name: getattr(params, name) for name in _FDA_SETTINGS})
            ranking = fda.rank(
                occurrences, lengths, features.orders, budget, settings, job.progress
            )
        self._check_size(ranking, lengths, budget)
        written = corpus_writer.write_selection(
            self.db, job.run, pool, ranking.indexes + 1, ranking.log_scores
        )
        facts = {"method": params.method, "transductive": "for" in self.inputs}
        return Computed(written.digest, written.lines, written.summary | facts)

    def _features(self) -> Ngrams:
        test = self.inputs["for"]
        text = Ragged.concatenate(corpora.token_ids(self.db, test, "source"))
        return Ngrams(text, corpora.vocabulary(self.db, test), self.params.order)

    def _check_size(self, ranking: Ranking, lengths: Array, budget: Budget) -> None:
        test = self.inputs.get("for")
        usable = f"shares a word with {test.name!r}" if test else "is not empty"
        if not len(ranking.indexes):
            raise LabError(f"The pool has no sentence that {usable}.")
        spent = int(budget.costs(lengths)[ranking.indexes].sum())
        if budget.limit and spent < budget.limit:
            log.warning(
                "The pool ran out at %s of %s %s: every sentence that %s is taken.",
                f"{spent:,}",
                f"{budget.limit:,}",
                "words" if budget.words else "sentences",
                usable,
            )
