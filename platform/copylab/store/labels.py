"""Copy labels, and the word counts that go with them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from copylab.arrays import arrow
from copylab.arrays.encoded import Encoded
from copylab.arrays.ragged import Ragged
from copylab.model.pairs import SIDES, SideName
from copylab.model.records import Result
from copylab.store import bulk
from copylab.store.database import Database, Row

if TYPE_CHECKING:  # it imports numba
    from copylab.copying.statistics import Tally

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
    db: Database, data_id: int, vocabulary: Sequence[str], tally: "Tally"
) -> None:
    places = np.flatnonzero(tally.seen > 0)
    sides = (places >= len(vocabulary)).astype(np.int8)
    tokens = places - np.where(sides, len(vocabulary), 0)
    with bulk.Appender(db, "word_count", data_id) as counts:
        counts.add(
            side=arrow.texts(SIDES).take(arrow.numbers(sides)),
            token=Encoded.of(vocabulary).array.take(arrow.numbers(tokens)),
            eligible=tally.eligible[tokens],
            seen=tally.seen.take(places),
            copied=tally.copied.take(places),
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
) -> list[Row]:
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
