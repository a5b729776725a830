"""Part-of-speech tags, and reading a side's tokens together with their tags and labels."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from copylab.arrays import arrow
from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import SideName
from copylab.model.records import Result
from copylab.store import bulk, corpora, results
from copylab.store.database import Database


def write_tags(
    db: Database, data_id: int, lines: Iterable[tuple[int, Sequence[str]]]
) -> tuple[str, int]:
    """Returns the digest, and the number of tagged lines."""
    digest = hashlib.sha256()
    with bulk.RowAppender(db, "tag", data_id) as rows:
        for line, tags in lines:
            rows.append({"line": line, "tags": tags})
            digest.update(f"{line} {' '.join(tags)}\n".encode())
    return digest.hexdigest(), rows.rows


def annotated(
    db: Database,
    corpus: Result,
    side: SideName,
    labels: Result | None,
    tags: Result | None,
    tagset: Sequence[str],
    lines: Iterable[tuple[int, int]] | None = None,
) -> Iterator[tuple[Ragged, Array, Array]]:
    """Batches of token ids, with each token's label and its tag's index in the tagset, or -1."""
    for first, last in corpora.ranges(db, corpus) if lines is None else lines:
        ids = bulk.to_ragged(corpora.read_range(db, corpus, f"{side}_ids", first, last)[0])
        copied, indexes = np.zeros(len(ids.values), bool), np.full(len(ids.values), -1, np.int32)
        if labels:
            table = bulk.read_lines(db, "label", labels, f"{side}_copied::UTINYINT[]", first, last)
            copied = bulk.to_ragged(table[0]).values.astype(bool)
        if tags:
            query = """SELECT line, tags FROM store.tag
                       WHERE data_id = ? AND line BETWEEN ? AND ? ORDER BY line"""
            table = db.table(query, [tags.data_id, first, last])  # only some lines may have tags
            if table.num_rows:
                tagged = np.zeros(len(ids), bool)
                tagged[arrow.to_numpy(table["line"]) - first] = True
                flat = pc.index_in(table["tags"].combine_chunks().flatten(), pa.array(tagset))
                indexes[np.repeat(tagged, ids.lengths)] = arrow.to_numpy(flat)
        yield ids, copied, indexes
    if tags and not db.rows("SELECT 1 FROM store.result WHERE id = ?", tags.id):
        raise results.removed(tags)
