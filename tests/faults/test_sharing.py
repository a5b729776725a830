"""Many commands at once, and a program that does not let go. COPYLAB_CROWD sets how many."""

import os
import shlex
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from copylab import Lab
from copylab.store import database
from copylab_schemas import FORMAT_VERSION
from killing import perform
from lab_contents import assert_mirrored, contents
from support import (
    PAIRS,
    assert_whole,
    finish,
    import_pairs,
    outside_client,
    rows,
    scripted,
    start,
    unpack,
    wait_for,
    write,
    write_lines,
)

pytestmark = pytest.mark.slow

CROWD = int(os.environ.get("COPYLAB_CROWD", "6"))
# A line is repeated as often as the crowd needs. With {n}, each repeat is a different step.
IN_ANY_LAB = [
    "corpus import same ../pairs.tsv --langs en-de",
    "corpus import same ../pairs.tsv --langs en-de",
    "run ../study.toml",
    "run ../study.toml",
    "corpus generate made-{n} --pairs {n}",
    "runs sync",
    "sql 'SELECT count(*) FROM pairs'",
    "system add cat-{n} --langs en-de --command cat --timeout {n}",
    "runs list",
    "compact",
    "corpus list",
]
IN_A_FULL_LAB = [
    "select chosen-{n} --pool pool --for test --sentences {n} --workers 1",
    "copies stats dev",
    "translate phrase dev --workers 1",
    "score phrase.test --lowercase",
    "doctor",
]
STARTS = ["nothing", "format-2", *[f"format-{FORMAT_VERSION}"] * (CROWD > 6)]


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


def computed(lab):
    runs = (run for run in lab.runs.list() if not run.reused_run)
    return Counter((run.step, run.subject, run.status) for run in runs)


@pytest.mark.parametrize("stored", STARTS)
def test_commands_at_once_do_what_they_do_one_by_one(stored, record_property):
    write("pairs.tsv", "a\tx\n")
    write("study.toml", "[corpus.generate.g]\npairs = 3\npart = 'dev'")
    kinds = cycle(IN_ANY_LAB + IN_A_FULL_LAB * (stored != "nothing"))
    lines = [line.format(n=n) for n, line in enumerate(islice(kinds, CROWD), 1)]
    for folder in ("together", "alone"):
        Path(folder).mkdir()
        if stored != "nothing":
            unpack(stored, folder)
    tracked = os.environ | {"COPYLAB_TRACKING": "on"}
    started = time.monotonic()
    processes = [start(*shlex.split(line), cwd="together", env=tracked) for line in lines]
    outcomes = [*map(finish, processes)]
    record_property("seconds", time.monotonic() - started)
    write_lines("said", (one.err for one in outcomes))
    for line, (status, _, err) in zip(lines, outcomes, strict=True):
        is_early = stored == "nothing" and "There is no lab" in err  # a reader makes none
        assert (status, "runs sync` later" in err) == (int(is_early), False), (line, err)
    assert sum("Upgrading the lab" in one.err for one in outcomes) == (stored == "format-2")
    with chdir("alone"):
        assert {perform(line) for line in lines if line not in ("runs sync", "doctor")} == {0}
    together, alone = Lab("together/lab"), Lab("alone/lab")
    assert_whole(together)
    assert contents(together) == contents(alone)
    assert computed(together) == computed(alone)  # so no step was computed twice
    assert_mirrored(together)
