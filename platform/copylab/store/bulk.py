"""Moving bulk rows in and out as Arrow, in bounded batches."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from operator import length_hint
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.ragged import Array, Ragged
from copylab.model.records import Result
from copylab.runtime.threads import Threads, end_if_unwanted
from copylab.store import long_rows
from copylab.store.database import Connection, Database
from copylab.store.results import removed

GROUP_ROWS = 122_880  # DuckDB compresses each group of rows on one core
BATCH_ROWS = 4 * GROUP_ROWS
_PYTHON_ROWS, _PYTHON_ITEMS = 2_000, 1_000_000
_BYTES_A_STRING = 16
# DuckDB tries each way to compress a column. These would double the time, and save little.
_SLOW_COMPRESSION = {"label": "bitpacking", "word_count": "fsst,dictionary"}


def line_ranges(lines: int, size: int) -> Iterator[tuple[int, int]]:
    """First and last lines, inclusive, of the batches that cover a corpus."""
    return ((first, min(first + size - 1, lines)) for first in range(1, lines + 1, size))


def sized_ranges(first: int, sizes: Array, most: int) -> Iterator[tuple[int, int]]:
    """Cut the lines from `first` on into ranges. Only its last line takes one past `most`."""
    ends = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // most)) + first
    for end in (*ends.tolist(), first + len(sizes) - 1):
        yield first, end
        first = end + 1


def to_arrow(rows: Ragged) -> pa.Array:
    return arrow.lists(arrow.numbers(rows.values), rows.offsets)


def to_ragged(column: pa.ChunkedArray) -> Ragged:
    lists = column.combine_chunks()
    offsets = arrow.to_numpy(lists.offsets).astype(np.int64)
    return Ragged(arrow.to_numpy(lists.flatten()), offsets - offsets[0])


def read_lines(
    db: Database, table: str, result: Result, columns: str, first: int, last: int
) -> pa.Table:
    query = f"SELECT line, {columns} FROM store.{table} WHERE data_id = ? AND line BETWEEN ? AND ?"
    rows = whole(db.table(query, [result.data_id, first, last]), result, last - first + 1)
    return by_first_column(rows)


def by_first_column(rows: pa.Table) -> pa.Table:
    """The other columns, in its order. They nearly always come so, and ORDER BY is slow."""
    places, rows = arrow.to_numpy(rows[0]), rows.remove_column(0)
    in_order = (places[:-1] < places[1:]).all()
    return rows if in_order else rows.take(arrow.numbers(np.argsort(places)))


def read_all(db: Database, table: str, result: Result, columns: str = "*") -> pa.Table:
    return read_lines(db, table, result, columns, 1, result.lines)


def whole(table: pa.Table, result: Result, rows: int) -> pa.Table:
    """Check that no row is missing, as happens if another process has removed the result."""
    if table.num_rows != rows:
        raise removed(result)
    return table


def items_in(row: Mapping[str, Any]) -> int:
    """The characters of a row's texts, and the items of its lists."""
    return sum(map(length_hint, row.values()))


def _size(column: pa.Array) -> int:
    """About the bytes that DuckDB needs. It takes more than Arrow for each item of a list."""
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        items = column.flatten()
        is_text = not (pa.types.is_integer(items.type) or pa.types.is_boolean(items.type))
        return _size(items) + len(items) * _BYTES_A_STRING * is_text
    return max(int(column.nbytes), len(column))


@contextmanager
def _compressing(connection: Connection, table: str) -> Iterator[None]:
    if table not in _SLOW_COMPRESSION:
        yield
        return
    with connection.cursor() as settings:  # which still works if the transaction fails
        try:
            settings.execute(f"SET disabled_compression_methods = '{_SLOW_COMPRESSION[table]}'")
            yield
        finally:
            settings.execute("RESET disabled_compression_methods")


class Appender:
    """Writes a run's rows in batches. The views show them only after the run is published."""

    _batch_bytes = 96 << 20

    def __init__(self, db: Database, table: str, data_id: int) -> None:
        self._db, self._table, self._data_id = db, table, data_id
        self._buffer: list[pa.Table] = []
        self._writer = Threads(1)  # it writes one batch while the next is made
        self._writing: Future[None] | None = None
        self._inserting: Connection | None = None
        self.rows = self._bytes = self._wide_rows = self._wide_bytes = 0

    def add(self, **columns: Any) -> None:
        arrays = {
            n: arrow.numbers(c) if isinstance(c, np.ndarray) else c for n, c in columns.items()
        }
        batch = pa.table(arrays)
        self.rows += batch.num_rows
        self._keep(batch)

    def _keep(self, batch: pa.Table) -> None:
        size = sum(_size(chunk) for column in batch.columns for chunk in column.chunks)
        is_wide = size >= long_rows.WIDE * len(batch)
        if is_wide and size > long_rows.BATCH_BYTES and len(batch) > 1:
            self._keep(batch[: len(batch) // 2])
            self._keep(batch[len(batch) // 2 :])
            return
        self._buffer.append(batch)
        self._bytes += size
        if is_wide:
            self._wide_rows += len(batch)
            self._wide_bytes += size
        most = min(self._batch_bytes, long_rows.BATCH_BYTES) if is_wide else self._batch_bytes
        if sum(map(len, self._buffer)) >= BATCH_ROWS or self._bytes >= most:
            self._flush()

    def next_lines(self, count: int) -> Array:
        return np.arange(self.rows + 1, self.rows + count + 1)

    def _flush(self) -> None:
        if not self._buffer:
            return
        rows = pa.concat_tables(self._buffer, promote_options="permissive")
        self._buffer, self._bytes = [], 0
        self._wait()
        self._writing = self._writer.start(self._write, rows)

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, rows: pa.Table) -> None:
        for first in range(0, rows.num_rows, BATCH_ROWS):
            with self._db.write() as connection, _compressing(connection, self._table):
                if long_rows.are_long(self._wide_bytes, self._wide_rows):
                    long_rows.mark(connection, self._db.folder.database)
                if rows.num_rows >= GROUP_ROWS:  # to save one group, DuckDB would write three again
                    long_rows.keep_apart_once(connection)
                connection.register("batch", rows.slice(first, BATCH_ROWS))
                self._inserting = connection
                end_if_unwanted()
                connection.execute(
                    f"INSERT INTO store.{self._table} BY NAME SELECT ? AS data_id, * FROM batch",
                    [self._data_id],
                )
                self._inserting = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with closing(self._writer):
            try:
                if kind is None:
                    self._finish()
                    self._wait()
            finally:
                if unwanted := self._inserting:
                    with suppress(duckdb.Error):  # it may have ended meanwhile
                        unwanted.interrupt()

    def _finish(self) -> None:
        self._flush()


class RowAppender(Appender):
    """Takes one row at a time. All have the same keys, and a column that is left out is NULL."""

    _batch_bytes = 8 << 20

    def __init__(self, db: Database, table: str, data_id: int) -> None:
        super().__init__(db, table, data_id)
        self._rows: list[Mapping[str, Any]] = []
        self._items = 0

    def append(self, row: Mapping[str, Any]) -> None:
        self._rows.append(row)
        self._items += items_in(row)
        if len(self._rows) >= _PYTHON_ROWS or self._items >= _PYTHON_ITEMS:
            self._convert()

    def _convert(self) -> None:
        rows, self._rows, self._items = self._rows, [], 0
        if rows:
            self.add(**{name: [row[name] for row in rows] for name in rows[0]})

    def _finish(self) -> None:
        self._convert()
        self._flush()
