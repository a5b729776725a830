import logging
import shutil
from dataclasses import asdict, fields
from importlib import metadata
from typing import TYPE_CHECKING, cast

import numpy as np
from pydantic import TypeAdapter

from copylab.arrays.ragged import Array, Ragged
from copylab.errors import LabError, counted
from copylab.model.pairs import SideName
from copylab.model.records import Result
from copylab.selection import cross_entropy, fda, parfda, random
from copylab.selection.budget import Budget, Ranking
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.selection.select.features import executor_for, find
from copylab.steps.selection.select.pool import Pool, PoolBatch
from copylab.steps.selection.select.tuning import Tuner
from copylab.steps.shared import word_breaks
from copylab.steps.shared.requirements import require_fit, side_in
from copylab.store import corpora, corpus_writer, lineage, results, selections
from copylab.store.journal import Draft
from copylab_schemas.params.selection import Select
from copylab_schemas.summaries.selection import (
    ComputedSelection,
    DecaySettings,
    FeatureDecay,
    ForFindings,
    Overlap,
    SelectionSummary,
    Tuned,
)

if TYPE_CHECKING:  # the checks take a tenth of a second to import
    from copylab.steps.selection.select.flagged import Flagged

log = logging.getLogger(__name__)

_FDA_SETTINGS = [field.name for field in fields(fda.Settings)]
_ORDER, _LM_ORDER = 3, 2


