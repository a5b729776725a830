"""Writing corpora and selections."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, count

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.encoded import Encoded
from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import SIDES, Pairs, Side
from copylab.model.records import Result
from copylab.store import bulk, metadata
from copylab.store.database import Database
from copylab_schemas.summaries.corpus import CorpusSummary


def _empty_summary(tokenized: bool) -> CorpusSummary:
    return CorpusSummary(
        tokenized=tokenized, lines=0, references=0, source_tokens=0, target_tokens=0, empty_lines=0
    )


def _count(
    summary: CorpusSummary, references: int, source: Array, target: Array | None = None
) -> None:
    """Add some pairs to a summary, given the lengths of their sides."""
    summary["lines"] += len(source)
    summary["references"] = references
    summary["source_tokens"] += int(source.sum())
    empty = source == 0
    if target is not None:
        summary["target_tokens"] += int(target.sum())
        empty |= target == 0
    summary["empty_lines"] += int(empty.sum())


def _renumber(side: Side, vocabulary: defaultdict[str, int]) -> Ragged:
    """Map a batch's token ids to those of the corpus's vocabulary, which numbers new tokens."""
    used, table = np.zeros(len(side.vocabulary), bool), np.zeros(len(side.vocabulary), np.int32)
    used[side.ids.values] = True
    tokens = compress(side.vocabulary, used.tolist())
    table[used] = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32)
    return side.ids.mapped(table)


def _other_references(batch: Pairs) -> tuple[pa.Array, Array]:
    """The further references, line after line, and the positions of those that are NULL."""
    texts = [text for row in zip(*batch.other_references, strict=True) for text in row]
    present = np.array([text is not None for text in texts], bool)
    _, *buffers = arrow.texts([text or "" for text in texts]).buffers()
    valid = arrow.numbers(present).buffers()[1]
    others = pa.Array.from_buffers(pa.large_string(), len(texts), [valid, *buffers])
    return others, np.flatnonzero(~present)


def write_corpus(
    db: Database, data_id: int, batches: Iterable[Pairs], tokenized: bool
) -> tuple[str, int, CorpusSummary]:
    """Store a corpus, and return its digest, its number of lines and its summary."""
    summary = _empty_summary(tokenized)
    vocabulary = defaultdict[str, int](count().__next__)
    hashes: dict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
    documents = hashes["documents"]

    def digest(name: str, values: Array, offsets: Array) -> None:
        hashes[name].update(values.data)
        hashes[f"{name} lengths"].update(np.diff(offsets).data)

    with bulk.Appender(db, "segment", data_id) as segments, metadata.Writer(db, data_id) as fields:
        for batch in filter(None, batches):
            fields.write(summary["lines"], batch.metadata)
            origins = batch.origins.astype(np.int32)
            columns = {"line": segments.next_lines(len(batch)), "origin": origins}
            ids = [_renumber(side, vocabulary) for side in batch.sides]
            for name, side, rows in zip(SIDES, batch.sides, ids, strict=False):
                texts = Encoded.of(side.texts).array
                columns |= {name: texts, f"{name}_ids": bulk.to_arrow(rows)}
                digest(name, *arrow.bytes_of(texts))
                digest(f"{name} ids", rows.values, rows.offsets)
            others, missing = _other_references(batch)
            ends = np.arange(len(batch) + 1) * len(batch.other_references)
            if any(batch.documents):
                columns["document"] = pa.array(batch.documents, pa.string())
                for line, document in enumerate(batch.documents, summary["lines"]):
                    documents.update(f"{line} {document}\n".encode() if document else b"")
            segments.add(**columns, other_references=arrow.lists(others, ends))
            digest("others", *arrow.bytes_of(others))
            hashes["origins"].update(origins.data)
            if len(missing):  # so that a missing reference and an empty one differ
                earlier = summary["lines"] * len(batch.other_references)
                hashes["missing"].update((missing + earlier).data)
            _count(summary, len(batch.columns) - 1, *(rows.lengths for rows in ids))
    if fields.rows:  # they are not in the digest, so scores and audits do not depend on them
        written = fields.summary
        summary["fields"] = written["fields"]
        summary["metadata_digest"] = written["metadata_digest"]
    with bulk.Appender(db, "vocabulary", data_id) as tokens:
        tokens.add(id=np.arange(len(vocabulary)), token=arrow.texts(list(vocabulary)))
    hashes["vocabulary"].update("\n".join(vocabulary).encode() + bytes([tokenized]))
    whole = hashlib.sha256(b"".join(part.digest() for part in hashes.values()))
    return whole.hexdigest(), summary["lines"], summary


def write_selection(
    db: Database,
    data_id: int,
    pool: Result,
    lines: Array,
    lengths: tuple[Array, Array | None],
    log_scores: Array | None,
    shards: Array | None,
) -> tuple[str, CorpusSummary]:
    """Store which lines of the pool are selected. They count from 1, and are in rank order."""
    text_lines = lines
    if pool.kind == "selection":
        query = "SELECT text_line FROM store.member WHERE data_id = ? ORDER BY rank"
        text_lines = arrow.to_numpy(db.table(query, [pool.data_id])[0])[lines - 1]
    with bulk.Appender(db, "member", data_id) as members:
        optional = {"log_score": log_scores, "shard": shards}
        known = {name: values for name, values in optional.items() if values is not None}
        ranks = members.next_lines(len(lines))
        members.add(rank=ranks, pool_line=lines, text_line=text_lines, **known)
    summary = _empty_summary(pool.tokenized)
    _count(summary, pool.references, *lengths)
    return hashlib.sha256(pool.digest.encode() + lines.tobytes()).hexdigest(), summary
