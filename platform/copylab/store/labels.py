"""Copy labels, and the word counts that go with them."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.ragged import Array, Ragged
from copylab.model.pairs import SIDES, SideName
from copylab.model.records import Result
from copylab.store import bulk
from copylab.store.database import Database

WordOrder = Literal["copied", "seen", "rate"]
_ORDERS: dict[WordOrder, str] = {"copied": "copied", "seen": "seen", "rate": "copied / seen"}


def write_labels(db: Database, data_id: int, batches: Iterable[tuple[Ragged, Ragged]]) -> None:
    with bulk.Appender(db, "label", data_id) as labels:
        for source, target in batches:
            labels.add(
                line=labels.next_lines(len(source)),
                source_copied=bulk.to_arrow(source),
                target_copied=bulk.to_arrow(target),
            )


def write_word_counts(
    db: Database,
    data_id: int,
    vocabulary: Sequence[str],
    *,
    eligible: Array,
    seen: Array,
    copied: Array,
) -> None:
    """`seen` and `copied` have a row for each side."""
    sides, tokens = np.nonzero(seen)
    with bulk.Appender(db, "word_count", data_id) as counts:
        counts.add(
            side=arrow.texts(SIDES).take(arrow.numbers(sides)),
            token=arrow.texts(vocabulary).take(arrow.numbers(tokens)),
            eligible=eligible[tokens],
            seen=seen[sides, tokens],
            copied=copied[sides, tokens],
        )


def word_rates(
    db: Database,
    labels: Result,
    side: SideName,
    *,
    words: Sequence[str],
    min_seen: int,
    order: WordOrder,
    limit: int,
) -> list[dict[str, Any]]:
    """The counts of the given words. If none are given, those of the top eligible words."""
    rows = db.rows(
        f"""SELECT token, seen, copied, copied / seen FROM store.word_count
            WHERE data_id = ? AND side = ?
              AND {"list_contains(?, token)" if words else "eligible AND seen >= ?"}
            ORDER BY {_ORDERS[order]} DESC, seen DESC, token LIMIT ?""",
        labels.data_id,
        side,
        list(words) or min_seen,
        len(words) or min(limit, 2**62),
    )
    found = {token for token, *_ in rows}
    rows += [(word, 0, 0, None) for word in dict.fromkeys(words) if word not in found]
    return [dict(zip(("token", "seen", "copied", "rate"), row, strict=True)) for row in rows]


def ineligible(db: Database, labels: Result, side: SideName) -> list[str]:
    query = "SELECT token FROM store.word_count WHERE data_id = ? AND side = ? AND NOT eligible"
    return [token for (token,) in db.rows(query, labels.data_id, side)]


def counts_of(
    db: Database, labels: Result, side: SideName, words: Collection[str]
) -> list[tuple[str, int, int]]:
    """(word, seen, copied) for each of the words that occurs in the corpus."""
    with db.read() as connection:
        connection.register("wanted", pa.table({"token": pa.array(list(words), pa.string())}))
        return connection.execute(
            """SELECT token, seen, copied FROM store.word_count SEMI JOIN wanted USING (token)
               WHERE data_id = ? AND side = ?""",
            [labels.data_id, side],
        ).fetchall()
