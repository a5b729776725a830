"""Finding the occurrences of a word or a context in a labelled corpus, copied or not."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.ragged import Array
from copylab.model.records import Result
from copylab.model.sentences import Concordance, Occurrence, Rate, TrainingData
from copylab.runtime.work import Progress
from copylab.store import bulk
from copylab.store.database import Database
from copylab.store.listings import rows_of, segments_of

LISTED = 10_000  # the longest list of copied occurrences, and of those not copied
_SCAN_LINES = 100_000


class _Gathered:
    def __init__(self) -> None:
        self._counts = [0, 0]
        self._listed: list[list[Occurrence]] = [[], []]

    def add(self, found: pa.Table, keep: Array | bool = True) -> None:
        lines, positions, copied = (_numbers(found, n) for n in ("line", "position", "copied"))
        for label, listed in enumerate(self._listed):
            at = np.flatnonzero((copied == label) & keep)
            self._counts[label] += len(at)
            at = at[np.lexsort((positions[at], lines[at]))][: LISTED - len(listed)]
            listed += map(Occurrence, lines[at].tolist(), positions[at].tolist())

    def has_all_of(self, rate: Rate) -> bool:
        wanted = rate.seen - rate.copied, rate.copied
        return all(
            len(have) >= min(n, LISTED) for have, n in zip(self._listed, wanted, strict=True)
        )

    @property
    def concordance(self) -> Concordance:
        return Concordance(Rate(sum(self._counts), self._counts[1]), *self._listed[::-1])


def _numbers(table: pa.Table, column: str) -> Array:
    return arrow.to_numpy(table[column])


def _ids(db: Database, corpus: Result, tokens: Collection[str]) -> dict[str, int]:
    query = "SELECT token, id FROM store.vocabulary WHERE data_id = ? AND token IN ?"
    return dict(db.rows(query, corpus.text_id, list(tokens)))


def _pairs(corpus: Result, labels: Result, side: str, within: str) -> str:
    return f"""(
        SELECT line, {side}_ids AS ids, {side}_copied AS labels
        FROM {segments_of(corpus, within)} JOIN {rows_of("label", labels, within)} USING (line))"""


def of_word(
    db: Database, training: TrainingData, side: str, word: str, rate: Rate, progress: Progress
) -> Concordance:
    """The rate is already known, so the scan can stop once both lists are full."""
    corpus, gathered = training.corpus, _Gathered()
    number = _ids(db, corpus, [word]).get(word)
    for first, last in bulk.line_ranges(corpus.lines, _SCAN_LINES):
        if gathered.has_all_of(rate):
            break
        progress("Looking for the word", first - 1, corpus.lines)
        query = f"""
            SELECT line, position, copied::INTEGER AS copied FROM (
                SELECT line, unnest(ids) AS id, unnest(labels) AS copied,
                       unnest(range(len(ids))) AS position
                FROM {_pairs(corpus, training.labels, side, f"BETWEEN {first} AND {last}")}
                WHERE list_contains(ids, $1)
            ) WHERE id = $1"""
        gathered.add(db.table(query, [number]))
    return gathered.concordance._replace(rate=rate)


def of_context(
    db: Database,
    training: TrainingData,
    side: str,
    context: Sequence[str],
    pos: str | None,
    progress: Progress,
) -> tuple[Concordance, Concordance | None]:
    """The eligible words after a context: all of them, and those tagged `pos`.

    The second is None if some of the words have no tag.
    """
    corpus, tags = training.corpus, training.tags if pos and side == "source" else None
    any_tag, this_tag, all_tagged = _Gathered(), _Gathered(), tags is not None
    ids = _ids(db, corpus, context)
    if not all(token in ids for token in context):
        return any_tag.concordance, None
    query = """SELECT v.id FROM store.word_count w JOIN store.vocabulary v USING (token)
               WHERE w.data_id = ? AND v.data_id = ? AND side = ? AND NOT eligible"""
    ineligible = _numbers(db.table(query, [training.labels.data_id, corpus.text_id, side]), "id")
    for first, last in bulk.line_ranges(corpus.lines, _SCAN_LINES):
        progress("Looking for the context", first - 1, corpus.lines)
        within = f"BETWEEN {first} AND {last}"
        tagged = f"LEFT JOIN {rows_of('tag', tags, within)} USING (line)" if tags else ""
        query = f"""
            SELECT line, position, id, copied::INTEGER AS copied,
                   coalesce((pos = $3)::INTEGER, -1) AS fits
            FROM (
                SELECT line, unnest(ids[:-3]) AS a, unnest(ids[2:-2]) AS b, unnest(ids[3:]) AS id,
                       unnest(labels[3:]) AS copied, unnest(range(2, len(ids))) AS position,
                       {"unnest(tags[3:])" if tags else "NULL::VARCHAR"} AS pos
                FROM {_pairs(corpus, training.labels, side, within)} {tagged}
                WHERE len(ids) > 2 AND list_contains(ids, $1) AND list_contains(ids, $2)
            ) WHERE a = $1 AND b = $2"""
        found = db.table(query, [*(ids[token] for token in context), pos])
        eligible, fits = ~np.isin(_numbers(found, "id"), ineligible), _numbers(found, "fits")
        any_tag.add(found, eligible)
        this_tag.add(found, eligible & (fits == 1))
        all_tagged &= not (fits[eligible] < 0).any()
    return any_tag.concordance, this_tag.concordance if all_tagged else None
