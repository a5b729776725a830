"""Sentence scores, and the statistics that they are computed from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from copylab.arrays import arrow
from copylab.arrays.ragged import Array, Ragged
from copylab.corpus.records import characters_in
from copylab.model.records import Result
from copylab.runtime.work import batched_by_size
from copylab.scoring import Batch
from copylab.store import bulk, corpora, results
from copylab.store.database import Database
from copylab_schemas.summaries.scores import MetricSummary

_BATCH_LINES, _BATCH_CHARACTERS = 10_000, 4_000_000


class ReferenceCounts(NamedTuple):
    fewest: int  # that any line has
    most: int
    missing: int  # in all lines together
    empty_lines: int  # those that have no text in any reference


_COUNTED: dict[object, ReferenceCounts] = {}  # since each translation of a corpus asks


def reference_counts(db: Database, corpus: Result) -> ReferenceCounts:
    if not corpus.references:
        return ReferenceCounts(0, 0, 0, 0)
    key = db.folder.root, corpus.id, corpus.reuse_key
    if known := _COUNTED.get(key):
        return known
    query = """
        SELECT min(held), max(held), sum(? - held), count(*) FILTER (trim(texts) = '')
        FROM (
            SELECT 1 + coalesce(list_count(other_references), 0) AS held,
                   concat(target, array_to_string(other_references, '')) AS texts
            FROM store.corpus_line WHERE corpus_id = ?
        )"""
    [counts] = db.rows(query, corpus.references, corpus.id)
    if None in counts:
        raise results.removed(corpus)
    return _COUNTED.setdefault(key, ReferenceCounts(*counts))


def batches(db: Database, translation: Result, corpus: Result) -> Iterator[Batch]:
    for first, last in corpora.ranges(db, corpus, translation, _BATCH_LINES):
        outputs = bulk.read_lines(db, "output", translation, "text", first, last)[0].to_pylist()
        lines = corpora.read_range(db, corpus, "source, target, other_references", first, last)
        sources, targets, others = (column.to_pylist() for column in lines.columns)
        references = [targets, *zip(*others, strict=True)] if corpus.references else []
        rows = zip(sources, outputs, *references, strict=True)
        for batch in batched_by_size(rows, _BATCH_LINES, _BATCH_CHARACTERS, characters_in):
            columns = [[*column] for column in zip(*batch, strict=True)]
            yield Batch(columns[0], columns[1], columns[2:])


def write(db: Database, data_id: int, scored: Iterable[tuple[Mapping[str, Array], Array]]) -> None:
    """Each batch has the default metrics' sentence scores, and a row of counts for each line."""
    with bulk.Appender(db, "sentence_score", data_id) as rows:
        for scores, counts in scored:
            offsets = np.arange(len(counts) + 1) * counts.shape[1]
            flat = Ragged(counts.astype(np.int32).ravel(), offsets)
            rows.add(line=rows.next_lines(len(flat)), **scores, statistics=bulk.to_arrow(flat))


def statistics(db: Database, score: Result) -> Array:
    parts = []
    for first, last in bulk.line_ranges(score.lines, corpora.READ_LINES):
        table = bulk.read_lines(db, "sentence_score", score, "statistics", first, last)
        parts.append(bulk.to_ragged(table[0]).values)
    return np.concatenate(parts).reshape(score.lines, -1)


def write_metric(db: Database, data_id: int, scores: Array, rows: Array | None = None) -> None:
    """Store one metric's sentence scores, and its rows of statistics if it was computed here."""
    with bulk.Appender(db, "imported_score", data_id) as table:
        table.add(line=table.next_lines(len(scores)), score=scores)
    if rows is not None:
        # The column holds 32-bit integers, so each float is stored exactly as two of them.
        write(db, data_id, [({}, np.ascontiguousarray(rows, "<f8").view("<i4"))])


def metric_statistics(db: Database, computed: Result) -> Array:
    return statistics(db, computed).astype("<i4").view("<f8")


def metric_scores(db: Database, metric: Result) -> Array:
    return arrow.to_numpy(bulk.read_all(db, "imported_score", metric, "score")[0])


def imported_metrics(db: Database) -> dict[tuple[str, int | None], Result]:
    """The latest results of `metric import`, by the metric's name and the translation's id."""
    return {
        (summary["metric"], result.parent_id): result
        for result in results.of_kind(db, "metric")
        if "signature" not in (summary := result.summary_as(MetricSummary))
    }
