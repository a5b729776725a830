"""Work on a real Dask cluster."""

import os
import shlex
import shutil
import signal
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from operator import attrgetter
from pathlib import Path

import psutil
import pytest

import dask_cluster
from copylab import Lab, LabError
from copylab.corpus.grammar import Grammar
from copylab.runs.cluster.connection import Cluster
from copylab.runs.cluster.executor import ClusterExecutor
from copylab.runs.cluster.placement import Request
from copylab.runs.hosts import ClusterHost, LocalHost
from copylab.runs.mlflow.target import LOCAL_FILE
from copylab.runtime.sites import Site
from copylab.runtime.work import no_progress
from copylab.steps.corpus import import_
from dask_cluster import dask
from support import (
    PAIRS,
    assert_whole,
    column,
    finish,
    free_port,
    has_ended,
    holdings,
    import_pairs,
    rows,
    scripted,
    start,
    wait_for,
    write,
    write_lines,
)

pytestmark = pytest.mark.slow

pytest.importorskip("distributed", reason="needs the extra `cluster`")

STUDY = f"""
[corpus.import.pool]
langs = "en-de"
file = "pool.tsv"
[corpus.generate.test]
pairs = 600
part = "test"
[corpus.tag.test]
[select.chosen]
pool = "pool"
for = "test"
sentences = 200
shards = 4
[system.add.rule]
langs = "en-de"
command = '''{scripted("titles")}'''
[translate.out]
system = "rule"
corpus = "test"
[system.train.phrase]
engine = "phrase"
train = "chosen"
dev = "test"
tuner = "none"
workers = 1
[system.tune.tuned]
system = "phrase"
dev = "test"
tuner = "mert"
iterations = 2
tune_lines = 20
[corpus.align.chosen]
[translate.phrases]
system = "tuned"
corpus = "test"
"""


@pytest.fixture(scope="module")
def _cluster(tmp_path_factory):
    with dask_cluster.running(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(_cluster):
    return dask_cluster.with_two_workers(_cluster)


def tasks_done(cluster):
    return cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)


def steps(lab):
    return {held for held in holdings(lab) if held[0] != "experiment"}


def test_results_equal_the_local_ones_and_workers_know_no_database(cluster, cli):
    write_lines("pool.tsv", map("\t".join, Grammar(seed=1).pairs("news", 2_000)))
    write("study.toml", STUDY)
    assert cli("run study.toml --lab local --workers 1").status == 0
    before = sum(tasks_done(cluster).values())
    assert cli("run study.toml --jobs 2 --scheduler", cluster.address).status == 0
    assert steps(Lab()) == steps(Lab("local"))
    query = "FROM selected ORDER BY rank"
    assert rows(Lab(), query) == rows(Lab("local"), query)
    curves = "SELECT name, step, value FROM metrics WHERE name LIKE 'weight%' ORDER BY ALL"
    assert rows(Lab(), curves) == rows(Lab("local"), curves) != []
    # The pool; tags; shards; the portions of two translations; training, tuning and alignment.
    assert sum(tasks_done(cluster).values()) - before == 1 + 2 + 4 + 2 + 2 + 3
    assert all(tasks_done(cluster).values())
    assert not any(cluster.client.run(lambda: "duckdb" in sys.modules).values())


def test_marians_outputs_and_attention_equal_the_local_ones(cluster, trained_copy):
    pairs = [*Grammar(seed=9).pairs("news", 600)]
    import_pairs(trained_copy, "long", [("", "leer"), *pairs])
    with Lab(shutil.copytree(trained_copy.path, "spread"), scheduler=str(cluster.file)) as lab:
        lab.translate("tiny", "long", name="t", beam=2)
    trained_copy.translate("tiny", "long", name="t", beam=2)
    assert len([*lab.runs.folder(lab.translation.show("t").run).glob("marian-*.log")]) == 2
    for query in ("FROM outputs ORDER BY ALL", "FROM attention ORDER BY ALL"):
        assert lab.arrow(query).read_all() == trained_copy.arrow(query).read_all()


