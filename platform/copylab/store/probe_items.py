"""Reading all items of a probe. The browser's first screen must not import Arrow."""

from collections.abc import Iterator

from copylab.diagnosis.sorting import Item
from copylab.model.records import Result
from copylab.store import bulk, corpora
from copylab.store.database import Database, Row
from copylab_schemas.summaries.probes import TrainingFacts


def read(db: Database, probe: Result) -> Iterator[Item]:
    for first, last in bulk.line_ranges(probe.lines, corpora.READ_LINES):
        table = bulk.read_lines(db, "probe_item", probe, ", ".join(Item._fields), first, last)
        yield from map(Item, *(column.to_pylist() for column in table.columns))


def units(db: Database, probe: Result) -> list[Row]:
    """The `context` and `word` that each sentence shares with others.

    A literal is new in each sentence, so only its test line is shared. Without --train, each
    template is a context of its own.
    """
    train = probe.summary_as(TrainingFacts).get("train")
    context = "context" if train else "coalesce(template, context)"
    columns = f"""
        coalesce(test_line::VARCHAR, {context}, '') AS context,
        CASE WHEN test_line IS NULL THEN coalesce(natural_word, word) ELSE '' END AS word"""
    rows: list[Row] = bulk.read_all(db, "probe_item", probe, columns).to_pylist()
    return rows
