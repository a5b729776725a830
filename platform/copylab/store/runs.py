"""Reading run records."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from copylab.errors import LabError
from copylab.model.records import Run
from copylab.store import locks, results
from copylab.store.database import Connection, Database, records
from copylab.store.folder import Folder

if TYPE_CHECKING:
    from copylab.model.contents import Contents

_JSON_FIELDS = ("parameters", "inputs", "libraries", "request")


class Point(NamedTuple):
    name: str
    step: int
    value: float
    recorded: datetime


def measured_now(metrics: Mapping[str, float], step: int = 0) -> list[Point]:
    now = datetime.now(UTC)
    return [Point(name, step, float(value), now) for name, value in metrics.items()]


def read(
    connection: Connection, folder: Folder, condition: str = "true", *parameters: object
) -> list[Run]:
    """Read runs. One whose process has died is returned as killed, even in a read-only lab."""
    query = f"""
        WITH last AS (
            SELECT data_id, name, arg_max(value, step) AS value FROM store.metric GROUP BY ALL
        ), metrics AS (
            SELECT data_id, map(list(name ORDER BY name), list(value ORDER BY name)) AS metrics
            FROM last GROUP BY ALL
        )
        SELECT id AS run, metrics, step, subject, status, started, finished, parameters, inputs,
               libraries, seed, peak_memory, error, reused_run, mlflow_run_id, uuid, mirrored_to,
               experiment, request
        FROM store.run LEFT JOIN metrics ON data_id = id WHERE {condition} ORDER BY id"""
    rows = records(connection.execute(query, parameters))
    for row in rows:
        row |= {name: json.loads(row[name] or "null") for name in _JSON_FIELDS}
        row["metrics"] = row["metrics"] or {}
        # No run can end meanwhile, since it would have to write.
        if row["status"] == "running" and not locks.is_held(folder.run_lock(row["uuid"])):
            row["status"] = "killed"
    return [Run(**row) for row in rows]


def every(db: Database) -> list[Run]:
    return db.ask(lambda connection: read(connection, db.folder))


def numbered(db: Database, run: int) -> Run:
    found = db.ask(lambda connection: read(connection, db.folder, "id = ?", run))
    if not found:
        raise LabError(f"There is no run {run}. See `copylab runs list`.")
    return found[0]


def among(db: Database, numbers: Sequence[int]) -> list[Run]:
    return db.ask(lambda c: read(c, db.folder, "list_contains(?, id)", [*numbers]))


def options_and_keys(db: Database, step: str) -> tuple[list[list[str]], set[str]]:
    """Each set of parameter names that a step's runs have had, and their results' reuse keys."""
    query = """SELECT parameters, reuse_key FROM store.run LEFT JOIN store.result ON run_id = run.id
               WHERE step = ? ORDER BY run.id"""
    rows = db.rows(query, step)
    option_sets = dict.fromkeys(tuple(json.loads(parameters)) for parameters, _ in rows)
    return [*map(list, option_sets)], {key for _, key in rows}


def points(db: Database, run: int) -> list[Point]:
    query = "SELECT name, step, value, recorded FROM store.metric WHERE data_id = ? ORDER BY 2, 1"
    return [Point(*row) for row in db.rows(query, run)]


def curves(db: Database, run: int) -> dict[str, list[tuple[int, float]]]:
    """Each metric that was recorded along the way, as updates and values."""
    found: dict[str, list[tuple[int, float]]] = {}
    for name, step, value, _ in points(db, run):
        if step and math.isfinite(value):
            found.setdefault(name, []).append((step, value))
    return found


def summary(db: Database, run: Run) -> dict[str, Any] | None:
    """A run's summary, which outlasts its result. A failed experiment has one too."""
    file = db.folder.summary(run.run)
    ended_well = run.status == "finished" or (run.status == "failed" and run.is_experiment)
    return json.loads(file.read_bytes()) if ended_well and file.exists() else None


def members(db: Database, experiment: Run) -> list[Run]:
    """The runs that an experiment made or used; if it was cut short, those that it made."""
    if found := summary(db, experiment):
        numbers = [step["run"] for step in found["steps"]]
        return [run for run in every(db) if run.run in numbers]
    return [
        run for run in every(db) if (run.experiment, run.status) == (experiment.run, "finished")
    ]


def contents(db: Database) -> "Contents":
    from copylab.model.contents import Contents  # which light commands do not need

    return db.ask(
        lambda connection: Contents(read(connection, db.folder), results.read(connection))
    )