def test_a_worker_that_is_killed_while_it_decodes_loses_nothing(cluster, lab):
    import_pairs(lab, "c", Grammar(seed=1).pairs("news", 1_100))
    pids = " ".join(str(worker.pid) for worker in cluster.workers)
    # The first call kills the worker that made it, which is the parent of its supervisor.
    script = f"""worker=$(ps -o ppid= -p $PPID); case " {pids} " in *" ${{worker##* }} "*)
        mkdir once && echo $$ > once/pid && kill -9 $worker && sleep 600;; esac; cat"""
    lab.system.add("s", langs="en-de", command=shlex.join(["sh", "-c", script]))
    with Lab(lab.path, scheduler=cluster.address) as spread:
        spread.translate("s", "c")
    assert sorted(worker.poll() or 0 for worker in cluster.workers) == [-signal.SIGKILL, 0]
    assert rows(lab, "SELECT count(*) FROM outputs WHERE output = source") == [(1_100,)]
    assert not psutil.pid_exists(pid := int(Path("once/pid").read_text())) or has_ended(
        psutil.Process(pid)
    )
    assert_whole(lab)


def test_each_batch_that_a_worker_finished_is_resumed(cluster, lab):
    """The first portion fails in its second batch, but only after the other portion is done."""
    import_pairs(lab, "c", [(str(number),) for number in range(1, 601)])
    script = """cat > in.$$; first=$(head -1 in.$$); echo $first >> sent
        if [ $first = 257 ] && mkdir once; then
            until [ $(ls lab/cache/*/*.inbox/*.json | wc -l) = 2 ]; do sleep 0.1; done; exit 1
        fi; cat in.$$"""
    command = shlex.join(["sh", "-c", script])
    lab.system.add("s", langs="en-de", command=command, batch_size=256, timeout=100)
    with Lab(lab.path, scheduler=cluster.address) as spread:
        with pytest.raises(LabError, match="exit status 1"):
            spread.translate("s", "c")
        spread.translate("s", "c")
    assert sorted(map(int, Path("sent").read_text().split())) == [1, 257, 257, 513]
    assert rows(lab, "SELECT count(*) FROM outputs WHERE output = source") == [(600,)]
    assert list(lab.path.glob("cache/*/*-*")) == []


def test_a_worker_that_is_killed_while_it_tokenises_loses_nothing(cluster, lab, monkeypatch):
    monkeypatch.setattr(import_, "_BATCH_LINES", 100)
    pairs = [*Grammar(seed=1).pairs("news", 3_000)]

    def kill(task, done, total):
        if task == "Tokenising" and done == 300:
            cluster.workers[0].kill()

    with Lab("spread", scheduler=cluster.address, progress=kill) as spread:
        assert import_pairs(spread, "c", pairs).digest == import_pairs(lab, "c", pairs).digest
    assert cluster.workers[0].wait() == -signal.SIGKILL


TRAINING = "system train s --train train --dev dev --preset tiny --no-guided-alignment --workers 1"
OFTEN = "--marian-options=--save-freq 20u --disp-freq 10u --mini-batch-words 200"


def start_training(lab, cluster, updates):
    import_pairs(lab, "train", Grammar(seed=1).pairs("news", 300))
    import_pairs(lab, "dev")
    arguments = [*TRAINING.split(), OFTEN, "--updates", updates, "--scheduler", cluster.address]
    return start(*arguments, "--lab", lab.path, env=os.environ | {"COPYLAB_TRACKING": "on"})


def marians(lab):
    def is_ours(process):
        with suppress(psutil.Error):
            return "--train-sets" in process.cmdline() and str(lab.path) in str(process.cmdline())

    return [*filter(is_ours, psutil.process_iter())]


def worker_of(marian, cluster):
    ancestors = {process.pid for process in marian.parents()}
    return next(worker for worker in cluster.workers if worker.pid in ancestors)


def losses_in_mlflow(lab):
    query = "SELECT step FROM metrics WHERE key = 'loss' ORDER BY step"
    address = f"{(lab.path / 'mlflow' / LOCAL_FILE).as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as store:
        return [step for (step,) in store.execute(query)]


def test_a_killed_workers_training_resumes_on_the_other(cluster, lab, marian):
    command = start_training(lab, cluster, 200)
    wait_for(lambda: [*lab.path.glob("work/training-*/model.npz.progress.yml")])
    [first] = marians(lab)
    first.suspend()
    assert wait_for(lambda: losses_in_mlflow(lab))[-1] < 200  # while it trains
    worker_of(first, cluster).kill()
    first.resume()
    outcome = finish(command)
    assert outcome.status == 0, outcome.err
    assert "The worker was lost" in outcome.err
    assert "Resuming from the last checkpoint" in outcome.err
    each_once = [*range(10, 201, 10)]
    assert column(lab, "SELECT step FROM metrics WHERE name = 'loss' ORDER BY step") == each_once
    assert losses_in_mlflow(lab) == each_once
    assert [*lab.path.glob("work/*")] == []
    assert_whole(lab)


