"""`run --jobs` and `--devices`."""

import io
import shlex
import signal
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from copylab import Lab, LabError, UsageError
from copylab.model.step_states import StepState
from copylab.runs.experiments import dispatch
from copylab.runs.experiments.sharing import Demand, Machine
from copylab.runs.mlflow.mirror import Mirror
from copylab.steps.scores.score import ScoreStep
from copylab_cli import step_table
from support import (
    assert_whole,
    column,
    finish,
    has_ended,
    holdings,
    import_pairs,
    rows,
    start,
    wait_for,
    write,
)

STUDY = """
[corpus.generate.pool]
pairs = 300
[corpus.generate.test]
pairs = 20
part = "test"
[select.sample]
pool = "pool"
method = "random"
sentences = 100
seed = [1, 2]
[system.train.tiny]
train = "sample"
dev = "test"
preset = "tiny"
updates = 5
guided_alignment = false
[translate.out]
system = "tiny"
corpus = "test"
beam = 1
[score.out]
lowercase = [true, false]
[coverage.sample]
test = "test"
"""


def shell(script):
    return shlex.join(["sh", "-c", script])


def translating(*scripts):
    """An experiment in which each shell script translates the corpus `c`."""
    tables = (
        f"[system.add.s{n}]\nlangs = 'en-de'\ncommand = '''{shell(script)} '''\n"
        f"[translate.t{n}]\nsystem = 's{n}'\ncorpus = 'c'\nreuse = true\n[score.t{n}]\n"
        for n, script in enumerate(scripts)
    )
    return write("study.toml", "".join(tables))


@pytest.mark.slow
def test_results_and_views_equal_those_of_a_serial_run(marian):
    file = write("study.toml", STUDY)
    with Lab("serial") as serial, Lab("lab", tracking=True) as lab:
        serial.run(file)
        result = lab.run(file, jobs=2)
        assert {
            held for held in holdings(lab) ^ holdings(serial) if held[0] != "experiment"
        } == set()
        query = "SELECT * EXCLUDE (run) FROM scores ORDER BY ALL"
        assert rows(lab, query) == rows(serial, query)
        assert lab.run(file).run == result.run
        assert lab.runs.sync() == []
        assert set(column(lab, "SELECT experiment FROM runs")) == {None, result.run}
        assert_whole(lab)


@pytest.mark.slow
def test_steps_overlap_and_one_that_fails_or_dies_stops_only_what_needs_it(lab, monkeypatch):
    import_pairs(lab, "c")
    mirrored = []
    monkeypatch.setattr(Mirror, "finish", lambda _, *runs, wait: mirrored.extend(runs))
    meeting = "touch {}; until [ -e {} ]; do sleep 0.1; done; cat"
    killing = "kill -9 $(ps -o ppid= -p $PPID); sleep 60"  # the parent of its supervisor
    file = translating(meeting.format("a", "b"), meeting.format("b", "a"), "exit 4", killing)
    with pytest.raises(LabError, match="2 steps failed, and 2 could not start") as failure:
        lab.run(file, jobs=2)
    assert "exit status 4" in str(failure.value)
    assert "translate t3: Its process ended with signal SIGKILL" in str(failure.value)
    assert column(lab, "SELECT DISTINCT translation FROM scores ORDER BY 1") == ["t0", "t1"]
    assert column(lab, "SELECT run FROM runs WHERE status = 'killed'")[0] in mirrored
    assert_whole(lab)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGTERM, "interrupted"), (signal.SIGKILL, "killed")]
)
def test_a_stopped_experiment_leaves_no_process_and_resumes(lab, stop, status):
    import_pairs(lab, "c")
    file = translating(*(f"[ -e {n} ] || {{ touch {n}; sleep 600; }}; cat" for n in "ab"))
    command = start("run", file, "--jobs", 2)
    wait_for(lambda: Path("a").exists() and Path("b").exists())
    children = psutil.Process(command.pid).children(recursive=True)
    command.send_signal(stop)
    assert "Traceback" not in finish(command).err
    wait_for(lambda: all(map(has_ended, children)))
    assert [run.status for run in lab.runs.list() if run.step == "translate"] == [status] * 2
    lab.run(file)
    assert_whole(lab)


