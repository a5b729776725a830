"""The only code that imports MLflow: a program that copies runs from a lab to a tracking store.

It reads `update RUN` and `finish RUN` from standard input, and answers the latter with a line that
is empty or says what went wrong. Copying a run twice changes nothing.
"""

import getpass
import json
import os
import sqlite3
import sys
import time
from collections import defaultdict
from contextlib import closing, redirect_stdout
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from copylab.records import Run
from copylab.runs.tracking import LOCAL, LOCAL_FILE, without_credentials
from copylab.store import journal, locks, runs
from copylab.store.database import Database
from copylab.store.runs import Point

_STATUSES = {
    "finished": "FINISHED",
    "failed": "FAILED",
    "interrupted": "KILLED",
    "killed": "KILLED",
}
_MAX_VALUE_CHARACTERS = 6_000
_DIGEST_CHARACTERS = 32  # MLflow takes 36 at most
_REST_SECONDS = 30  # after a failure, before a live run is tried again
_ARTIFACTS = "artifacts"


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value))[:_MAX_VALUE_CHARACTERS]


def _create_local_store() -> None:
    """Under another name first: a store that is left half-made can never be opened."""
    draft = Path(f"new-{LOCAL_FILE}")
    for stale in Path().glob(f"{draft}*"):
        stale.unlink()
    MlflowClient(f"sqlite:///{draft}").search_experiments(max_results=1)
    draft.rename(LOCAL_FILE)


def _mend_local_store(location: str) -> None:
    """MLflow stores absolute paths, so a copied lab would write into the original."""
    with closing(sqlite3.connect(LOCAL_FILE, timeout=60)) as store, store:
        moved = store.execute(
            """SELECT DISTINCT artifact_location FROM experiments
               WHERE artifact_location LIKE ? AND artifact_location != ?""",
            [f"%/{_ARTIFACTS}", location],
        )
        for (old,) in moved.fetchall():
            for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
                store.execute(
                    f"""UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)
                        WHERE substr({column}, 1, length(:old)) = :old""",
                    {"old": old, "new": location},
                )


class Writer:
    def __init__(self, db: Database, target: str) -> None:
        self._db, self._target = db, target
        self._location = (db.folder.mlflow / _ARTIFACTS).as_uri() if target == LOCAL else None
        self._ids: dict[int, str] = {}
        self._sent: dict[int, set[Point]] = defaultdict(set)

    @cached_property
    def _client(self) -> MlflowClient:
        if self._location:
            with locks.locked(self._db.folder.locks / "mlflow", lambda _: None):
                if not Path(LOCAL_FILE).exists():
                    _create_local_store()
                _mend_local_store(self._location)
        return MlflowClient()

    @cached_property
    def experiment(self) -> str:
        wanted = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "copylab"
        # A deleted experiment keeps its name.
        for name in (wanted if number == 1 else f"{wanted}-{number}" for number in count(1)):
            if (found := self._client.get_experiment_by_name(name)) is None:
                try:
                    return self._client.create_experiment(name, self._location)
                except MlflowException:
                    if (found := self._client.get_experiment_by_name(name)) is None:
                        raise  # else another process has just made it
            if found.lifecycle_stage == "active":
                return str(found.experiment_id)
        raise AssertionError

    def copy(self, number: int, finishing: bool) -> None:
        run = runs.numbered(self._db, number)
        if number not in self._ids:
            self._ids[number] = self._open(run)
            if not finishing:
                journal.note_mirror(self._db, number, self._ids[number], None)
        mirrored = self._ids[number]
        points = [
            point for point in runs.points(self._db, number) if point not in self._sent[number]
        ]
        metrics = [Metric(p.name, p.value, _milliseconds(p.recorded), p.step) for p in points]
        self._client.log_batch(mirrored, metrics)
        self._sent[number].update(points)
        if finishing and run.status != "running":
            self._close(run, mirrored)
            journal.note_mirror(self._db, number, mirrored, self._target)
            del self._sent[number]

    def _open(self, run: Run) -> str:
        client = self._client
        found = client.search_runs([self.experiment], f"tags.`copylab.uuid` = '{run.uuid}'")
        run_id: str = (found[0] if found else self._create(run)).info.run_id
        client.log_batch(
            run_id,
            params=[Param(name, _text(value)) for name, value in run.parameters.items()],
            tags=[RunTag(f"version.{name}", version) for name, version in run.libraries.items()],
        )
        client.log_inputs(run_id, [_dataset(given) for given in run.inputs])
        return run_id

    def _create(self, run: Run) -> Any:
        tags = {"copylab.uuid": run.uuid, "copylab.run": str(run.run), "copylab.step": run.step}
        tags |= {"mlflow.user": getpass.getuser(), "mlflow.source.name": f"copylab {run.step}"}
        name = f"{run.step} {run.subject}"
        return self._client.create_run(self.experiment, _milliseconds(run.started), tags, name)

    def _close(self, run: Run, mirrored: str) -> None:
        facts = {"status": run.status, "error": run.error, "reused_run": run.reused_run}
        tags = [RunTag(f"copylab.{name}", _text(fact)) for name, fact in facts.items() if fact]
        ended = _milliseconds(run.finished or run.started)
        costs = {"seconds": run.seconds, "peak_memory": run.peak_memory}
        metrics = [Metric(name, value, ended, 0) for name, value in costs.items() if value]
        self._client.log_batch(mirrored, metrics, tags=tags)
        if (artifacts := self._db.folder.artifacts(run.run)).is_dir():
            self._client.log_artifacts(mirrored, str(artifacts))
        self._client.set_terminated(mirrored, _STATUSES[run.status], ended)


def _dataset(given: dict[str, Any]) -> DatasetInput:
    stored = "id" in given
    source = {"tags": {"name": given["name"]}} if stored else {"uri": given["name"]}
    dataset = Dataset(
        given["name"][-500:],
        given["digest"][:_DIGEST_CHARACTERS],
        "code" if stored else "local",
        json.dumps(source),
    )
    return DatasetInput(dataset, [InputTag("mlflow.data.context", given["role"])])


def _fault(error: Exception) -> str:
    text = " ".join(without_credentials(str(error)).split())
    if any(sign in text for sign in ("Max retries exceeded", "timed out", "Connection")):
        return "the server does not answer"
    return text[:300].rstrip(".") or type(error).__name__


def _serve(root: Path, target: str) -> None:
    writer, answers, failed_at = Writer(Database(root), target), sys.stdout, -_REST_SECONDS * 1.0
    with redirect_stdout(sys.stderr):
        for request in sys.stdin:
            verb, number = request.split()
            fault = ""
            try:
                if verb == "finish" or time.monotonic() - failed_at > _REST_SECONDS:
                    writer.copy(int(number), finishing=verb == "finish")
            except Exception as error:  # whatever the store's driver raises
                fault, failed_at = _fault(error), time.monotonic()
            if verb == "finish":
                print(fault, file=answers, flush=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2])
