"""A real `mlflow server` on loopback, which keeps the artifacts too."""

import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from copylab import Lab, LabError
from copylab.runs.mlflow.faults import Fault
from copylab.runtime.processes import child
from copylab.store.database import Database
from gateway import gateway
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


@pytest.fixture(scope="module")
def _five_runs(_empty_lab, tmp_path_factory):
    with Lab(shutil.copytree(_empty_lab, tmp_path_factory.mktemp("five") / "lab")) as lab:
        for name in "abcd":
            import_pairs(lab, name)
        with pytest.raises(LabError):
            lab.corpus.clean("e", "a", min_length=99)
    return lab.path


@pytest.fixture
def unsent(_five_runs):
    """A lab with four finished runs and a failed one, none of them in MLflow."""
    with Lab(shutil.copytree(_five_runs, "lab")) as lab:
        yield lab


@pytest.fixture
def proxy(server, monkeypatch):
    with gateway(server.address) as proxy:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://ada:s3cret@{proxy.address}")
        yield proxy


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a writer in this process would have slept."""
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setattr("copylab.runs.mlflow.calls.sleep", (waits := []).append)
    return waits


def written(lab, numbers, patient=True):
    """The faults of a writer in this process, which spares a start of MLflow."""
    from copylab.runs.mlflow.writer import Writer

    writer = Writer(Database(lab.path), "server", print if patient else None)
    return [writer.copy(number, finishing=True) for number in numbers]


def by_number(server):
    return sorted(server.runs(), key=lambda run: int(run.data.tags["copylab.run"]))


def files_of(server, run):
    return [file.path for file in server.client.list_artifacts(run.info.run_id)]


def test_bad_runs_do_not_block_the_others_and_a_later_sync_completes_them(
    server, proxy, unsent, cli
):
    def refuse(request):
        if "runs/search" in request and next(first, False):
            return 429, {"Retry-After": 1}, b""
        if "runs/create" in request and "corpus import b" in request:
            return 400, {}, b'{"error_code": "BAD_REQUEST", "message": "Not b, s3cret"}'
        return (500, {}, b"") if request.startswith("PUT") else None

    first, proxy.refuse = iter([True]), refuse
    outcome = cli("runs sync")
    store = f"http://{proxy.address}"
    assert outcome.status == 1
    assert [line for line in outcome.err.splitlines() if not line.startswith("Mirroring")] == [
        "MLflow: the server answered 429 Too Many Requests. Trying again in 1 second.",
        f"Error: Cannot mirror the artifacts of runs 1, 3, 4 to {store}: the server answered 500 "
        "Internal Server Error. The server's log gives the reason.",
        f"Cannot mirror run 2 to {store}: the server answered 400 Bad Request: BAD_REQUEST: "
        "Not b, ….",
        "A run without its artifacts has its status, parameters and metrics.",
        "Mirrored 1 other run.",
        "Run `copylab runs sync` again to send what is missing.",
    ]
    *imports, failed = by_number(server)
    assert [
        (run.info.status, run.data.params["langs"], run.data.metrics["lines"]) for run in imports
    ] == [("FINISHED", "en-de", 4)] * 3
    assert failed.info.status == "FAILED"
    proxy.refuse = lambda _: None
    assert unsent.runs.sync() == [1, 2, 3, 4]
    *imports, _ = by_number(server)
    assert [files_of(server, run) for run in imports] == [["summary.json"]] * 4
    for run in imports:
        assert len(run.inputs.dataset_inputs) == 2
        for metric in run.data.metrics:
            assert len(server.client.get_metric_history(run.info.run_id, metric)) == 1


def test_a_command_warns_that_its_artifacts_are_missing(server, proxy, lab, caplog):
    proxy.refuse = lambda request: (403, {}, b"") if request.startswith("PUT") else None
    with Lab(lab.path, tracking=True) as tracked:
        import_pairs(tracked, "a")
    assert (
        f"the artifacts of run 1 to http://{proxy.address}: the server answered 403" in caplog.text
    )
    assert [run.info.status for run in server.runs()] == ["FINISHED"]
    assert "MLflow lacks 1 run" in str(lab.doctor())


@pytest.mark.parametrize(
    ("location", "cause"),
    [("s3://bucket/runs", "needs the Python package boto3"), ("file/runs", "Not a directory")],
    ids=["s3", "folder"],
)
def test_a_store_that_the_client_writes_itself(server, unsent, waits, monkeypatch, location, cause):
    monkeypatch.setitem(sys.modules, "boto3", None)  # as if it were not installed
    blocker = write("file", "")  # which stops root too, as a read-only folder would not
    where = location if "://" in location else str(Path(location).absolute())
    server.client.create_experiment(os.environ["MLFLOW_EXPERIMENT_NAME"], where)
    [fault] = written(unsent, [1])
    assert (fault.scope, cause in fault.cause) == ("artifacts", True), fault
    assert [run.info.status for run in server.runs()] == ["FINISHED"]
    if location.startswith("file"):
        blocker.unlink()
        assert written(unsent, [1]) == [None]
        assert [files_of(server, run) for run in server.runs()] == [["summary.json"]]


def test_a_run_ends_even_if_a_part_of_it_is_refused(server, proxy, unsent, waits):
    proxy.refuse = lambda request: (413, {}, b"<html>") if "log-inputs" in request else None
    [fault] = written(unsent, [1])
    assert (fault.scope, fault.cause[:23]) == ("run", "the server answered 413")
    [run] = server.runs()
    assert (run.info.status, run.data.metrics["lines"]) == ("FINISHED", 4)
    assert files_of(server, run) == ["summary.json"]


def test_sync_repeats_each_kind_of_request_and_duplicates_nothing(server, proxy, unsent, waits):
    def refuse(request):
        kind = request.split()[1].partition("?")[0]
        if kind not in refused and "server-info" not in kind:
            refused.append(kind)
            return (408, 429, 502, 503, 504)[len(refused) % 5], {"Retry-After": 7}, b""
        return None

    refused, proxy.refuse = [], refuse
    assert written(unsent, [1]) == [None]
    assert waits == [7] * len(refused)
    assert len(refused) > 5
    [run] = server.runs()
    copy = server.client.download_artifacts(run.info.run_id, "summary.json", ".")
    assert Path(copy).read_text() == (unsent.runs.folder(1) / "summary.json").read_text()


@pytest.mark.parametrize(
    ("headers", "patient", "expected"),
    [
        ({}, True, [1, 2, 4, 8, 16]),
        ({"Retry-After": "soon"}, True, [1, 2, 4, 8, 16]),
        ({"Retry-After": 50}, True, [50, 50]),
        ({"Retry-After": 3600}, True, []),
        ({"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, True, []),
        ({"Retry-After": 1}, False, []),
    ],
)
def test_the_wait_for_a_busy_server_is_bounded(proxy, unsent, waits, headers, patient, expected):
    proxy.refuse = lambda _: (429, headers, b"")
    [fault] = written(unsent, [1], patient)
    assert (fault.scope, "429 Too Many Requests" in fault.cause) == ("store", True)
    assert (waits, len(proxy.requests)) == (expected, len(expected) + 1)


@pytest.mark.parametrize(
    ("refused", "status", "scopes", "tries"),
    [
        ("", 401, ["store"] * 4, 1),
        ("", 500, ["store"] * 4, 1),
        ("runs/create", 504, ["run", "run", "store", "store"], 3 * 6),
        ("PUT", 503, ["artifacts"] * 4, 3 * 6),
    ],
    ids=["login", "broken", "records", "artifacts"],
)
def test_a_store_that_is_down_is_not_tried_for_each_run(
    proxy, unsent, waits, refused, status, scopes, tries
):
    proxy.refuse = lambda request: (status, {}, b"") if refused in request else None
    assert [fault.scope for fault in written(unsent, [1, 2, 3, 4])] == scopes
    assert sum(refused in request for request in proxy.requests) == tries


def test_a_server_that_breaks_in_mid_sync_is_noticed_at_the_next_run(proxy, unsent, waits):
    def refuse(_):
        return (500, {}, b"") if any(r.startswith("PUT") for r in proxy.requests[:-1]) else None

    proxy.refuse = refuse
    cause = "the server answered 500 Internal Server Error. The server's log gives the reason"
    assert written(unsent, [1, 2, 3]) == [None, Fault("run", cause), Fault("store", cause)]


def test_https_to_a_port_without_tls(server, unsent, waits, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"https://ada:s3cret@{server.address}")
    cause = "the server does not use TLS on this port. Start MLFLOW_TRACKING_URI with http://"
    assert written(unsent, [1]) == [Fault("store", cause)]
