"""Many commands at once, and a program that does not let go."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from copylab import Lab
from copylab.store import database
from support import (
    PAIRS,
    assert_whole,
    column,
    finish,
    import_pairs,
    outside_client,
    rows,
    scripted,
    start,
    wait_for,
    write,
)

pytestmark = pytest.mark.slow


def test_a_finished_result_waits_for_hours_for_another_program(lab, monkeypatch, caplog):
    import_pairs(lab, "c")
    lab.system.add("s", langs="en-de", command=scripted("all", "log", 0))
    retries = []  # each moves the database's clock on by an hour
    clock = SimpleNamespace(
        monotonic=lambda: time.monotonic() + 3600 * len(retries),
        sleep=lambda seconds: retries.append(time.sleep(seconds)),
    )
    monkeypatch.setattr(database, "time", clock)
    with ThreadPoolExecutor(1) as thread:
        translating = thread.submit(lab.translate, "s", "c")
        wait_for(Path("log.waiting").exists)
        with outside_client(lab) as client:
            write("log.go", "")
            wait_for(lambda: len(retries) > 5)
            assert f"Waiting for process {client.pid}" in caplog.text
            assert not translating.done()
        assert translating.result().lines == len(PAIRS)
    assert rows(lab, "SELECT count(*) FROM outputs") == [(len(PAIRS),)]
    assert Path("log").read_text().count("\n") == len(PAIRS)  # none was translated twice
    assert_whole(lab)


def test_eight_commands_at_once_on_a_new_lab():
    tracked = os.environ | {"COPYLAB_TRACKING": "on"}
    files = [write(f"{name}.tsv", f"{name}\tx\n") for name in "abc"]
    write("study.toml", "[corpus.generate.g]\npairs = 3")
    processes = [
        *(start("corpus", "import", f.stem, f, "--langs", "en-de", env=tracked) for f in files),
        start("corpus", "import", "a", "a.tsv", "--langs", "en-de"),
        start("corpus", "generate", "h", "--pairs", 2),
        start("system", "add", "s", "--langs", "en-de", "--command", "cat"),
        start("run", "study.toml"),
        start("run", "study.toml"),
    ]
    for outcome in map(finish, processes):
        assert (outcome.status, "MLflow" in outcome.err) == (0, False), outcome.err
    lab = Lab()
    assert sorted(column(lab, "SELECT subject FROM runs")) == [*"abcghs", "study"]
    assert column(lab, "SELECT source FROM pairs WHERE target = 'x' ORDER BY 1") == ["a", "b", "c"]
    assert all(lab.runs.show(name).mlflow_run_id for name in "bc")
    assert_whole(lab)
