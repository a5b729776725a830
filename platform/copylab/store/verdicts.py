"""Storing the user's verdicts on findings."""

from collections.abc import Collection, Mapping

from copylab.model.review import Verdict
from copylab.store.database import Database


def unknown(db: Database, ids: Collection[str]) -> list[str]:
    """The ids that neither a finding nor a verdict has."""
    query = """SELECT id FROM (SELECT unnest(?::VARCHAR[]) AS id)
               ANTI JOIN store.finding f ON f.key = id ANTI JOIN store.verdict v ON v.key = id"""
    return sorted(key for (key,) in db.rows(query, [*ids]))


def write(db: Database, verdicts: Mapping[str, Verdict | None]) -> None:
    """Store them in one transaction. None takes a verdict back."""
    given = {key: verdict for key, verdict in verdicts.items() if verdict}
    with db.write() as connection:
        if taken_back := [key for key in verdicts if key not in given]:
            connection.execute("DELETE FROM store.verdict WHERE key IN ?", [taken_back])
        if given:
            connection.execute(
                """INSERT OR REPLACE INTO store.verdict (key, verdict, decided)
                   SELECT unnest(?), unnest(?), now()""",
                [[*given], [*given.values()]],
            )
