"""Writing corpora and selections."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from copylab.pairs import SIDES, Pairs, Side
from copylab.ragged import Array, Ragged
from copylab.records import Result
from copylab.store import bulk, corpora
from copylab.store.database import Database


@dataclass
class Written:
    tokenized: bool  # by the user, so the text is not as people write it
    lines: int = 0
    references: int = 0
    source_tokens: int = 0
    target_tokens: int = 0
    empty_lines: int = 0  # with no token on at least one side
    digest: str = ""

    def count(self, source: Ragged, target: Ragged | None) -> None:
        self.lines += len(source)
        self.source_tokens += len(source.values)
        empty = source.lengths == 0
        if target is not None:
            self.target_tokens += len(target.values)
            empty |= target.lengths == 0
        self.empty_lines += int(empty.sum())

    @property
    def summary(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if name != "digest"}


def _renumber(side: Side, vocabulary: dict[str, int]) -> Ragged:
    """A batch's tokens as ids of the corpus's vocabulary, which grows as needed."""
    used = np.flatnonzero(np.bincount(side.ids.values, minlength=len(side.vocabulary)))
    table = np.zeros(len(side.vocabulary), np.int32)
    table[used] = [
        vocabulary.setdefault(side.vocabulary[i], len(vocabulary)) for i in used.tolist()
    ]
    return side.ids.mapped(table)


def write_corpus(
    db: Database, data_id: int, batches: Iterable[Pairs], *, tokenized: bool
) -> Written:
    written = Written(tokenized)
    vocabulary: dict[str, int] = {}
    hashes: dict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
    with bulk.Appender(db, "segment", data_id) as segments:
        for batch in filter(None, batches):
            origins = batch.origins.astype(np.int32)
            columns = {"line": segments.next_lines(len(batch)), "origin": origins}
            ids = [_renumber(side, vocabulary) for side in batch.sides]
            for name, side, rows in zip(SIDES, batch.sides, ids, strict=False):
                columns |= {name: pa.array(side.texts), f"{name}_ids": bulk.to_arrow(rows)}
                hashes[f"{name} ids"].update(rows.values.data)
                hashes[f"{name} lengths"].update(rows.lengths.data)
            others = list(zip(*batch.other_references, strict=True)) or [()] * len(batch)
            segments.add(**columns, other_references=pa.array(others, pa.list_(pa.string())))
            for number, texts in enumerate(batch.columns):
                hashes[f"text {number}"].update(("\n".join(texts) + "\n").encode())
            hashes["origins"].update(origins.data)
            written.count(ids[0], ids[1] if batch.target else None)
            written.references = len(batch.columns) - 1
    with bulk.Appender(db, "vocabulary", data_id) as tokens:
        tokens.add(id=np.arange(len(vocabulary)), token=pa.array(vocabulary, pa.string()))
    hashes["vocabulary"].update("\n".join(vocabulary).encode() + bytes([tokenized]))
    written.digest = hashlib.sha256(b"".join(part.digest() for part in hashes.values())).hexdigest()
    return written


def write_selection(
    db: Database, data_id: int, pool: Result, lines: Array, log_scores: Array | None
) -> Written:
    """Store membership only. `lines` are the pool's, from 1, in the order of selection."""
    text_lines = lines
    if pool.kind == "selection":
        query = "SELECT text_line FROM store.member WHERE data_id = ? ORDER BY rank"
        text_lines = bulk.to_numpy(db.table(query, [pool.data_id])[0].combine_chunks())[lines - 1]
    with bulk.Appender(db, "member", data_id) as members:
        members.add(
            rank=members.next_lines(len(lines)),
            pool_line=lines,
            text_line=text_lines,
            log_score=pa.nulls(len(lines), pa.float64()) if log_scores is None else log_scores,
        )
    written = Written(pool.summary["tokenized"], references=pool.summary["references"])
    chosen = np.zeros(pool.lines, bool)
    chosen[lines - 1] = True
    for first, last in bulk.line_ranges(pool.lines, corpora.READ_LINES):
        table = corpora.read_range(db, pool, "source_ids, target_ids", first, last)
        source, target = (bulk.to_ragged(ids).where(chosen[first - 1 : last]) for ids in table)
        written.count(source, target if written.references else None)
    written.digest = hashlib.sha256(pool.digest.encode() + lines.tobytes()).hexdigest()
    return written
