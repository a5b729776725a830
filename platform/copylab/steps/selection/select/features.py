"""Finding a text's features in a pool, once, so that the pool can be ranked with any settings."""

from pathlib import Path

from copylab.arrays import loops
from copylab.arrays.ragged import Array
from copylab.runtime.work import Executor
from copylab.selection import fda, parfda
from copylab.selection.ngrams import Ngrams
from copylab.steps.base import Job
from copylab.steps.selection.select.pool import Pool, PoolBatch


def find(
    pool: Pool, features: Ngrams, folder: Path, shard_of: Array, count: int, with_targets: bool
) -> parfda.Shards:
    """Split the pool into `count` shards. Only target decay needs the targets."""
    word_ids = features.word_ids(pool.vocabulary)

    def split(batch: PoolBatch) -> parfda.Batch:
        start, source, target = batch
        if with_targets and target is not None and not target.lengths.all():
            source = source.emptied(target.lengths == 0)  # an empty target would never decay
        found = features.occurrences(loops.mapped(source, word_ids))
        sentences = fda.Sentences(found, source.lengths, target if with_targets else None)
        own_shards = shard_of[start : start + len(source)]
        return parfda.split(sentences, own_shards, count, len(features))

    shards = parfda.Shards(folder, shard_of, count, len(features))
    for batch in pool.map(split, "Finding features"):
        shards.add(batch)
    return shards


def executor_for(job: Job, pool: Pool, shards: int) -> Executor:
    # For a small pool, starting processes would take longer than ranking it.
    spread = job.executor.spans_machines or pool.corpus.lines > parfda.SHARD_LINES
    return job.executor if shards > 1 and spread else job.threads
