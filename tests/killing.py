"""Running commands that are killed at a chosen moment.

As a program, it answers each request, a line of JSON, with another. A command that is to be left
alone runs in this process, which loads all that it needs. One that is to be killed runs in a fork,
which so starts at once. The moments at which a command starts or ends a piece of writing are its
marks. It is killed some time after one of them, and before the next.
"""

import ctypes
import gc
import json
import os
import select
import shlex
import signal
import sys
import time
import traceback
from contextlib import contextmanager, suppress
from unittest.mock import patch

import psutil

from copylab import Lab
from copylab.runs import recording
from copylab.runs.mlflow.mirror import Mirror
from copylab.store import journal
from copylab.store.database import Database
from copylab_cli.main import main
from figures import rendered_once

_PR_SET_CHILD_SUBREAPER = 36
_POLLS_FOR_ORPHANS = 1_000  # and no deadline, so that the tests can be paused
listeners = []


def perform(line):
    """Run a command, or a call that begins with `lab.`, and return its exit status."""
    if line.startswith("lab."):
        with Lab() as lab:
            exec(line, {"lab": lab})
        return 0
    try:
        with patch("sys.argv", ["copylab", *shlex.split(line)]), patch("signal.signal"):
            main()
    except SystemExit as ended:
        return ended.code or 0
    return 0


def _mark():
    listeners[-1]()


def _set_marks():
    def around(manager):
        @contextmanager
        def marked(*arguments, **options):
            mark = (lambda: None) if options.get("shared") else _mark
            mark()
            with manager(*arguments, **options) as value:
                yield value
                mark()
            mark()

        return marked

    def before(function):
        return lambda *arguments, **options: (_mark(), function(*arguments, **options))[1]

    def save_report(db, run, step, *others, save=recording.save_report):
        with rendered_once(step):
            save(db, run, step, *others)

    Database._opened = around(Database._opened)
    Database.write = around(Database.write)
    Database.create = before(Database.create)
    Mirror._request = before(Mirror._request)
    journal.start_run = before(journal.start_run)
    recording.save_report = save_report


def _undisturbed(request):
    marks = []
    listeners.append(lambda: marks.append(time.monotonic()))
    _mark()
    status = perform(request["line"])
    _mark()
    gc.collect()  # which ends DuckDB's threads, before any fork
    gc.freeze()
    return {"status": status, "marks": marks}


def _killed(request):
    """With `children`, the command's own processes are killed in its place."""
    heard, told = os.pipe()
    if not (pid := os.fork()):
        status = 70
        try:
            listeners.append(lambda: os.write(told, b"."))
            _mark()
            status = perform(request["line"])
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(told)
    marks = []
    while len(marks) <= request["mark"] and os.read(heard, 1):
        marks.append(time.monotonic())
    select.select([heard], [], [], request["delay"])
    command, hit = psutil.Process(pid), False
    for victim in command.children() if request["children"] else [command]:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
            hit = True
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.close(heard)
    hit = hit and (request["children"] or status == -signal.SIGKILL)
    return {"status": status, "marks": marks, "hit": hit, "orphans": _orphans()}


def _orphans():
    """The processes that outlive a command for 10 seconds. They have become our children."""
    try:
        for _ in range(_POLLS_FOR_ORPHANS):
            if not os.waitpid(-1, os.WNOHANG)[0]:
                time.sleep(0.01)
    except ChildProcessError:
        return []
    orphans = {one: one.cmdline() for one in psutil.Process().children(recursive=True)}
    for orphan in orphans:
        orphan.kill()
    return [*orphans.values()]


def _serve():
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    answers, sys.stdout = sys.stdout, sys.stderr
    _set_marks()
    for request in map(json.loads, sys.stdin):
        os.chdir(request["folder"])
        os.environ["COPYLAB_TRACKING"] = request["tracking"]
        answer = _killed(request) if "mark" in request else _undisturbed(request)
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
