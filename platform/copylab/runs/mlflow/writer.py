"""A program that copies runs from a lab to a tracking store. No other process imports MLflow.

It reads `update RUN` and `finish RUN` from standard input, and answers the latter with a line that
is empty or says what went wrong. Copying a run twice changes nothing.
"""

import getpass
import json
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import redirect_stdout
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, cast

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from copylab.model.records import Run
from copylab.runs.mlflow import store
from copylab.runs.mlflow.target import LOCAL, without_secrets
from copylab.store import journal, locks, runs
from copylab.store.database import Database
from copylab.store.runs import Point
from copylab_schemas.summaries.experiments import Comparison

_STATUSES = {
    "finished": "FINISHED",
    "failed": "FAILED",
    "interrupted": "KILLED",
    "killed": "KILLED",
}
_PARENT = "mlflow.parentRunId"
_MAX_VALUE_CHARACTERS = 6_000
_DIGEST_CHARACTERS = 32  # MLflow takes 36 at most
# After a failure, pause for this many times the time that the failure took, up to a limit.
_REST, _MOST_REST_SECONDS = 10, 60


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value))[:_MAX_VALUE_CHARACTERS]


def _key(name: str) -> str:
    """Replace what MLflow refuses in a name, which it also uses as a path."""
    return re.sub(r"[^\w/.-]|(?<![\w-])[./]|/$", "_", name)[:240]


def _params(values: Mapping[str, Any]) -> list[Param]:
    return [Param(_key(name), _text(value)) for name, value in values.items()]


class Writer:
    def __init__(self, db: Database, target: str) -> None:
        self._db, self._target = db, target
        self._location = (db.folder.mlflow / store.ARTIFACTS).as_uri() if target == LOCAL else None
        self._ids: dict[int, str] = {}
        self._sent: dict[int, set[Point]] = defaultdict(set)

    @cached_property
    def _client(self) -> MlflowClient:
        if self._location:
            with locks.locked(self._db.folder.locks / "mlflow", lambda _: None):
                store.prepare(self._location)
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
        run_id = self._id_of(run)
        self._client.log_batch(
            run_id,
            params=_params(run.parameters),
            tags=[RunTag(f"version.{name}", version) for name, version in run.libraries.items()],
        )
        self._client.log_inputs(run_id, [_dataset(given) for given in run.inputs])
        return run_id

    def _id_of(self, run: Run) -> str:
        tags = {"copylab.run": str(run.run), "copylab.step": run.step}
        tags["mlflow.source.name"] = f"copylab {run.step}"
        if parent := run.experiment:
            tags[_PARENT] = self._ids.get(parent) or self._id_of(runs.numbered(self._db, parent))
        return self._found_or_made(run.uuid, f"{run.step} {run.subject}", run.started, tags)

    def _found_or_made(self, uuid: str, name: str, started: datetime, tags: dict[str, str]) -> str:
        client, tags = self._client, tags | {"copylab.uuid": uuid, "mlflow.user": getpass.getuser()}
        # One that was deleted in MLflow's interface is made again.
        found = client.search_runs([self.experiment], f"tags.`copylab.uuid` = '{uuid}'")
        run = (
            found[0]
            if found
            else client.create_run(self.experiment, _milliseconds(started), tags, name)
        )
        return str(run.info.run_id)

    def _copy_table(self, run: Run, parent: str, ended: int) -> None:
        """Each row of an experiment's table is a nested run, which MLflow can compare and plot."""
        table = cast(Comparison | None, runs.summary(self._db, run))
        for at, row in enumerate(table["rows"] if table else ()):
            tags = {_PARENT: parent, "copylab.step": "result", "copylab.run": str(row["run"])}
            tags["copylab.transductive"] = _text(row["transductive"])
            run_id = self._found_or_made(f"{run.uuid}-{at}", row["name"], run.started, tags)
            metrics = [Metric(_key(k), v, ended, 0) for k, v in row["figures"].items()]
            self._client.log_batch(run_id, metrics, _params({"label": row["label"]} | row["point"]))
            self._client.set_terminated(run_id, "FINISHED", ended)

    def _close(self, run: Run, mirrored: str) -> None:
        facts = {"status": run.status, "error": run.error, "reused_run": run.reused_run}
        tags = [RunTag(f"copylab.{name}", _text(fact)) for name, fact in facts.items() if fact]
        ended = _milliseconds(run.finished or run.started)
        costs = {"seconds": run.seconds, "peak_memory": run.peak_memory}
        metrics = [Metric(name, value, ended, 0) for name, value in costs.items() if value]
        self._client.log_batch(mirrored, metrics, tags=tags)
        if (artifacts := self._db.folder.artifacts(run.run)).is_dir():
            self._client.log_artifacts(mirrored, str(artifacts))
        if run.is_experiment:
            self._copy_table(run, mirrored, ended)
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
    text = " ".join(without_secrets(str(error), os.environ["MLFLOW_TRACKING_URI"]).split())
    if any(sign in text for sign in ("Max retries exceeded", "timed out", "Connection")):
        return "the server does not answer"
    return text[:300].rstrip(".") or type(error).__name__


def _serve(root: Path, target: str) -> None:
    writer, answers, fault, rest_until = Writer(Database(root), target), sys.stdout, "", 0.0
    with redirect_stdout(sys.stderr):
        for request in sys.stdin:
            verb, number = request.split()
            if (started := time.monotonic()) >= rest_until:
                try:
                    writer.copy(int(number), finishing=verb == "finish")
                    fault = ""
                except Exception as error:  # whatever the store's driver raises
                    fault, now = _fault(error), time.monotonic()
                    rest_until = now + min(_REST * (now - started), _MOST_REST_SECONDS)
            if verb == "finish":
                print(fault, file=answers, flush=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2])
