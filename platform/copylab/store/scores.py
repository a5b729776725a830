"""Sentence scores, and the statistics behind them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from copylab.arrays import arrow
from copylab.arrays.ragged import Array, Ragged
from copylab.model.records import Result
from copylab.store import bulk, corpora
from copylab.store.database import Database


def write(db: Database, data_id: int, batches: Iterable[tuple[Mapping[str, Array], Array]]) -> None:
    """Each batch has the scores by metric, and a row of statistics a sentence."""
    with bulk.Appender(db, "sentence_score", data_id) as rows:
        for scores, statistics in batches:
            flat = Ragged(statistics.ravel(), np.arange(len(statistics) + 1) * statistics.shape[1])
            rows.add(line=rows.next_lines(len(flat)), **scores, statistics=bulk.to_arrow(flat))


def statistics(db: Database, score: Result) -> Array:
    parts = []
    for first, last in bulk.line_ranges(score.lines, corpora.READ_LINES):
        table = bulk.read_lines(db, "sentence_score", score, "statistics", first, last)
        parts.append(bulk.to_ragged(corpora.whole(table, score, last - first + 1)[0]).values)
    return np.concatenate(parts).reshape(score.lines, -1)


def write_imported(db: Database, data_id: int, scores: Sequence[float]) -> None:
    with bulk.Appender(db, "imported_score", data_id) as rows:
        rows.add(line=rows.next_lines(len(scores)), score=np.array(scores, np.float64))


def imported(db: Database, metric: Result) -> Array:
    table = bulk.read_lines(db, "imported_score", metric, "score", 1, metric.lines)
    return arrow.to_numpy(corpora.whole(table, metric, metric.lines)[0])
