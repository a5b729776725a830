"""Comparing a lab's own MLflow store with its runs."""

import sqlite3
from collections import Counter
from contextlib import closing

STATUSES = {"finished": "FINISHED", "failed": "FAILED"}
RUNS = """SELECT value, runs.run_uuid, status FROM runs
          LEFT JOIN tags ON tags.run_uuid = runs.run_uuid AND key = 'copylab.uuid'"""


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