def test_a_training_never_runs_twice_at_once_nor_after_its_command(cluster, lab, marian):
    """The scheduler gives up on a frozen worker, whose Marian goes on."""
    command = start_training(lab, cluster, 1_000_000)
    wait_for(lambda: [*lab.path.glob("work/training-*/model.npz.progress.yml")])
    [first] = marians(lab)
    frozen = worker_of(first, cluster)
    [address] = (at for at, pid in cluster.client.run(os.getpid).items() if pid == frozen.pid)
    frozen.send_signal(signal.SIGSTOP)
    first.suspend()  # so it cannot save its checkpoint and end
    cluster.client.sync(cluster.client.scheduler.unregister, address=address, stimulus_id="test")

    def is_waiting():
        events = cluster.client.get_events().values()
        return "Waiting for an earlier attempt" in str([*events])

    wait_for(is_waiting)
    assert marians(lab) == [first]
    first.resume()
    [second] = wait_for(lambda: (now := marians(lab)) != [first] and now)
    assert second != first
    frozen.kill()
    frozen.wait()
    command.kill()
    finish(command)
    wait_for(lambda: not marians(lab))


def test_a_workers_gpus_are_shared_out_and_without_any_a_training_stays_here(cluster, lab, caplog):
    def hosted(name):
        folder = Path(name).absolute()
        folder.mkdir()
        here = LocalHost(Site(no_progress, print, 1, "7"), folder / "lock", print)
        with closing(Cluster(cluster.address)) as connection:
            host = ClusterHost(connection, {}, Request(None, gpus=2), folder, here)
            return host.run(attrgetter("devices", "workers"))

    assert hosted("none") == ("7", 1)
    assert "No worker declares 2 GPUs" in caplog.text
    worker = cluster.start_worker("--resources", "GPU=4 CPU=8", threads=4)
    try:
        wait_for(lambda: len(cluster.client.nthreads()) == 3)
        with ThreadPoolExecutor() as threads:
            assert sorted(threads.map(hosted, "ab")) == [("0 1", 1), ("2 3", 1)]
    finally:
        worker.kill()


def test_a_worker_that_does_not_fit_is_named(cluster):
    connection = Cluster(cluster.address)
    executor = ClusterExecutor(connection, {})
    with pytest.raises(LabError, match=r"cannot see /no/lab\. Workers need the lab's folder"):
        list(executor.map(os.stat, ["/no/lab"]))
    executor._versions = {"sacremoses": "0.0.1"}
    with pytest.raises(LabError, match=r"has sacremoses 0\.2.*, and this machine has 0\.0\.1"):
        list(executor.map(abs, [1]))
    connection.close()


def test_a_scheduler_that_is_not_there_stops_an_experiment_before_it_starts(lab, cli, monkeypatch):
    monkeypatch.setattr("copylab.runs.cluster.connection._CONNECT_SECONDS", 0.3)
    write("study.toml", "[corpus.generate.c]\npairs = 1")
    for address in (f"tcp://127.0.0.1:{free_port()}", "scheduler.json"):
        outcome = cli("run study.toml --scheduler", address)
        assert (outcome.status, f"Cannot reach a Dask scheduler at {address}" in outcome.err) == (
            1,
            True,
        )
    assert lab.runs.list() == []


def test_it_waits_for_workers_and_says_when_the_scheduler_goes(lab, caplog):
    with ExitStack() as stack:
        scheduler = dask(stack, "scheduler", "--port", 0, "--scheduler-file", "s.json")
        wait_for(lambda: Path("s.json").exists() and Path("s.json").stat().st_size)
        threading.Thread(
            target=lambda: (
                wait_for(lambda: "Waiting for workers" in caplog.text) and scheduler.kill()
            )
        ).start()
        with Lab(lab.path, scheduler="s.json") as spread, pytest.raises(LabError, match="has gone"):
            import_pairs(spread, "c", PAIRS)
    assert_whole(lab)
