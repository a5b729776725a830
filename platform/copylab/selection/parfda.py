"""parfda (Biçici 2018): feature decay on random shards of a pool, merged by score.

Each of the K shards gets a K-th of the budget. W and C(f) are those of the whole pool, so that the
scores of different shards are comparable. With one shard, it is exact FDA.

With several shards, the pool's features are written to a folder, so that memory holds only the
shards that are being ranked.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from copylab.arrays import loops
from copylab.arrays.ragged import Array, Ragged
from copylab.runtime.threads import end_if_unwanted
from copylab.runtime.work import Executor, Progress
from copylab.selection import fda
from copylab.selection.budget import Budget, Ranking
from copylab.selection.fda import Sentences

SHARD_LINES = 2_500_000
_INITIAL = "initial.npy"
_SPARE, _MOST_GROWTH = 1.25, 32


def shards_for(lines: int) -> int:
    return -(-lines // SHARD_LINES)


def deal(lines: int, shards: int, seed: int) -> Array:
    """Each line's shard, from 0. The shards' sizes differ by one at most."""
    shard_of = np.arange(lines, dtype=np.int32) % shards
    if shards > 1:
        np.random.RandomState(seed).shuffle(shard_of)  # the same in every NumPy version
    return shard_of


class Batch(NamedTuple):
    """Consecutive sentences of the pool, by shard, with their counts of each feature."""

    parts: list[Sentences]
    counts: Array


def split(sentences: Sentences, shard_of: Array, shards: int, features: int) -> Batch:
    occurrences, lengths, targets = sentences
    counts = loops.counted(occurrences.values, features)
    if shards == 1:
        return Batch([sentences], counts)
    order = np.argsort(shard_of, kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(shard_of, minlength=shards))[:-1])
    parts = [
        Sentences(
            loops.take(occurrences, rows),
            lengths[rows],
            loops.take(targets, rows) if targets else None,
        )
        for rows in groups
    ]
    return Batch(parts, counts)


class _Column:
    """Numbers that arrive in batches. Joining those at the end would take twice the memory."""

    def __init__(self) -> None:
        self._room = self.values = np.empty(0, np.int32)

    def add(self, values: Array, share_done: float) -> None:
        start, end = len(self.values), len(self.values) + len(values)
        if end > len(self._room):  # room that is never used takes no memory
            self._room = np.empty(int(end * min(_SPARE / share_done, _MOST_GROWTH)), np.int32)
            self._room[:start] = self.values
        self._room[start:end] = values
        self.values = self._room[:end]


class Shards:
    def __init__(self, folder: Path, shard_of: Array, shards: int, features: int) -> None:
        self._folder, self._shard_of, self._shards = folder, shard_of, shards
        self.counts, self.words = np.zeros(features, np.int64), 0
        self._columns, self._lines = defaultdict[str, _Column](_Column), 0  # of a lone shard

    def add(self, batch: Batch) -> None:
        self.counts += batch.counts
        for shard, (occurrences, lengths, targets) in enumerate(batch.parts):
            self.words += int(lengths.sum())
            self._lines += len(lengths)
            arrays = {
                "lengths": lengths,
                "features": occurrences.values,
                "sizes": occurrences.lengths,
            }
            if targets is not None:
                arrays |= {"targets": targets.values, "target-sizes": targets.lengths}
            for name, values in arrays.items():
                if self._shards == 1:
                    self._columns[name].add(values, self._lines / len(self._shard_of))
                    continue
                with (self._folder / f"{shard}.{name}").open("ab") as file:
                    file.write(np.ascontiguousarray(values, np.int32).data)

    @cached_property
    def _lone_shard(self) -> Sentences:
        return _sentences({name: column.values for name, column in self._columns.items()})

    def rank(
        self,
        feature_lengths: Array,
        budget: Budget,
        settings: fda.Settings,
        executor: Executor,
        progress: Progress,
    ) -> Ranking:
        """With one shard, the executor must use threads."""
        log_initial = settings.log_initial(self.counts, feature_lengths, self.words)
        if self._shards == 1:
            return fda.rank(self._lone_shard, log_initial, budget, settings, executor, progress)
        np.save(self._folder / _INITIAL, log_initial)
        task = partial(_rank_shard, self._folder, budget.share(self._shards), settings)
        ranked = []
        progress("Selecting in shards", 0, self._shards)
        for shard, (indexes, scores, lengths) in enumerate(executor.map(task, range(self._shards))):
            ranked.append((np.flatnonzero(self._shard_of == shard)[indexes], scores, lengths))
            progress("Selecting in shards", shard + 1, self._shards)
        lines, scores, lengths = map(np.concatenate, zip(*ranked, strict=True))
        order = np.lexsort((lines, -scores))
        order = order[: budget.reached_after(lengths[order])]
        return Ranking(lines[order], scores[order])


def _sentences(arrays: Mapping[str, Array]) -> Sentences:
    occurrences, targets = Ragged.from_lengths(arrays["features"], arrays["sizes"]), None
    if "targets" in arrays:
        targets = Ragged.from_lengths(arrays["targets"], arrays["target-sizes"])
    return Sentences(occurrences, arrays["lengths"], targets)


def _load(folder: Path, shard: int) -> Sentences:
    files = folder.glob(f"{shard}.*")
    return _sentences({file.suffix[1:]: np.fromfile(file, np.int32) for file in files})


def _rank_shard(
    folder: Path, budget: Budget, settings: fda.Settings, shard: int
) -> tuple[Array, Array, Array]:
    """Return the selected sentences' indexes in the shard, log scores and lengths."""
    sentences, log_initial = _load(folder, shard), np.load(folder / _INITIAL)
    found = fda.rank(sentences, log_initial, budget, settings, progress=end_if_unwanted)
    assert found.log_scores is not None
    return found.indexes, found.log_scores, sentences.lengths[found.indexes]
