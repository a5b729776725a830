"""Running commands that are killed at a chosen moment.

As a program, it loads copylab once, and forks for each request, a line of JSON. It answers with
the command's exit status and the times at which its turns at writing began and ended.
"""

import json
import os
import pkgutil
import signal
import sys
import threading
import time
from contextlib import contextmanager
from importlib import import_module

import copylab.steps
from copylab.store.database import Database
from copylab_cli.main import main


def _die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def _command(request, report):
    """`mark` numbers the starts and ends of turns at writing. It dies `delay` after that one."""
    marks, exclusive = [], Database.exclusive

    def mark():
        if len(marks) == request.get("mark"):
            threading.Timer(request["delay"], _die).start()
        marks.append(time.monotonic())

    @contextmanager
    def marked(db):
        mark()
        with exclusive(db) as connection:
            yield connection
        mark()

    Database.exclusive = marked
    os.chdir(request["folder"])
    sys.argv = ["copylab", *request["arguments"]]
    sys.stdout = sys.stderr
    mark()
    try:
        main()
    finally:
        mark()
        if "mark" in request:
            _die()
        os.write(report, json.dumps(marks).encode())


def _serve():
    for module in pkgutil.walk_packages(copylab.steps.__path__, "copylab.steps."):
        import_module(module.name)
    for name in ("copylab_schemas.tables", "copylab.reports.drawing", "copylab.text.moses"):
        import_module(name)
    for name in ("copylab.runs.experiments.running", "duckdb_sqlalchemy", "pandas", "sacrebleu"):
        import_module(name)
    for line in sys.stdin:
        marks, report = os.pipe()
        if not (pid := os.fork()):
            try:
                _command(json.loads(line), report)
            except SystemExit as ended:
                os._exit(ended.code or 0)
            finally:
                os._exit(1)
        os.close(report)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        print(json.dumps([status, json.loads(os.read(marks, 1 << 16) if not status else "[]")]))
        sys.stdout.flush()
        os.close(marks)


if __name__ == "__main__":
    _serve()
