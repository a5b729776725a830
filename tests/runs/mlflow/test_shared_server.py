"""A real `mlflow server` on loopback, which keeps the artifacts too."""

import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from copylab import Lab
from copylab.runtime.processes import child
from support import column, free_port, import_pairs, listens, wait_for, write

pytestmark = pytest.mark.slow

STUDY = """
[corpus.generate.pool]
pairs = 100
[select.s]
pool = "pool"
method = "random"
sentences = [5, 10]
"""


@pytest.fixture(scope="module")
def _server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--backend-store-uri", "sqlite:///store.db", "--workers", "1"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with child(command, cwd=folder, env=environment, **quiet) as process:
        wait_for(lambda: listens(port))
        yield SimpleNamespace(pid=process.pid, address=f"127.0.0.1:{port}", folder=folder)


@pytest.fixture
def server(_server, monkeypatch, request):
    """Each test has an MLflow experiment of its own."""
    from mlflow import MlflowClient

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://ada:s3cret@{_server.address}")
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", request.node.name)
    client = MlflowClient(f"http://{_server.address}")

    def runs():
        return client.search_runs([client.get_experiment_by_name(request.node.name).experiment_id])

    yield SimpleNamespace(**vars(_server), client=client, runs=runs)
    os.killpg(_server.pid, signal.SIGCONT)


def assert_complete(server, lab):
    """Each run is there once, with each metric once, and so is each row of the table."""
    found = server.runs()
    [parent] = (run for run in found if "mlflow.parentRunId" not in run.data.tags)
    assert {run.data.tags.get("mlflow.parentRunId") for run in found} == {None, parent.info.run_id}
    assert {run.info.status for run in found} == {"FINISHED"}
    steps = Counter(run.data.tags["copylab.step"] for run in found)
    assert steps == {"run": 1, "corpus generate": 1, "select": 2, "result": 2}
    rows = [run for run in found if run.data.tags["copylab.step"] == "result"]
    assert {(run.data.params["sentences"], run.data.metrics["pairs"]) for run in rows} == {
        ("5", 5),
        ("10", 10),
    }
    assert {run.info.run_id for run in found if run not in rows} == {
        *column(lab, "SELECT mlflow_run_id FROM runs")
    }
    for run in found:
        assert all(
            len(server.client.get_metric_history(run.info.run_id, m)) == 1 for m in run.data.metrics
        )
    copy = server.client.download_artifacts(parent.info.run_id, "experiment.toml", ".")
    assert Path(copy).read_text() == STUDY


def test_a_sweep_is_nested_runs_and_no_password_is_kept(server, cli, monkeypatch):
    monkeypatch.setenv("COPYLAB_TRACKING", "on")
    outcomes = [cli(command) for command in (f"run {write('s.toml', STUDY)}", "runs show s", "ui")]
    assert "Warning" not in outcomes[0].err
    assert server.address in outcomes[-1].err
    assert "s3cret" not in repr(outcomes)
    assert_complete(server, Lab())
    assert not Path("lab/mlflow").exists()
    files = [path for top in (Path("lab"), server.folder) for path in top.rglob("*")]
    assert not [path for path in files if path.is_file() and b"s3cret" in path.read_bytes()]


def test_a_server_that_hangs_in_mid_run_costs_one_warning_and_sync_completes_it(server, caplog):
    def stop(task, done, total):
        if task == "Reading the pool" and not stopped:
            wait_for(lambda: column(lab, "SELECT mlflow_run_id FROM runs ORDER BY run")[-1])
            stopped.append(os.killpg(server.pid, signal.SIGSTOP))

    stopped = []
    with Lab("lab", tracking=True, progress=stop) as lab:
        lab.run(write("s.toml", STUDY))
        assert set(column(lab, "SELECT status FROM runs")) == {"finished"}
        [warning] = (
            record.getMessage() for record in caplog.records if record.levelname == "WARNING"
        )
        assert "3 runs are in the lab, but not in MLflow" in warning
        assert "the server does not answer" in warning  # so the client gave up by itself
        os.killpg(server.pid, signal.SIGCONT)
        assert lab.runs.sync() == [1, 3, 4]
    assert_complete(server, lab)


def test_sync_all_refills_a_server_that_has_lost_a_run(server, lab):
    for name in "ab":
        import_pairs(lab, name)
    lab.runs.sync()
    server.client.delete_run(lab.runs.show("b").mlflow_run_id)
    assert lab.runs.sync(all=True) == [1, 2]
    assert sorted(run.info.run_name for run in server.runs()) == [
        "corpus import a",
        "corpus import b",
    ]
