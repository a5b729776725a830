"""A command that is killed just as it starts another process leaves none behind."""

import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from support import has_ended, wait_for

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a parent's death"),
]

# Python needs milliseconds to start, so the parent is gone before its child could ask to follow it.
ENGINE = """
import os
from copylab.runtime.processes import child
with child(["sleep", "600"], forks={}, stdout=2) as engine:
    print(engine.pid, flush=True)
    os.kill(os.getpid(), 9)
"""
WORKER = """
import os, time
from copylab.runs.executors import LocalExecutor
executor = LocalExecutor(2)
def items():
    yield from (600, 600)
    print(*executor._pool._processes, flush=True)
    os.kill(os.getpid(), 9)
list(executor.map(time.sleep, items()))
"""


@pytest.mark.parametrize(
    "code", [ENGINE.format(False), ENGINE.format(True), WORKER], ids=["engine", "shell", "worker"]
)
def test_a_process_ends_whose_parent_died_while_it_started(code):
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        pids = [*map(int, parent.stdout.readline().split())]
    assert pids
    started = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            started.append(psutil.Process(pid))
    try:
        wait_for(lambda: all(map(has_ended, started)), seconds=60)
    finally:
        for process in started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
