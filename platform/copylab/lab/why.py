"""Why a sentence was selected. Its score is computed again from the sentences before it."""

import numpy as np
from pydantic import TypeAdapter

from copylab.arrays import arrow, loops
from copylab.arrays.ragged import Array, Ragged
from copylab.errors import LabError, counted
from copylab.model.pairs import SideName
from copylab.model.records import Result
from copylab.selection import explanation
from copylab.selection.fda import Settings
from copylab.selection.ngrams import Ngrams
from copylab.store import bulk, corpora, selections
from copylab.store.database import Database
from copylab_schemas.summaries.selection import Explanation, SelectionSummary

_TARGET_ORDER = 2


def explain(db: Database, selection: Result, rank: int | None, line: int | None) -> Explanation:
    rank, summary = _rank(db, selection, rank, line), selection.summary_as(SelectionSummary)
    settings = TypeAdapter(Settings).validate_python(summary["settings"])
    orders: dict[SideName, int] = {"source": summary["settings"]["order"]}
    if settings.target_decay:
        orders["target"] = _TARGET_ORDER
    columns = "pool_line, log_score, shard, source, target, source_ids, target_ids"
    [row] = corpora.read_range(db, selection, columns, rank, rank).to_pylist()
    vocabulary = corpora.vocabulary(db, selection)
    own = {
        side: Ngrams(Ragged.from_rows([row[f"{side}_ids"]]), vocabulary, order)
        for side, order in orders.items()
    }
    taken = {
        side: _taken_before(db, selection, side, rank, row["shard"], ngrams, vocabulary)
        for side, ngrams in own.items()
    }
    source = own["source"]
    in_pool = selections.pool_counts(
        db, selection, source.spelt(np.arange(len(source))).to_pylist()
    )
    log_source, features = explanation.feature_values(
        source, taken["source"], in_pool, summary["pool_words"], settings
    )
    log_target = (
        explanation.log_novelty(own["target"], taken["target"], settings)
        if "target" in own
        else None
    )
    return {
        "selection": selection.name,
        "rank": rank,
        "line": row["pool_line"],
        "shard": row["shard"],
        "source": row["source"],
        "target": row["target"],
        "log_score": row["log_score"],
        "shards": summary["shards"],
        "log_source_score": log_source,
        "log_target_factor": log_target,
        "features": features,
    }


def _rank(db: Database, selection: Result, rank: int | None, line: int | None) -> int:
    name = selection.name
    if selection.kind != "selection":
        raise LabError(f"{name!r} is a corpus, not a selection.")
    summary = selection.summary_as(SelectionSummary)
    if "settings" not in summary:
        method = summary["method"]
        raise LabError(f"{name!r} was selected by --method {method}, which has no features.")
    if line is not None:
        rank = selections.rank_of(db, selection, min(max(line, 0), 2**62))
        if rank is None:
            raise LabError(f"Line {line:,} of the pool is not in {name!r}.")
    assert rank is not None
    if not 1 <= rank <= selection.lines:
        raise LabError(
            f"{name!r} has {counted(selection.lines, 'line')}, so it has no rank {rank}."
        )
    return rank


def _taken_before(
    db: Database,
    selection: Result,
    side: SideName,
    rank: int,
    shard: int,
    ngrams: Ngrams,
    vocabulary: list[str],
) -> Array:
    """Count the n-grams in the earlier sentences of the same shard. Shards are independent."""
    word_ids, taken = ngrams.word_ids(vocabulary), np.zeros(len(ngrams), np.int64)
    for first, last in corpora.ranges(db, selection):
        if first >= rank:
            break
        last = min(last, rank - 1)
        ids, shards = corpora.read_range(db, selection, f"{side}_ids, shard", first, last)
        earlier = bulk.to_ragged(ids).where(arrow.to_numpy(shards) == shard)
        taken += loops.counted(ngrams.occurrences(earlier.mapped(word_ids)).values, len(ngrams))
    return taken