class SelectStep(Step[Select, SelectionSummary, ComputedSelection]):
    @classmethod
    def figures(cls, params: Select, summary: SelectionSummary) -> dict[str, float | None]:
        return {"pairs": summary["lines"]}

    @classmethod
    def check(cls, params: Select) -> None:
        if params.kinds:
            from copylab.steps.shared import standing

            standing.require_kinds(params, params.kinds, "--kinds")

    def prepare(self) -> Draft:
        params = self.params
        pool = self.read("pool", "corpus", params.pool)
        self._wanted: tuple[Result, SideName] | None = None
        self._held_out: dict[int, tuple[Result, SideName]] = {}
        self._flagged: Flagged | None = None
        for_ = params.for_
        if params.for_findings is not None:
            translation = results.named(self.db, "translation", params.for_findings)
            for_ = results.parent_of(self.db, translation).name
        if for_ is not None:
            # A random sample does not depend on --for. It is only checked for overlap with it.
            role = "held-out" if params.method == "random" else "for"
            test = self.read(role, "corpus", for_)
            self._require_source(test, pool)
            self._wanted = self._held_out[1] = test, "source"
        if params.lm_for is not None:
            self._wanted = self._lm_text(self.read("lm-for", "corpus", params.lm_for), pool)
        for name in dict.fromkeys(name for name in params.held_out if name != for_):
            corpus = self.read(f"held-out-{len(self.inputs)}", "corpus", name)
            if (side := side_in(corpus, pool.source_language)) is None:
                raise LabError(
                    f"--held-out {name!r} must have text in {pool.source_language}, like the pool."
                )
            self._held_out[len(self.inputs) - 1] = corpus, side
        self._tuner: Tuner | None = None
        if params.tune is not None:
            dev = self.read("tune", "corpus", params.tune)
            self._tuner = Tuner(self.db, params, pool, dev, self.inputs["for"])
            self.programs["optuna"] = metadata.version("optuna")
        word_breaks.warn_of_unsplit(self)
        if params.for_findings is not None:
            from copylab.steps.selection.select import flagged

            translation = self.read("translation", "translation", params.for_findings)
            self._flagged = flagged.Flagged(self, translation, params.kinds)
        languages = pool.source_language, pool.target_language
        return Draft(
            "selection", params.name, *languages, pool.id, pool.text_id, origins=pool.origins
        )

    def _require_source(self, test: Result, pool: Result) -> None:
        if pool.target_language is None and side_in(test, pool.source_language) == "target":
            raise LabError(
                f"{pool.name!r} is in the target language of {test.name!r}, whose reference must "
                "not be read. For language-model data, give the training data as --lm-for."
            )
        require_fit(test, pool, source_only=True)

    def _lm_text(self, train: Result, pool: Result) -> tuple[Result, SideName]:
        if pool.references or side_in(train, pool.source_language) != "target":
            raise LabError(
                f"--lm-for needs a monolingual pool in the target language of {train.name!r}, "
                f"which is {train.langs}, but {pool.name!r} is {pool.langs}."
            )
        if lineage.steered_a_selection(self.db, train):
            raise LabError(
                f"{train.name!r} is a test set, since data was selected for it, and its reference "
                "must not be read. Give the training data as --lm-for."
            )
        return train, "target"

    def settings(self) -> Settings:
        """Only the options that the method reads. Some defaults depend on the inputs."""
        params, pool = self.params, self.inputs["pool"]
        is_parallel = params.method == "parfda"
        shards = params.shards or (parfda.shards_for(pool.lines) if is_parallel else 1)
        settings = super().settings() | {
            "order": params.order or (_LM_ORDER if params.lm_for else _ORDER),
            "target_decay": self._typed_settings.target_decay,
            "shards": min(shards, pool.lines),
        }
        settings |= self._flagged.settings if self._flagged else {}
        unread = {"seed"} if settings["shards"] == 1 else set()
        if self._tuner:
            settings |= dict.fromkeys(params.searched, "tuned") | {"trials": params.trial_count}
            unread = set()
        if params.method in ("random", "cross-entropy"):
            unread = {"shards", *_FDA_SETTINGS, *["order"] * (params.method == "random")}
        return {name: value for name, value in settings.items() if name not in unread}

    @property
    def _typed_settings(self) -> fda.Settings:
        """The options of feature decay, with the defaults for those that were not given."""
        params = self.params
        beta = params.method == "parfda" if params.target_decay is None else params.target_decay
        values = {name: getattr(params, name) for name in _FDA_SETTINGS}
        values["target_decay"] = beta if self.inputs["pool"].references else 0
        return fda.Settings(**{name: float(value) for name, value in values.items()})

    def compute(self, job: Job) -> Computed[ComputedSelection]:
        params, corpus = self.params, self.inputs["pool"]
        budget, facts = Budget(params.words, params.sentences), FeatureDecay()
        pool, shards = Pool(job, corpus, self._held_out, params.exclude_overlap), None
        settings, tuned = self._decay_settings(job)
        if params.method == "random":
            pool.measure()
            ranking = random.rank(pool.lengths, budget, params.seed)
        elif params.method == "cross-entropy":
            ranking = self._by_cross_entropy(pool, budget)
        else:
            ranking, shards, facts = self._by_feature_decay(job, pool, budget, settings)
        self._check_size(ranking, pool.lengths, budget)
        taken = ranking.indexes
        targets = None if pool.target_lengths is None else pool.target_lengths[taken]
        lines, lengths = taken + 1, (pool.lengths[taken], targets)
        digest, written = corpus_writer.write_selection(
            self.db, job.run, corpus, lines, lengths, ranking.log_scores, shards
        )
        if empty := written["empty_lines"]:
            log.warning(
                "The selection has %s with an empty target, which training skips. To drop such "
                "pairs from the pool, use `corpus clean`.",
                counted(empty, "pair"),
            )
        selections.write_overlap(self.db, job.run, pool.overlap)
        overlap = self._overlap(pool.overlap, lines)
        flagged = (
            ForFindings(for_findings=self._flagged.summary) if self._flagged else ForFindings()
        )
        summary = ComputedSelection(
            **written, **facts, **flagged, **tuned, method=params.method, overlap=overlap
        )
        return Computed(digest, written["lines"], summary)

    def _decay_settings(self, job: Job) -> tuple[fda.Settings, Tuned]:
        if not self._tuner:
            return self._typed_settings, Tuned()
        given, excluded = self.settings(), self._held_out if self.params.exclude_overlap else {}
        start = self._typed_settings
        best, search = self._tuner.search(job, start, given["order"], given["shards"], excluded)
        return best, Tuned(search=search)

    def tidy(self, job: Job) -> None:
        shutil.rmtree(self.db.folder.checkpoints(job.reuse_key), ignore_errors=True)

    def metrics(self, summary: SelectionSummary) -> dict[str, float]:
        found = super().metrics(summary)
        if search := summary.get("search"):
            best = cast(dict[str, float], summary["settings"])
            found |= {f"tuned_{name}": best[name] for name in search["searched"]}
            found |= {"best_trial": search["best_trial"]}
            found |= {"default_dev_tcov_2": search["default_tcov_2"]}
            found |= {"tuned_dev_tcov_2": search["best_tcov_2"]}
        return found

    @property
    def _wanted_name(self) -> str:
        assert self._wanted is not None
        return "the flagged lines of " * bool(self._flagged) + repr(self._wanted[0].name)

    def _wanted_text(self) -> tuple[Ragged, list[str]]:
        assert self._wanted is not None
        text, vocabulary = corpora.numbered_text(self.db, *self._wanted)
        if self._flagged:
            text = text.where(self._flagged.mask)
        if not len(text.values):
            raise LabError(f"There are no words to select for in {self._wanted_name}.")
        return text, vocabulary

    def _by_feature_decay(
        self, job: Job, pool: Pool, budget: Budget, settings: fda.Settings
    ) -> tuple[Ranking, Array, FeatureDecay]:
        given = self.settings() | asdict(settings)
        count = given["shards"]
        features = Ngrams(*self._wanted_text(), given["order"])
        shard_of = parfda.deal(pool.corpus.lines, count, self.params.seed)
        shards = find(pool, features, job.scratch, shard_of, count, bool(settings.target_decay))
        executor = executor_for(job, pool, count)
        ranking = shards.rank(features.orders, budget, settings, executor, job.progress)
        present = np.flatnonzero(shards.counts)
        selections.write_features(self.db, job.run, features.spelt(present), shards.counts[present])
        facts = FeatureDecay(
            shards=count,
            features=len(features),
            pool_words=shards.words,
            settings=TypeAdapter(DecaySettings).validate_python(given),  # drops the other keys
        )
        return ranking, shard_of[ranking.indexes] + 1, facts

    def _by_cross_entropy(self, pool: Pool, budget: Budget) -> Ranking:
        wanted, vocabulary = self._wanted_text()
        pool.measure()
        drawn = np.zeros(len(pool.lengths), bool)
        sample_size = Budget(words=len(wanted.values))
        drawn[random.rank(pool.lengths, sample_size, self.params.seed).indexes] = True
        if not drawn.any():
            return Ranking(np.flatnonzero(drawn), None)

        def sampled(batch: PoolBatch) -> Ragged:
            return batch.source.where(drawn[batch.start : batch.start + len(batch.source)])

        sample = Ragged.concatenate(pool.map(sampled, "Sampling the pool"))
        score = cross_entropy.Scorer(
            wanted, vocabulary, sample, pool.vocabulary, self.settings()["order"]
        )
        scores = np.concatenate(list(pool.map(lambda batch: score(batch.source), "Scoring")))
        order = np.argsort(-scores, kind="stable")
        order = order[pool.lengths[order] > 0]
        order = order[: budget.reached_after(pool.lengths[order])]
        return Ranking(order, scores[order])

    def _overlap(self, found: Array, selected: Array) -> list[Overlap]:
        rows = []
        for place, (_, side) in self._held_out.items():
            pool_lines, _, lines = found[found[:, 1] == place].T
            pool_lines, sentences = np.unique(pool_lines), len(np.unique(lines))
            taken = int(np.isin(pool_lines, selected, assume_unique=True).sum())
            rows.append(
                Overlap(side=side, sentences=sentences, in_pool=len(pool_lines), selected=taken)
            )
        return rows

    def _check_size(self, ranking: Ranking, lengths: Array, budget: Budget) -> None:
        usable = "is not empty"
        if self._wanted and self.params.method in ("fda", "parfda"):
            usable = f"shares a word with {self._wanted_name}"
        usable += " and is not held out" if self.params.exclude_overlap else ""
        if not len(ranking.indexes):
            raise LabError(f"The pool has no sentence that {usable}.")
        spent = int(budget.costs(lengths[ranking.indexes]).sum())
        if budget.limit and spent < budget.limit:
            part = "A shard" if self.settings().get("shards", 1) > 1 else "The pool"
            log.warning(
                "%s ran out at %s %s: every sentence that %s is selected.",
                part,
                f"{spent:,} of {budget.limit:,}",
                "words" if budget.words else "sentences",
                usable,
            )

    def describe(self, summary: ComputedSelection) -> SelectionSummary:
        held_out = zip(summary["overlap"], self._held_out.values(), strict=True)
        lm_for = self.inputs.get("lm-for")
        described = cast(SelectionSummary, {**summary})
        if "for_findings" in summary:
            translation, corpus = self.inputs["translation"].name, self.inputs["for"].name
            described["for_findings"] = {
                **summary["for_findings"],
                "translation": translation,
                "corpus": corpus,
            }
        if "search" in summary:
            described["search"] = {**summary["search"], "corpus": self.inputs["tune"].name}
        return {
            **described,
            "overlap": [{**row, "corpus": corpus.name} for row, (corpus, _) in held_out],
            "excluded": self.params.exclude_overlap,
            "transductive": "for" in self.inputs
            or bool(lm_for and lineage.is_steered(self.db, lm_for)),
        }
