"""The features and overlap of selections, and the n-grams that a training text lacks."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.ragged import Array
from copylab.model.records import Result
from copylab.store import bulk
from copylab.store.database import Database, Row


def write_features(db: Database, data_id: int, features: pa.Array, in_pool: Array) -> None:
    with bulk.Appender(db, "feature", data_id) as rows:
        rows.add(feature=features, in_pool=in_pool)


def pool_counts(db: Database, selection: Result, ngrams: Collection[str]) -> dict[str, int]:
    """How often each n-gram occurs in the pool. Those that are not features are left out."""
    query = """SELECT feature, in_pool FROM store.feature
               WHERE data_id = ? AND feature IN (SELECT unnest(?::VARCHAR[]))"""
    return dict(db.rows(query, selection.data_id, list(ngrams)))


def rank_of(db: Database, selection: Result, pool_line: int) -> int | None:
    query = "SELECT rank FROM store.member WHERE data_id = ? AND pool_line = ?"
    return next((rank for (rank,) in db.rows(query, selection.data_id, pool_line)), None)


def write_overlap(db: Database, data_id: int, found: Array) -> None:
    """Each row of `found` is a pool line, an input's position from 0, and that input's line."""
    if len(found):
        with bulk.Appender(db, "overlap", data_id) as rows:
            rows.add(pool_line=found[:, 0], input=found[:, 1], line=found[:, 2])


def write_uncovered(
    db: Database, data_id: int, side: str, ngrams: pa.Array, orders: Array, counts: Array
) -> None:
    if len(ngrams):
        with bulk.Appender(db, "uncovered", data_id) as rows:
            sides = arrow.texts([side]).take(arrow.numbers(np.zeros(len(ngrams), np.int8)))
            rows.add(side=sides, ngram=ngrams, n=orders, occurrences=counts)


def uncovered(db: Database, coverage: Result, side: str, order: int, limit: int) -> list[Row]:
    query = """SELECT ngram, occurrences FROM store.uncovered
               WHERE data_id = ? AND side = ? AND n = ? ORDER BY occurrences DESC, ngram LIMIT ?"""
    return db.records(query, coverage.data_id, side, order, min(limit, 2**62))
