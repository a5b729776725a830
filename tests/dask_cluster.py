"""A real Dask scheduler with two worker processes, on loopback."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from copylab.runtime.processes import child
from support import wait_for

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def dask(stack, *arguments, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    return stack.enter_context(child(command, **quiet | options))


@contextmanager
def running(folder):
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    with ExitStack() as stack:
        file = folder / "scheduler.json"
        dask(stack, "scheduler", "--port", 0, "--scheduler-file", file)
        client = stack.enter_context(distributed.Client(scheduler_file=str(file), timeout=120))

        def start_worker(*more, threads=1):
            options = ["--scheduler-file", file, "--nthreads", threads, "--no-nanny", *more]
            return dask(stack, "worker", *options, cwd=folder)

        address = client.scheduler.address
        yield SimpleNamespace(
            file=file, address=address, client=client, start_worker=start_worker, workers=[]
        )


def with_two_workers(cluster):
    """Whatever an earlier test has killed."""
    alive = [worker for worker in cluster.workers if worker.poll() is None]
    cluster.workers = alive + [cluster.start_worker() for _ in range(2 - len(alive))]
    wait_for(lambda: len(cluster.client.nthreads()) == 2)
    return cluster
