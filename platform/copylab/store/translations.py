"""The outputs of translations."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from copylab.arrays import arrow
from copylab.model.records import Result
from copylab.runtime.work import batched_by_size
from copylab.store import bulk, corpora, results
from copylab.store.database import Database

_BUFFERED_LINES, _BUFFERED_ITEMS = 1_000, 2_000_000
_READ_LINES, _CONVERTED_BYTES = 10_000, 1 << 20
_TEXTS, _NUMBERS = pa.list_(pa.string()), pa.list_(pa.int32())
_COLUMNS = {
    "text": pa.string(),
    "tokens": _TEXTS,
    "cropped": pa.bool_(),
    "chrf": pa.float64(),
    **dict.fromkeys(["held", "uncopied", "wrong"], pa.list_(pa.bool_())),
    "word_links": pa.list_(_NUMBERS),
    "outcomes": _TEXTS,
    "aligned_to": _TEXTS,
    "source_subwords": _TEXTS,
    "output_subwords": _TEXTS,
    "source_owners": _NUMBERS,
    "output_owners": _NUMBERS,
    "links": _NUMBERS,
    "attention": pa.list_(pa.uint8()),
}


def write_outputs(db: Database, data_id: int, rows: Iterable[Mapping[str, Any]]) -> str:
    """Store a row of `store.output` for each line; a missing key is NULL. Returns the digest."""
    digest = hashlib.sha256()
    with bulk.Appender(db, "output", data_id) as outputs:
        for batch in batched_by_size(rows, _BUFFERED_LINES, _BUFFERED_ITEMS, bulk.items_in):
            columns = {
                name: arrow.of([row.get(name) for row in batch], kind)
                for name, kind in _COLUMNS.items()
            }
            outputs.add(line=outputs.next_lines(len(batch)), **columns)
            digest.update("".join(row["text"] + "\n" for row in batch).encode())
    return digest.hexdigest()


def texts(db: Database, translation: Result) -> Iterator[str]:
    return (row["text"] for row in rows(db, translation, "text"))


def rows(db: Database, translation: Result, columns: str) -> Iterator[dict[str, Any]]:
    corpus = results.parent_of(db, translation)
    for first, last in corpora.ranges(db, corpus, translation, _READ_LINES):
        table = bulk.read_lines(db, "output", translation, columns, first, last)
        # Python's objects take several times the memory, so few are made at a time.
        for batch in table.to_batches(len(table) * _CONVERTED_BYTES // (table.nbytes + 1) + 1):
            yield from batch.to_pylist()
