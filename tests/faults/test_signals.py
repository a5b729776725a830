"""Stopping Marian and other long work, and losing the terminal."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import termios
import threading
from contextlib import suppress

import psutil
import pytest

from copylab.arrays.ragged import Ragged
from copylab.corpus.grammar import Grammar
from copylab.scoring import ter
from support import (
    COPYLAB,
    assert_whole,
    column,
    finish,
    has_ended,
    hear,
    import_pairs,
    outside_client,
    start,
    wait_for,
    write,
)

pytestmark = pytest.mark.slow

TRAIN = "system train s --train train --dev dev --preset tiny --no-guided-alignment --workers 1"
STUDY = """
[system.train.s]
train = "train"
dev = "dev"
preset = "tiny"
updates = 150
guided_alignment = false
workers = 1
[translate.out]
system = "s"
corpus = "dev"
"""


@pytest.fixture
def small(marian, lab):
    for name, count in (("train", 300), ("dev", 4)):
        import_pairs(lab, name, Grammar(seed=3).pairs("news", count))
    return lab


def family_with(process, program):
    """All of a process's descendants, once one of them is the program."""

    def found():
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
            return any(program in " ".join(member.cmdline()) for member in family) and family

    return wait_for(found)


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL], ids=lambda stop: stop.name)
def test_no_marian_is_left_behind(small, stop):
    process = start(*TRAIN.split())
    wait_for(
        lambda: (
            any(log.stat().st_size for log in small.path.glob("work/*/*.log"))
            or any(log.stat().st_size for log in small.path.glob("runs/*/marian.log"))
        )
    )
    family = family_with(process, "marian")
    process.send_signal(stop)
    outcome = finish(process)
    assert outcome.status == (-stop if stop == signal.SIGKILL else 130)
    assert "Traceback" not in outcome.err
    assert wait_for(lambda: all(map(has_ended, family)), seconds=30)
    assert small.system.list() == []
    assert_whole(small)


def test_ctrl_c_in_the_database_is_an_interruption_like_any_other(lab):
    main = threading.main_thread().ident
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for moment in range(30):
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(
                    0.02 + moment / 2_000, signal.pthread_kill, [main, signal.SIGINT]
                ).start()
                while True:
                    lab.runs.list()
    finally:
        signal.signal(signal.SIGINT, previous)
    with outside_client(lab):  # so the file was let go each time
        pass
    assert import_pairs(lab, "c").run == 1


def test_ctrl_c_does_not_wait_for_the_ter_of_a_long_segment(monkeypatch):
    main, released = threading.main_thread().ident, threading.Event()

    def deaf(*_):
        """As a compiled loop is."""
        assert threading.get_ident() != main
        signal.pthread_kill(main, signal.SIGINT)
        released.wait(60)

    monkeypatch.setattr(ter, "_edits", deaf)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            ter.edits(*[Ragged.from_rows([range(20_000)])] * 2)
    finally:
        signal.signal(signal.SIGINT, previous)
        released.set()


def test_a_signal_that_lands_in_a_finaliser_is_not_lost():
    program = """if True:
        import signal, time, weakref
        from copylab.runtime.stopping import stop_on_signals
        stop_on_signals()
        try:
            weakref.finalize({0}, signal.raise_signal, signal.SIGTERM)
            time.sleep(60)
        except KeyboardInterrupt:
            print("stopped")"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("stopped\n", "")


def test_a_stopped_command_does_not_wait_long_for_mlflow(lab, monkeypatch):
    import_pairs(lab, "c")
    lab.system.add("s", langs="en-de", command="sleep 600")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.delenv("COPYLAB_TRACKING")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "600")  # or the client may give up first
        process = start("translate", "s", "c")
        family = family_with(process, "sleep 600")
        process.terminate()
        outcome = finish(process)
    assert outcome.status == 130
    assert "no answer in 0.5 seconds. Run `copylab runs sync`" in outcome.err
    assert lab.runs.list()[-1].status == "interrupted"
    assert wait_for(lambda: all(map(has_ended, family)), seconds=30)


def test_what_a_command_has_started_ends_with_a_killed_copylab(lab):
    import_pairs(lab, "c")
    lab.system.add("s", langs="en-de", command=f"sh {write('s.sh', 'sleep 600 & wait')}")
    process = start("translate", "s", "c")
    family = family_with(process, "sleep 600")
    process.kill()
    assert finish(process).status == -signal.SIGKILL
    assert wait_for(lambda: all(map(has_ended, family)), seconds=30)


def test_an_experiment_resumes_marian_after_sigterm_and_outlives_its_terminal(small):
    def updates(run):
        return column(
            small, "SELECT step FROM metrics WHERE run = ? AND name = 'loss' ORDER BY 1", run
        )

    process = start("run", write("study.toml", STUDY))
    wait_for(lambda: updates(4))
    family = family_with(process, "marian")
    process.terminate()
    assert finish(process).status == 130
    assert all(map(has_ended, family))
    assert column(small, "SELECT status FROM runs WHERE run > 2") == ["interrupted"] * 2
    assert small.run("study.toml", dry_run=True).summary["steps"][0]["reason"] == "it resumes"

    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [*COPYLAB, "run", "study.toml"],
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
        start_new_session=True,
        preexec_fn=lambda: (hear(), fcntl.ioctl(0, termios.TIOCSCTTY)),
    )
    os.close(theirs)
    shown = b""
    while b"[1/2]" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)  # as when an SSH connection drops
    process.wait(300)
    assert set(column(small, "SELECT status FROM runs WHERE run > 4")) == {"finished"}
    assert updates(6) == [*range(25, 151, 25)]
    assert (small.runs.folder(6) / "marian.log").read_text().count("Up. 25 : Sen.") == 1
    assert small.translation.show("out").lines == 4
    assert_whole(small)
