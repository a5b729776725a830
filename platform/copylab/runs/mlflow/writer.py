"""Copying runs from a lab to a tracking store. Copying a run twice changes nothing."""

import getpass
import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import count
from typing import Any, cast

from copylab.errors import LabError
from copylab.model.records import Run
from copylab.runs.mlflow import store
from copylab.runs.mlflow.direct import DirectTracker
from copylab.runs.mlflow.faults import Failure, Fault, plain_cause
from copylab.runs.mlflow.rest import Rest
from copylab.runs.mlflow.target import LOCAL, LOCAL_FILE
from copylab.runs.mlflow.tracker import UUID_TAG, Input, Measurement, Tracker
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
_BATCH = 1_000  # the metrics that MLflow takes in one request


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value))[:_MAX_VALUE_CHARACTERS]


def _key(name: str) -> str:
    """Replace what MLflow refuses in a name, which it also uses as a path."""
    return re.sub(r"[^\w/.-]|(?<![\w-])[./]|/$", "_", name)[:240]


def _params(values: Mapping[str, Any]) -> dict[str, str]:
    return {_key(name): _text(value) for name, value in values.items()}


class Writer:
    def __init__(self, db: Database, target: str, announce: Callable[[str], None] | None) -> None:
        """With `announce`, it waits for a busy server, and tells `announce` so."""
        self._db, self._target, self._announce = db, target, announce
        self._name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "copylab"
        self._location = (db.folder.mlflow / store.ARTIFACTS).as_uri() if target == LOCAL else None
        self._experiment: str | None = None
        self._ended: dict[int, Run] = {}
        self._ids: dict[int, str] = {}
        self._described: set[tuple[int, str]] = set()
        self._sent: dict[int, set[Point]] = defaultdict(set)
        self._store_rest, self._artifacts_rest = Rest(bool(announce)), Rest(bool(announce))

    def read_ahead(self, numbers: Sequence[int]) -> None:
        """One query for many runs is much quicker than one for each."""
        with suppress(LabError):  # `copy` will report it
            found = runs.among(self._db, numbers)
            self._ended = {run.run: run for run in found if run.status != "running"}

    def copy(self, number: int, finishing: bool) -> Fault | None:
        if cause := self._store_rest.cause:
            return Fault("store", cause)
        started = time.monotonic()
        try:
            self._experiment = self._experiment or self._tracker.call(self._find_experiment)
        except Failure as failure:
            self._store_rest.note(Failure(str(failure), final=True), started)
            return Fault("store", str(failure))
        try:
            fault = self._copy(number, finishing)
        except Exception as error:  # the lab's own, too
            failed = error if isinstance(error, Failure) else Failure(plain_cause(error))
            self._experiment = None  # the next run asks for it, and so learns if the store is down
            return Fault("store" if self._store_rest.note(failed, started) else "run", str(failed))
        self._store_rest.note(None, started)
        return fault

    @cached_property
    def _tracker(self) -> Tracker:
        if self._location:
            folder = self._db.folder
            direct = DirectTracker(folder.mlflow / LOCAL_FILE, folder.mlflow / store.ARTIFACTS)
            with locks.locked(folder.locks / "mlflow", lambda _: None):
                direct.call(store.prepare, self._location)
            if direct.call(direct.fits, self._name):
                return direct
        from copylab.runs.mlflow.client import ClientTracker

        return ClientTracker(self._announce)

    def _log(
        self,
        mirrored: str,
        metrics: Sequence[Measurement] = (),
        parameters: Mapping[str, str] | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> None:
        self._tracker.call(self._tracker.log, mirrored, metrics, parameters or {}, tags or {})

    def _find_experiment(self) -> str:
        # A deleted experiment keeps its name.
        names = (self._name if number == 1 else f"{self._name}-{number}" for number in count(1))
        found = (self._tracker.experiment(name, self._location) for name in names)
        return next(experiment.id for experiment in found if experiment.is_active)

    def _copy(self, number: int, finishing: bool) -> Fault | None:
        run = self._ended.pop(number, None) or runs.numbered(self._db, number)
        ending = finishing and run.status != "running"
        if number not in self._ids:
            self._ids[number] = self._id_of(run)
            if not ending:
                journal.note_mirror(self._db, number, self._ids[number], None)
        mirrored = self._ids[number]
        parts = [self._copy_parameters, self._copy_points, self._copy_inputs]
        parts += [self._copy_outcome, self._copy_table, self._end] if ending else []
        fault = None
        for part in parts:
            try:
                part(run, mirrored)
            except Failure as failure:
                if failure.slow:
                    raise
                fault = fault or Fault("run", str(failure))  # the other parts may still be taken
        if ending:
            # Last, so that the run has its status even if the upload hangs.
            unsent = self._copy_artifacts(run, mirrored)
            fault = fault or unsent
            journal.note_mirror(self._db, number, mirrored, None if fault else self._target)
            del self._sent[number]
        return fault

    def _id_of(self, run: Run) -> str:
        tags = {"copylab.run": str(run.run), "copylab.step": run.step}
        tags["mlflow.source.name"] = f"copylab {run.step}"
        if parent := run.experiment:
            tags[_PARENT] = self._ids.get(parent) or self._id_of(runs.numbered(self._db, parent))
        name = f"{run.step} {run.subject}"
        return self._tracker.call(self._found_or_made, run.uuid, name, run.started, tags)

    def _found_or_made(self, uuid: str, name: str, started: datetime, tags: dict[str, str]) -> str:
        assert self._experiment is not None
        tags = tags | {UUID_TAG: uuid, "mlflow.user": getpass.getuser()}
        # Another command's writer may be copying the same run, and MLflow would take both copies.
        with locks.transient(self._db.folder.locks / f"mlflow-{uuid}", lambda _: None):
            return self._tracker.find_run(self._experiment, uuid) or self._tracker.create_run(
                self._experiment, name, _milliseconds(started), tags
            )

    def _copy_parameters(self, run: Run, mirrored: str) -> None:
        if (run.run, "parameters") not in self._described:
            tags = {f"version.{name}": version for name, version in run.libraries.items()}
            self._log(mirrored, parameters=_params(run.parameters), tags=tags)
            self._described.add((run.run, "parameters"))

    def _copy_inputs(self, run: Run, mirrored: str) -> None:
        if (run.run, "inputs") not in self._described:
            self._tracker.call(self._tracker.log_inputs, mirrored, [*map(_dataset, run.inputs)])
            self._described.add((run.run, "inputs"))

    def _copy_points(self, run: Run, mirrored: str) -> None:
        sent = self._sent[run.run]
        points = [point for point in runs.points(self._db, run.run) if point not in sent]
        for start in range(0, len(points), _BATCH):
            batch = points[start : start + _BATCH]
            metrics = [
                Measurement(p.name, p.value, _milliseconds(p.recorded), p.step) for p in batch
            ]
            self._log(mirrored, metrics)
            sent.update(batch)

    def _copy_outcome(self, run: Run, mirrored: str) -> None:
        facts = {"status": run.status, "error": run.error, "reused_run": run.reused_run}
        tags = {f"copylab.{name}": _text(fact) for name, fact in facts.items() if fact}
        costs = {"seconds": run.seconds, "peak_memory": run.peak_memory}
        metrics = [Measurement(name, value, _ended(run)) for name, value in costs.items() if value]
        self._log(mirrored, metrics, tags=tags)

    def _copy_table(self, run: Run, mirrored: str) -> None:
        """Each row of an experiment's table is a nested run, which MLflow can compare and plot."""
        table = cast(Comparison | None, runs.summary(self._db, run)) if run.is_experiment else None
        ended = _ended(run)
        for at, row in enumerate(table["rows"] if table else ()):
            tags = {_PARENT: mirrored, "copylab.step": "result", "copylab.run": str(row["run"])}
            tags["copylab.transductive"] = _text(row["transductive"])
            uuid = f"{run.uuid}-{at}"
            run_id = self._tracker.call(self._found_or_made, uuid, row["name"], run.started, tags)
            self._tracker.call(self._tracker.end, run_id, "FINISHED", ended)
            metrics = [Measurement(_key(k), v, ended) for k, v in row["figures"].items()]
            params = _params({"label": row["label"]} | row["point"])
            self._log(run_id, metrics, params)

    def _end(self, run: Run, mirrored: str) -> None:
        self._tracker.call(self._tracker.end, mirrored, _STATUSES[run.status], _ended(run))

    def _copy_artifacts(self, run: Run, mirrored: str) -> Fault | None:
        folder, started = self._db.folder.artifacts(run.run), time.monotonic()
        failed = None
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            if cause := self._artifacts_rest.cause:
                return Fault("artifacts", cause)
            within = None if file.parent == folder else file.parent.relative_to(folder).as_posix()
            try:
                self._tracker.call(self._tracker.log_artifact, mirrored, file, within)
            except Failure as failure:
                failed = failure
                if failure.slow:  # else only this file may be at fault, as one that is too large
                    break
        self._artifacts_rest.note(failed, started)
        return Fault("artifacts", str(failed)) if failed else None


def _ended(run: Run) -> int:
    return _milliseconds(run.finished or run.started)


def _dataset(given: dict[str, Any]) -> Input:
    stored = "id" in given
    source = {"tags": {"name": given["name"]}} if stored else {"uri": given["name"]}
    return Input(
        given["name"][-500:],
        given["digest"][:_DIGEST_CHARACTERS],
        "code" if stored else "local",
        json.dumps(source),
        given["role"],
    )
