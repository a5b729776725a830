"""`select --tune`: each trial selects for a development set, and scores its target coverage."""

import json
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import cast

import numpy as np

from copylab.arrays import loops
from copylab.arrays.ragged import Array, Ragged
from copylab.errors import LabError, counted
from copylab.model.pairs import SideName
from copylab.model.records import Result
from copylab.runtime.saving import replacing
from copylab.runtime.threads import end_if_unwanted
from copylab.runtime.work import SERIAL
from copylab.selection import fda, parfda
from copylab.selection.budget import Budget
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Job
from copylab.steps.selection.select.features import executor_for, find
from copylab.steps.selection.select.pool import Pool, PoolBatch
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import corpora
from copylab.store.database import Database
from copylab_schemas.params.selection import Select
from copylab_schemas.summaries.selection import Search, Trial

log = logging.getLogger(__name__)

_TASK = "Trying parameters"
_DEV = -1  # its key among the held-out corpora, whose own keys are positions


class Tuner:
    def __init__(
        self, db: Database, params: Select, pool: Result, dev: Result, test: Result
    ) -> None:
        require_pairs(pool, "--tune")
        require_pairs(dev, "--tune")
        require_fit(dev, pool)
        self._db, self._params, self._pool, self._dev = db, params, pool, dev
        wanted = {*_sources(db, test)} - {""}
        sources = _sources(db, dev)
        self._shared = np.array([source in wanted for source in sources])
        if 2 * (shared := int(self._shared.sum())) > sum(map(bool, sources)):
            overlap = f"{shared:,} of its {counted(dev.lines, 'line')} are in {test.name!r}, "
            raise LabError(
                f"--tune reads the reference of {dev.name!r}, but "
                f"{'that is ' if dev.id == test.id else overlap}the text to select for. "
                "Give a separate development set."
            )

    def search(
        self,
        job: Job,
        start: fda.Settings,
        order: int,
        shard_count: int,
        excluded: Mapping[int, tuple[Result, SideName]],
    ) -> tuple[fda.Settings, Search]:
        """Return the best settings. `excluded` is what the final selection leaves out."""
        from copylab.selection import search  # a plain selection does not wait for Optuna

        params, folder = self._params, job.scratch / "search"
        folder.mkdir()
        features, reference = self._ngrams("source", order), self._ngrams("target", 2)
        if not len(features) or len(reference) == len(reference.words):
            raise LabError(
                f"--tune needs source words and target bigrams, which {self._dev.name!r} lacks."
            )
        pool = Pool(job, self._pool, {**excluded, _DEV: (self._dev, "source")}, True)
        with_targets = bool(start.target_decay) or "target_decay" in params.searched
        shard_of = parfda.deal(self._pool.lines, shard_count, params.seed)
        shards = find(pool, features, folder, shard_of, shard_count, with_targets)
        bigrams = _Bigrams(pool, reference, folder)
        budget = Budget(params.words, params.sentences)
        # Cores share the work of a large pool's trial. With a small pool, each core takes a trial.
        at_once = shard_count == 1 and self._pool.lines <= parfda.SHARD_LINES
        inner = SERIAL if at_once else executor_for(job, pool, shard_count)
        known = _Scores(self._db.folder.checkpoints(job.reuse_key))
        if known:
            log.info("Resuming the search after %s.", counted(len(known), "trial"))

        def coverage(settings: fda.Settings) -> float:
            if (stored := known.get(settings)) is not None:
                return stored
            ranking = shards.rank(features.orders, budget, settings, inner, end_if_unwanted)
            return bigrams.covered_by(ranking.indexes)

        def score(tried: Sequence[fda.Settings]) -> Iterator[float]:
            return (job.threads if at_once else SERIAL).map(coverage, tried)

        trials, best, best_settings = list[Trial](), 0, start
        job.progress(_TASK, 0, params.trial_count)
        for settings, tcov in search.trials(
            start, params.searched, params.trial_count, params.seed, score
        ):
            known.add(settings, tcov)
            trials.append(cast(Trial, {**asdict(settings), "tcov_2": tcov}))
            if tcov > trials[best]["tcov_2"]:
                best, best_settings = len(trials) - 1, settings
            curves = {f"trial_{name}": getattr(settings, name) for name in params.searched}
            curves |= {"trial_tcov_2": tcov, "best_dev_tcov_2": trials[best]["tcov_2"]}
            job.record(curves, len(trials))
            job.progress(_TASK, len(trials), params.trial_count)
        shutil.rmtree(folder, ignore_errors=True)
        return best_settings, Search(
            searched=params.searched,
            best_trial=best + 1,
            default_tcov_2=trials[0]["tcov_2"],
            best_tcov_2=trials[best]["tcov_2"],
            pool_lines_left_out=int((pool.overlap[:, 1] == _DEV).sum()),
            dev_lines_left_out=int(self._shared.sum()),
            trials=trials,
        )

    def _ngrams(self, side: SideName, order: int) -> Ngrams:
        text, vocabulary = corpora.numbered_text(self._db, self._dev, side)
        return Ngrams(text.where(~self._shared), vocabulary, order)


def _sources(db: Database, corpus: Result) -> list[str]:
    """Without white space, so that tokenising hides no sentence."""
    lines = corpora.read_range(db, corpus, "source", 1, corpus.lines)[0].to_pylist()
    return ["".join(line.split()) for line in lines]


class _Bigrams:
    """The reference's bigrams in each target of the pool. A file holds them, as it does shards."""

    def __init__(self, pool: Pool, reference: Ngrams, folder: Path) -> None:
        word_ids, is_bigram = reference.word_ids(pool.vocabulary), reference.orders == 2

        def found_in(batch: PoolBatch) -> Ragged:
            assert batch.target is not None
            found = reference.occurrences(loops.mapped(batch.target, word_ids))
            kept = is_bigram[found.values]
            return Ragged.from_lengths(found.values[kept], found.with_values(kept).sums())

        lengths, path = [], folder / "bigrams"
        with path.open("wb") as file:
            for found in pool.map(found_in, "Finding target bigrams"):
                file.write(found.values.astype(np.int32).data)
                lengths.append(found.lengths)
            file.write(bytes(4))  # an empty file cannot be mapped
        values = np.asarray(np.memmap(path, np.int32, "c"))
        self._found = Ragged.from_lengths(values, np.concatenate(lengths))
        self._total = int(is_bigram.sum())

    def covered_by(self, indexes: Array) -> float:
        counts = np.bincount(loops.take(self._found, indexes).values)
        return int(np.count_nonzero(counts)) / self._total


class _Scores:
    """The scores of finished trials, in a folder that outlasts an interruption."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "trials.json"
        try:
            rows = json.loads(self._path.read_text())
        except (FileNotFoundError, ValueError):  # a power cut may leave it empty
            rows = []
        self._scores = {fda.Settings(*settings): float(score) for *settings, score in rows}

    def __len__(self) -> int:
        return len(self._scores)

    def get(self, settings: fda.Settings) -> float | None:
        return self._scores.get(settings)

    def add(self, settings: fda.Settings, score: float) -> None:
        self._scores[settings] = score
        self._path.parent.mkdir(exist_ok=True)
        with replacing(self._path) as draft:
            draft.write_text(json.dumps([[*astuple(s), x] for s, x in self._scores.items()]))
