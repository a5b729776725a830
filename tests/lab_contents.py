"""What a lab and its MLflow store hold, to compare one that was disturbed with one that was not."""

import sqlite3
from collections import Counter
from contextlib import closing

from copylab.store import upkeep

# A system's files may differ from one training to the next, and a table names its runs.
RESULTS = """
    SELECT kind, name, if(kind IN ('system', 'experiment'), '', digest) FROM store.result
    WHERE coalesce(name, '') NOT LIKE '%~%'"""
ROWS = " UNION ALL ".join(
    f"""SELECT data_id, '{table}', count(*), sum(hash(*COLUMNS(* EXCLUDE data_id)))
        FROM store.{table} GROUP BY data_id"""
    for table in upkeep.BULK_TABLES
)
STATUSES = {"finished": "FINISHED", "failed": "FAILED"}
RUNS = """SELECT value, runs.run_uuid, status FROM runs
          LEFT JOIN tags ON tags.run_uuid = runs.run_uuid AND key = 'copylab.uuid'"""


def contents(lab):
    """Each result, a hash of its rows in each table, and the verdicts. Then the rows of none."""
    db = lab._core.db
    if not db.folder.database.exists():
        return set(), []
    with db.in_bursts():
        names = db.rows("SELECT data_id, coalesce(name, '') FROM store.result")
        shown, hashes = {number for number, name in names if "~" not in name}, db.rows(ROWS)
        held = {
            *db.rows(RESULTS),
            *db.rows("SELECT key, verdict FROM store.verdict"),
        }
    held |= {row[1:] for row in hashes if row[0] in shown}
    return held, [row for row in hashes if row[0] not in dict(names)]


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


def assert_mirrored(lab):
    """Each run is there once, with its status, parameters, metrics and files."""
    points = Counter(run for (run,) in lab._core.db.rows("SELECT data_id FROM store.metric"))
    with closing(sqlite3.connect(lab.path / "mlflow" / "mlflow.db")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        copies = store.execute(RUNS).fetchall()
        assert max(Counter(uuid for uuid, _, _ in copies).values(), default=1) == 1
        for run in lab.runs.list():
            copy = run.mlflow_run_id
            assert (run.uuid, copy, STATUSES.get(run.status, "KILLED")) in copies
            [counts] = store.execute(
                """SELECT (SELECT count(*) FROM params WHERE run_uuid = :run),
                          (SELECT count(*) FROM metrics
                           WHERE run_uuid = :run AND key NOT IN ('seconds', 'peak_memory'))""",
                {"run": copy},
            )
            assert counts == (len(run.parameters), points[run.run])
            artifacts = lab.path / "mlflow" / "artifacts" / copy / "artifacts"
            assert files(artifacts) == files(lab.runs.folder(run.run))
