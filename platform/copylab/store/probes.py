"""Reading the sentences of a probe, a page at a time."""

from array import array
from collections.abc import Mapping, Sequence

from copylab.model.records import MOST_SUBWORDS, Result
from copylab.model.sentences import Probed
from copylab.store.database import Connection, Database
from copylab.store.results import removed
from copylab.store.sentences import by_line

# What the sentences can be filtered by.
_EXACT = ("line", "context", "pos", "category", "casing", "template", "natural_word", "variant")
_TESTS = {name: f"{name} = ?" for name in _EXACT} | {
    "subwords": f"least(subwords, {MOST_SUBWORDS}) = ?",
    "copied": "(outcome IS NOT DISTINCT FROM 'copied') = ?",
    "outcome": "? IN (outcome, detail)",
}
_FETCHED = 10_000


def lines(db: Database, probe: Result, where: Mapping[str, object]) -> Sequence[int]:
    tests = "".join(f" AND {_TESTS[name]}" for name in where)
    query = f"SELECT line FROM store.probe_item WHERE data_id = ? {tests} ORDER BY line"

    def fetch(connection: Connection) -> Sequence[int]:
        found, cursor = array("i"), connection.execute(query, [probe.data_id, *where.values()])
        while rows := cursor.fetchmany(_FETCHED):
            found.extend(line for (line,) in rows)
        return found

    return db.ask(fetch)


def sentences(db: Database, probe: Result, lines: Sequence[int]) -> list[Probed]:
    columns = ", ".join(Probed._fields[1:])
    rows = db.ask(lambda c: by_line(c, "probe_item", probe.data_id, columns, lines))
    found = {row["line"]: Probed(**row) for row in rows}
    if len(found) < len(lines):
        raise removed(probe)
    return [found[line] for line in lines]


def words_and_templates(db: Database, probe: Result) -> list[tuple[str, str | None, str | None]]:
    """Each word that was tried, with its template and that template's tag."""
    query = "SELECT DISTINCT word, template, pos FROM store.probe_item WHERE data_id = ?"
    return db.rows(query, probe.data_id)
