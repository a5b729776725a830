"""Reading corpora and selections, by ranges of lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.encoded import Encoded
from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import Pairs, Side, SideName
from copylab.model.records import Result
from copylab.runtime.work import SERIAL, Executor
from copylab.store import bulk, long_rows
from copylab.store.database import Database, Row
from copylab_schemas.summaries.corpus import CorpusSummary

READ_LINES = 100_000
TEXT_BYTES = """strlen(source) + coalesce(strlen(target), 0)
    + coalesce(strlen(array_to_string(other_references, '')), 0)"""
_READ_TOKENS, _READ_BYTES = 6_000_000, 8 << 20


def read_range(db: Database, corpus: Result, columns: str, first: int, last: int) -> pa.Table:
    """Columns of `store.segment` for a range of a corpus's lines or a selection's ranks."""
    if corpus.kind == "corpus":
        return bulk.read_lines(db, "segment", corpus, columns, first, last)
    query = f"""SELECT {columns} FROM store.member m JOIN store.segment s ON s.line = m.text_line
                WHERE s.data_id = ? AND m.data_id = ? AND rank BETWEEN ? AND ? ORDER BY rank"""
    table = db.table(query, [corpus.text_id, corpus.data_id, first, last])
    return bulk.whole(table, corpus, last - first + 1)


def ranges(
    db: Database, corpus: Result, translation: Result | None = None, most: int | None = None
) -> Iterator[tuple[int, int]]:
    """The first and last lines of batches that are small enough to hold, with their outputs.

    Only in a lab with long rows are the lines measured. Elsewhere their mean length will do.
    """
    most = most or READ_LINES
    if not long_rows.are_in(db.folder.database):
        summary = corpus.summary_as(CorpusSummary)
        tokens = summary["source_tokens"] + summary["target_tokens"]
        fitting = max(_READ_TOKENS * corpus.lines // max(tokens, 1), 1)
        yield from bulk.line_ranges(corpus.lines, min(most, fitting))
        return
    for first, last in bulk.line_ranges(corpus.lines, most):
        sizes = arrow.to_numpy(read_range(db, corpus, TEXT_BYTES, first, last)[0])
        if translation:
            outputs = bulk.read_lines(db, "output", translation, "strlen(text)", first, last)
            sizes = sizes + arrow.to_numpy(outputs[0])
        yield from bulk.sized_ranges(first, sizes, _READ_BYTES)


def _tables(db: Database, corpus: Result, columns: str) -> Iterator[pa.Table]:
    return (read_range(db, corpus, columns, *lines) for lines in ranges(db, corpus))


def vocabulary(db: Database, corpus: Result) -> list[str]:
    """The tokens of both sides, by id. A selection shares its pool's."""
    return list(encoded_vocabulary(db, corpus))


def encoded_vocabulary(db: Database, corpus: Result) -> Encoded:
    query = "SELECT id, token FROM store.vocabulary WHERE data_id = ?"
    tokens = bulk.by_first_column(db.table(query, [corpus.text_id]))[0]
    return Encoded(tokens.cast(pa.large_string()).combine_chunks())


def texts(db: Database, corpus: Result, side: SideName) -> Iterator[str]:
    return (text for table in _tables(db, corpus, side) for text in table[0].to_pylist())


def token_ids(db: Database, corpus: Result, side: SideName) -> Iterator[Ragged]:
    return (bulk.to_ragged(table[0]) for table in _tables(db, corpus, f"{side}_ids"))


def origins(db: Database, corpus: Result) -> Array:
    """For each line, an index into the corpus's origins."""
    return np.concatenate([arrow.to_numpy(table[0]) for table in _tables(db, corpus, "origin")])


def numbered_text(db: Database, corpus: Result, side: SideName) -> tuple[Ragged, list[str]]:
    """All token ids of a side that is small enough for memory, and the vocabulary."""
    return Ragged.concatenate(token_ids(db, corpus, side)), vocabulary(db, corpus)


def word_counts(db: Database, corpus: Result, side: SideName) -> dict[str, int]:
    tokens = vocabulary(db, corpus)
    counts = np.zeros(len(tokens), np.int64)
    for ids in token_ids(db, corpus, side):
        counts += np.bincount(ids.values, minlength=len(tokens))
    return {token: count for token, count in zip(tokens, counts.tolist(), strict=True) if count}


@dataclass(frozen=True)
class IdPairs:
    """Pairs as token ids only. They are much faster to read than pairs with text."""

    source: Ragged
    target: Ragged
    origins: Array

    def __len__(self) -> int:
        return len(self.origins)


def id_pairs(db: Database, corpus: Result, threads: Executor = SERIAL) -> Iterator[IdPairs]:
    def read(lines: tuple[int, int]) -> IdPairs:
        source, target, origins = read_range(db, corpus, "source_ids, target_ids, origin", *lines)
        return IdPairs(bulk.to_ragged(source), bulk.to_ragged(target), arrow.to_numpy(origins))

    # Rows that are written in such batches fill whole groups, which DuckDB need not write again.
    return threads.map(read, ranges(db, corpus, most=bulk.GROUP_ROWS))


def pairs(
    db: Database, corpus: Result, lines: Iterable[tuple[int, int]] | None = None
) -> Iterator[Pairs]:
    """`lines` are the ranges to read, if the batches must match others."""
    tokens = vocabulary(db, corpus)

    def side(table: pa.Table, name: SideName) -> Side:
        return Side(table[name].to_pylist(), bulk.to_ragged(table[f"{name}_ids"]), tokens)

    columns = "source, target, other_references, origin, source_ids, target_ids, document"
    for first, last in ranges(db, corpus) if lines is None else lines:
        table, references = read_range(db, corpus, columns, first, last), corpus.references
        others = table["other_references"].to_pylist() if references > 1 else []
        yield Pairs(
            side(table, "source"),
            side(table, "target") if references else None,
            [list(texts) for texts in zip(*others, strict=True)],
            arrow.to_numpy(table["origin"]),
            table["document"].to_pylist() if table["document"].null_count < len(table) else [],
        )


def pairs_to_copy(db: Database, corpus: Result) -> Iterator[Pairs]:
    """A new corpus's token ids, and so its digest, depend on where its batches end."""
    return pairs(db, corpus, bulk.line_ranges(corpus.lines, READ_LINES))


def has_documents(db: Database, corpus: Result) -> bool:
    query = "SELECT 1 FROM store.segment WHERE data_id = ? AND document IS NOT NULL LIMIT 1"
    return bool(db.rows(query, corpus.text_id))


def sample(db: Database, corpus: Result, first: int, lines: int) -> list[Row]:
    query = """SELECT line, source, target FROM pairs
               WHERE corpus = ? AND line BETWEEN ? AND ? ORDER BY line"""
    bounds = (min(line, corpus.lines + 1) for line in (first, first + lines - 1))
    return db.records(query, corpus.name, *bounds)
