"""The word aligner's lexicon of a corpus."""

import pyarrow as pa

from copylab.arrays import arrow
from copylab.model.records import Result
from copylab.store import bulk
from copylab.store.database import Database
from copylab.text.lexicon import Entries, Lexicon


def write(db: Database, data_id: int, entries: Entries) -> None:
    with bulk.Appender(db, "lexicon", data_id) as rows:
        source, target = (pa.array(words, pa.string()) for words in entries[:2])
        rows.add(source=source, target=target, forward=entries.forward, backward=entries.backward)


def read(db: Database, lexicon: Result) -> Lexicon:
    return Lexicon(entries(db, lexicon))


def entries(db: Database, lexicon: Result) -> Entries:
    query = "SELECT source, target, forward, backward FROM store.lexicon WHERE data_id = ?"
    table = bulk.whole(db.table(query, [lexicon.data_id]), lexicon, lexicon.lines)
    counts = (arrow.to_numpy(column) for column in table.columns[2:])
    return Entries(table[0].to_pylist(), table[1].to_pylist(), *counts)
