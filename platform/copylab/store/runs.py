"""Reading run records."""

import json
from datetime import datetime
from typing import NamedTuple

from copylab.errors import LabError
from copylab.records import Run
from copylab.store.database import Database

_FIELDS = (
    *("step", "subject", "status", "started", "finished", "parameters", "inputs", "libraries"),
    *("seed", "peak_memory", "error", "reused_run", "mlflow_run_id", "uuid", "mirrored_to"),
)
_JSON_FIELDS = ("parameters", "inputs", "libraries")


class Point(NamedTuple):
    name: str
    step: int
    value: float
    recorded: datetime


def _where(db: Database, condition: str, *parameters: object) -> list[Run]:
    rows = db.rows(
        f"""WITH last AS (
                SELECT data_id, name, arg_max(value, step) AS value FROM store.metric GROUP BY ALL
            ), metrics AS (
                SELECT data_id, map(list(name ORDER BY name), list(value ORDER BY name)) AS metrics
                FROM last GROUP BY ALL
            )
            SELECT id, metrics, {", ".join(_FIELDS)}
            FROM store.run LEFT JOIN metrics ON data_id = id WHERE {condition} ORDER BY id""",
        *parameters,
    )
    found = []
    for run, metrics, *values in rows:
        record = dict(zip(_FIELDS, values, strict=True))
        record |= {name: json.loads(record[name]) for name in _JSON_FIELDS}
        found.append(Run(run=run, metrics=metrics or {}, **record))
    return found


def every(db: Database) -> list[Run]:
    return _where(db, "true")


def numbered(db: Database, run: int) -> Run:
    found = _where(db, "id = ?", run)
    if not found:
        raise LabError(f"There is no run {run}. See `copylab runs list`.")
    return found[0]


def points(db: Database, run: int) -> list[Point]:
    query = "SELECT name, step, value, recorded FROM store.metric WHERE data_id = ? ORDER BY 2, 1"
    return [Point(*row) for row in db.rows(query, run)]