@pytest.mark.slow
def test_each_step_that_can_use_a_gpu_has_one_to_itself(lab, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    import_pairs(lab, "c")
    for name in "abc":
        lab.translation.import_("c", [f"{name} {n}" for n in range(4)], name=name)
    script = """gpu=$CUDA_VISIBLE_DEVICES; mkdir busy-$gpu || exit 1; touch seen-$gpu
        until [ -e seen-5 -a -e seen-7 ]; do sleep 0.1; done; sed s/.*/$gpu/; rmdir busy-$gpu"""
    tables = (f"[score.{n}]\nmetric_command = '''gpu={shell(script)} '''\n" for n in "abc")
    lab.run(write("study.toml", "".join(tables)), jobs=3, devices="5,7")
    assert set(column(lab, "SELECT score FROM imported_scores WHERE metric = 'gpu'")) == {5, 7}


def test_steps_that_make_or_use_a_corpus_s_annotations_keep_their_order(lab, monkeypatch):
    def predecessors(due):
        for node, earlier in real(due).items():
            after[str(node)] = {*map(str, earlier)}
        raise LabError("Enough.")

    real, after = dispatch._predecessors, {}
    monkeypatch.setattr(dispatch, "_predecessors", predecessors)
    import_pairs(lab, "c")
    study = """
        [corpus.augment.more]
        corpus = "c"
        method = "names"
        pairs = 2
        [select.sample]
        pool = "c"
        method = "random"
        sentences = 2
        [copies.label.c]
        min_characters = 2
    """
    with pytest.raises(LabError, match="Enough"):
        lab.run(write("study.toml", study), jobs=2)
    # Else augmenting could publish the default labels after those that the file asks for.
    assert after["copies label c"] == {"corpus augment more"}
    assert after["select sample"] == set()


def test_an_estimate_that_fails_does_not_end_the_experiment(lab, monkeypatch):
    import_pairs(lab, "c")
    lab.translation.import_("c", list("abcd"), name="t")
    monkeypatch.setattr(ScoreStep, "needs", lambda *_: Path("missing").stat())
    lab.run(write("study.toml", "[score.t]"))
    assert column(lab, "SELECT DISTINCT translation FROM scores") == ["t"]


def test_devices_that_cannot_work_are_refused_before_any_step(lab):
    file = write("study.toml", STUDY.replace("updates = 5", "devices = '0 1'"))
    with pytest.raises(LabError, match="devices is '0 1', but --devices names only 1 GPU"):
        lab.run(file, devices="3")
    for wrong in ("0 0", "gpu0"):
        with pytest.raises(UsageError, match="different GPU numbers"):
            lab.run(file, devices=wrong)
    assert lab.runs.list() == []


demands = st.builds(
    Demand, st.none() | st.integers(0, 9), st.integers(0, 20), st.integers(0, 2), st.just(())
)


@given(st.lists(st.tuples(demands, st.integers(1, 4), st.booleans())))
def test_no_core_byte_or_gpu_is_given_twice_and_an_idle_machine_takes_any_step(events):
    machine = Machine(4, 16, ["0", "3"])
    for demand, rivals, one_ends in events:
        was_idle = not machine.shares
        assert machine.take(demand, rivals) or not was_idle
        cores, memory, gpus = zip(*machine.shares, strict=True)
        assert (sum(cores) <= 4, sum(memory) <= 16) == (True, True)
        assert sorted(every := [gpu for own in gpus for gpu in own]) == sorted(set(every))
        if one_ends:
            machine.give_back(machine.shares[0])


def test_free_cores_are_shared_evenly_and_a_named_gpu_is_waited_for():
    machine = Machine(8, 0, [])
    assert [machine.take(Demand(None), rivals).cores for rivals in (3, 2, 1)] == [2, 3, 3]
    assert str(machine.take(Demand(0, named_gpus=("1",)), 1)) == "cluster, GPU 1"
    assert machine.take(Demand(0, named_gpus=("0", "1")), 1) is None


def test_a_short_terminal_keeps_the_running_and_failed_steps_as_plain_text():
    steps = [StepState(f"score old-{n}", "done") for n in range(30)]
    steps += [
        StepState("translate [b]x", "running", "2 cores", task="Translating", done=5, total=9)
    ]
    steps += [StepState("rank all"), StepState("score \x1b[2J", "failed")]
    console = Console(file=io.StringIO(), width=80)
    console.print(step_table.table(steps, rows=3, width=80))
    _, running, waiting, failed, tally = console.file.getvalue().splitlines()
    assert running.split() == "translate [b]x running 2 cores Translating: 5 of 9".split()
    assert (waiting.split()[-1], failed.split()[-1], "\x1b" in failed) == (
        "waiting",
        "failed",
        False,
    )
    assert tally.strip() == "1 running, 1 failed, 1 waiting, 30 done"
