"""A lab's own store is written with SQL. MLflow's client says what the rows must be."""

import math
import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from copylab import Lab
from copylab.runs.mlflow import direct, store
from copylab.runs.mlflow.target import LOCAL
from copylab.runs.mlflow.tracker import UUID_TAG, Input, Measurement
from copylab.runs.mlflow.writer import Writer
from copylab.store.database import Database
from lab_contents import assert_mirrored
from support import import_pairs

pytestmark = pytest.mark.slow

_ID = re.compile(r"\b[0-9a-f]{32}\b")


def new_store(monkeypatch, folder):
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    store.prepare((folder / "artifacts").as_uri())
    return folder / "mlflow.db"


def contents(file):
    """Every table and artifact, with a number in the place of each random id."""
    with closing(sqlite3.connect(file)) as opened:
        opened.execute("UPDATE experiments SET creation_time = 0, last_update_time = 0")
        tables = opened.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {name: opened.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}
    ids = {row[0]: f"run {row[1]}" for row in rows["runs"]}
    ids |= {row[0]: f"dataset {row[2:4]}" for row in rows["datasets"]}
    ids |= {row[0]: f"{ids[row[2]]} of {ids[row[4]]}" for row in rows["inputs"]}
    rows["files"] = [(str(p), p.read_text()) for p in file.parent.rglob("*.txt")]

    def plain(row):
        return _ID.sub(lambda found: ids[found[0]], repr(row).replace(file.parent.name, ""))

    return {name: sorted(map(plain, own)) for name, own in rows.items()}


def exercise(tracker, folder, artifact):
    location = (folder / "artifacts").as_uri()
    experiment = tracker.experiment("copylab", location)
    assert tracker.experiment("copylab", location) == experiment == ("1", True)
    values = [(2, 5, 1), (9.5, 4, 1), (-3, 9, 0), (math.nan, 6, 2), (math.inf, 6, 0), (2, 5, 1)]
    inputs = [Input("t'", "ab", "code", "{}", role) for role in ("corpus", "train")]
    for name in ("score 'a'; --", "rank 日本"):
        assert tracker.find_run(experiment.id, name[:4]) is None
        run = tracker.create_run(experiment.id, name, 7, {UUID_TAG: name[:4], "mlflow.user": "me"})
        assert tracker.find_run(experiment.id, name[:4]) == run
        for status in ("running", "finished"):
            for count in range(1, len(values) + 1):
                metrics = [Measurement(f"m{count}", *value) for value in values[:count]]
                tracker.log(run, metrics, {"langs": "en-de", "empty": ""}, {"status": status})
            tracker.log_inputs(run, [*inputs, Input(name, "cd", "local", '{"uri": "f"}', "file")])
            tracker.log_artifact(run, artifact, None)
            tracker.log_artifact(run, artifact, "logs/old")
    tracker.end(run, "FAILED", 99)


def test_the_rows_and_files_are_those_that_mlflows_client_writes(tmp_path, monkeypatch):
    from copylab.runs.mlflow.client import ClientTracker

    (artifact := tmp_path / "output.txt").write_text("Danke.\n")
    ours, theirs = (new_store(monkeypatch, tmp_path / "a b" / name) for name in ("ours", "theirs"))
    tracker = direct.DirectTracker(ours, ours.parent / "artifacts")
    assert tracker.fits("copylab"), "If this test passes otherwise, add the schema to REVISIONS."
    assert not tracker.fits("Default")
    exercise(tracker, ours.parent, artifact)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{theirs}")
    exercise(ClientTracker(None), theirs.parent, artifact)
    written = contents(ours)
    assert written == contents(theirs)
    assert (len(written["latest_metrics"]), len(written["files"])) == (12, 4)


def test_an_experiment_with_its_artifacts_elsewhere_is_left_to_the_client(lab, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "Default")
    with Lab(lab.path, tracking=True) as tracked:
        import_pairs(tracked, "c")
    [run] = lab.runs.list()
    assert Path(lab.path, "mlflow/mlruns/0", run.mlflow_run_id, "artifacts/summary.json").exists()


def test_two_writers_that_copy_one_run_at_once_make_one_copy(lab, monkeypatch):
    """As `runs sync` and a command do, or the steps of one experiment with their parent run."""
    lab.corpus.generate("c", pairs=1)
    new_store(monkeypatch, lab.path / "mlflow")
    find, both_have_looked = direct.DirectTracker.find_run, threading.Barrier(2)

    def slow_find(*arguments):
        found = find(*arguments)
        with suppress(threading.BrokenBarrierError):
            both_have_looked.wait(1)
        return found

    monkeypatch.setattr(direct.DirectTracker, "find_run", slow_find)
    writers = [Writer(Database(lab.path), LOCAL, None) for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        assert [*threads.map(lambda writer: writer.copy(1, finishing=True), writers)] == [None] * 2
    assert_mirrored(lab)
