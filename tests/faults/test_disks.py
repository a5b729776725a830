"""A disk that is really full, and one that is really read-only.

Each scenario runs in a mount namespace of its own, which needs no privileges on most Linuxes.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from copylab import Lab, LabError
from copylab.corpus.grammar import Grammar
from copylab.store.database import Database
from support import (
    COPYLAB,
    PAIRS,
    assert_whole,
    column,
    holdings,
    import_pairs,
    pairs_of,
    write_lines,
)

UNSHARE = ["unshare", "--map-root-user", "--mount"]


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


def command(line):
    return subprocess.run([*COPYLAB, *line.split()], capture_output=True, text=True)


def full_disk():
    Path("disk").mkdir()
    mount("-t", "tmpfs", "-o", "size=64m", "tmpfs", "disk")
    lab, filler = Lab(shutil.copytree("lab", "disk/lab")), Path("disk/filler")
    write_lines("big.tsv", map("\t".join, Grammar(seed=1).pairs("news", 15_000)))
    work = [
        lambda n: lab.corpus.import_(f"big-{n}", "big.tsv", langs="en-de", tokenized=True),
        lambda n: lab.select(f"s-{n}", pool=f"big-{n}", method="random", all=True),
        lambda n: lab.translation.import_("c", write_lines("out", [n] * 4), name=f"out-{n}"),
        lambda n: lab.compact(),
    ]
    failures = 0
    for free in (0, 20_000, 600_000):
        for do in work:
            before = holdings(lab)
            filler.write_bytes(bytes(shutil.disk_usage("disk").free - free))
            try:
                do(free)
            except (LabError, OSError) as error:
                assert "No space left" in str(error) or "MB free" in str(error), error
                failures += 1
            assert holdings(lab) >= before  # it can be read while the disk is full
            assert "running" not in {run.status for run in lab.runs.list()}
            filler.unlink()
            assert_whole(lab)
            do(free)
        assert lab.corpus.show(f"s-{free}").lines == 15_000
        for name in (f"s-{free}", f"big-{free}"):
            lab.corpus.remove(name)
        lab.compact()
    assert failures >= 7
    filler.write_bytes(bytes(shutil.disk_usage("disk").free))
    outcome = command("corpus clean x c --lab disk/lab")
    assert (outcome.returncode, "No space left" in outcome.stderr) == (1, True), outcome.stderr
    assert "Traceback" not in outcome.stderr


def read_only_disk():
    with Database(Path("lab").resolve()).write() as connection:  # as if it was copied in mid-run
        connection.execute("UPDATE store.run SET status = 'running' WHERE step = 'copies label'")
    mount("--bind", "-o", "ro", "lab", "lab")
    lab = Lab()
    assert pairs_of(lab, "c") == PAIRS
    assert [run.status for run in lab.runs.list()] == ["finished", "killed", "finished"]
    assert lab.corpus.reverse("r", "c").reused
    assert lab.doctor()["lab"]["problems"] == []
    assert lab.report("c").exists()
    for refused in (
        lab.compact,
        lambda: lab.corpus.clean("x", "c"),
        lambda: import_pairs(lab, "y"),
    ):
        with pytest.raises(LabError, match=r"is read-only\. Copy it"):
            refused()
    copy = Lab(shutil.copytree("lab", "copy"))
    copy.corpus.clean("x", "c")
    assert column(copy, "SELECT status FROM runs WHERE step = 'copies label'") == ["killed"]


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [full_disk, read_only_disk], ids=lambda one: one.__name__)
def test_nothing_is_lost_on_a(lab, scenario):
    trial = [*UNSHARE, "mount", "-t", "tmpfs", "tmpfs", "."]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs `unshare` and user namespaces, to mount a small disk")
    import_pairs(lab, "c")
    lab.copies.label("c")
    lab.corpus.reverse("r", "c")
    paths = os.pathsep.join(map(str, Path(__file__).parents[:2]))
    code = f"import test_disks; test_disks.{scenario.__name__}()"
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
