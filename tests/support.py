"""Helpers that tests share."""

import json
import shlex
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from copylab import Lab
from copylab.lab import doctor
from copylab.runtime.work import no_progress
from copylab.store import results
from copylab.store.database import Database
from copylab.systems.marian import program

COPYLAB = [sys.executable, "-m", "copylab_cli"]

PAIRS = [
    ("Mrs June met Obama in June.", "Frau June traf Obama im Juni."),
    ("The Union has 2016 members.", "Die Union hat 2016 Mitglieder."),
    ("It was in Berlin.", "Es war in Berlin, was sonst."),
    ("Thank you.", "Danke."),
]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def has_marian():
    try:
        program.command("train")
    except program.MarianMissing:
        return False
    return True


def write(name, content):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_lines(name, lines):
    return write(name, "".join(f"{line}\n" for line in lines))


def import_pairs(lab, name, pairs=PAIRS, langs="en-de", **options):
    with tempfile.TemporaryDirectory() as folder:
        source, *targets = (
            write_lines(Path(folder, str(number)), column)
            for number, column in enumerate(zip(*pairs, strict=True))
        )
        return lab.corpus.import_(
            name, langs=langs, source=source, target=targets, **{"workers": 1} | options
        )


def rows(lab, query, *parameters):
    return [tuple(row.values()) for row in lab.sql(query, *parameters)]


def column(lab, query, *parameters):
    return [value for (value,) in rows(lab, query, *parameters)]


def pairs_of(lab, corpus):
    return rows(lab, "SELECT source, target FROM pairs WHERE corpus = ? ORDER BY line", corpus)


def tokens_of(lab, corpus, side="source"):
    query = "SELECT token FROM tokens WHERE corpus = ? AND side = ? ORDER BY line, position"
    return column(lab, query, corpus, side)


def hear():
    """A background job ignores Ctrl-C, and one under nohup SIGHUP. These tests may be either."""
    for stop in (signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.SIG_DFL)


def start(*arguments, **options):
    """A command in a process group of its own, as a shell starts it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [*COPYLAB, *map(str, arguments)], start_new_session=True, preexec_fn=hear, **pipes | options
    )


def scripted(*arguments):
    """The command of a system with a planted effect."""
    return shlex.join(
        [sys.executable, str(Path(__file__).with_name("scripted.py")), *map(str, arguments)]
    )


def finish(process, given=None):
    out, err = process.communicate(given, timeout=300)
    return Outcome(process.returncode, out, err)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)
    return answer


def interrupted_at(moments, command):
    """Press Ctrl-C at each task or (task, done) in turn, then finish. Return what each saw."""
    attempts = []
    for moment in (*moments, None):
        attempts.append(seen := [])

        def progress(task, done, total, seen=seen, moment=moment):
            seen.append((task, done))
            if moment in (task, (task, done)):
                raise KeyboardInterrupt

        expected = pytest.raises(KeyboardInterrupt) if moment else nullcontext()
        with Lab("lab", progress=progress) as lab, expected:
            command(lab)
    return attempts


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def unpack(stored, folder="."):
    """Put one of the labs in tests/labs at `folder`/lab."""
    with tarfile.open(Path(__file__).parent / "labs" / f"{stored}.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def released_lab():
    """The last release's lab, at ./lab. It has every kind of result that the release knew."""
    unpack("format-2")
    return Lab("lab")


def holdings(lab):
    """Each result's kind, name and content."""
    return {(one.kind, one.name, one.digest) for one in Database(lab.path).ask(results.read)}


def assert_whole(lab):
    """What `doctor` checks of a lab, without its slow look at the engines."""
    db = lab._core.db
    with db.in_bursts():
        problems = doctor.of_lab(db, no_progress)["problems"]
        assert not problems, problems
        assert db.rows("SELECT id FROM store.run WHERE status = 'running'") == []


@contextmanager
def outside_client(lab):
    """A process that opens the file for writing, and knows nothing of the queue."""
    code = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", code, lab.path / "lab.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        assert client.stdout.readline() == b"\n"
        yield client
        client.stdin.write(b"\n")


def snapshot(lab):
    """Every row of every view."""
    return {view: lab.sql(f"FROM {view} ORDER BY ALL") for view in column(lab, "SHOW TABLES")}
