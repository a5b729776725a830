"""The metadata of a corpus's lines, such as their domains and documents."""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from copylab.arrays import arrow
from copylab.arrays.ragged import Array
from copylab.model.pairs import DOCUMENT, Fields, Pairs
from copylab.model.records import Result
from copylab.store import bulk, corpora, results
from copylab.store.database import Database
from copylab_schemas.summaries.corpus import CorpusSummary, MetadataSummary
from copylab_schemas.summaries.slices import Slice

LENGTH = "length"
NO_VALUE = "(none)"
LENGTHS = {0: "0-9", 10: "10-19", 20: "20-39", 40: "40-79", 80: "80+"}  # in source tokens


class Writer(bulk.Appender):
    """Stores the fields of one batch of lines after another."""

    def __init__(self, db: Database, data_id: int) -> None:
        super().__init__(db, "line_field", data_id)
        self._hash, self._names = hashlib.sha256(), set[str]()

    def write(self, lines_before: int, batch: Sequence[Fields]) -> None:
        numbered = enumerate(batch, lines_before + 1)
        rows = [(line, *item) for line, own in numbered for item in own.items()]
        if rows:
            lines, names, values = zip(*rows, strict=True)
            self.add(line=np.array(lines), field=arrow.texts(names), value=arrow.texts(values))
            self._hash.update(json.dumps(rows).encode())
            self._names.update(names)

    @property
    def summary(self) -> MetadataSummary:
        return {"fields": sorted(self._names), "metadata_digest": self._hash.hexdigest()}


def reuse_settings(db: Database, parts: Iterable[Result]) -> dict[str, object]:
    """A corpus's digest leaves out its metadata, so a step that copies it adds this to its key."""
    digests = [_digests(db, part) for part in parts]
    return {"metadata": digests} if any(digests) else {}


def _digests(db: Database, corpus: Result) -> list[str]:
    while corpus.kind == "selection":
        corpus = results.parent_of(db, corpus)
    own = corpus.summary_as(CorpusSummary).get("metadata_digest")
    added = results.latest(db, "metadata", corpus.id)
    return [digest for digest in (own, added and added.digest) if digest]


def attached(db: Database, corpus: Result, batches: Iterable[Pairs]) -> Iterator[Pairs]:
    """Add their metadata to the batches, which are all of the corpus's lines."""
    if not _digests(db, corpus):
        yield from batches
        return
    query = """SELECT line, field, value FROM store.corpus_field
               WHERE corpus_id = ? AND line BETWEEN ? AND ? ORDER BY line, field"""
    first = 1
    for batch in batches:
        rows = [dict[str, str]() for _ in range(len(batch))]
        for line, field, value in db.rows(query, corpus.id, first, first + len(batch) - 1):
            rows[line - first][field] = value
        first += len(batch)
        yield replace(batch, documents=[row.pop(DOCUMENT, None) for row in rows], metadata=rows)


def stored(db: Database, corpus: Result) -> dict[str, list[str | None]]:
    """Each stored field, with its value in every line."""
    found = defaultdict[str, Array](lambda: np.full(corpus.lines, None, object))
    query = """SELECT field, line, value FROM store.corpus_field
               WHERE corpus_id = ? AND line BETWEEN ? AND ?"""
    for first, last in bulk.line_ranges(corpus.lines, corpora.READ_LINES):
        for field, line, value in db.rows(query, corpus.id, first, last):
            found[field][line - 1] = sys.intern(value)  # most values repeat
    return {field: found[field].tolist() for field in sorted(found)}


def fields(db: Database, corpus: Result) -> dict[str, list[str]]:
    """Each field that a test set can be sliced by, with its value in every line."""
    found = {name: [v or NO_VALUE for v in values] for name, values in stored(db, corpus).items()}
    lengths = np.concatenate([ids.lengths for ids in corpora.token_ids(db, corpus, "source")])
    bands = np.array([*LENGTHS.values()], object)[np.digitize(lengths, [*LENGTHS]) - 1]
    found.setdefault(LENGTH, bands.tolist())
    return found


def kept(by_field: dict[str, list[str]], excluded: Iterable[Slice]) -> Array:
    """For each line, whether it is in none of the excluded slices."""
    keep = np.ones(len(by_field[LENGTH]), bool)
    for one in excluded:
        keep &= np.array(by_field[one["slice"]], object) != one["value"]
    return keep
