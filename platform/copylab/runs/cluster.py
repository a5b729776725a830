"""Spreading work over the workers of a Dask scheduler."""

import logging
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from functools import cache
from importlib import util
from pathlib import Path
from typing import Any, TypeVar

from copylab.errors import LabError, lacking
from copylab.runtime.threads import in_order
from copylab.runtime.work import installed, require_same_versions

_In = TypeVar("_In")
_Out = TypeVar("_Out")

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_LEAST_AHEAD = 8  # tasks are queued, so that an adaptive cluster adds workers
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 TB"}  # a batch of text is large
# Read once: a worker keeps running the version that it loaded, even after an upgrade on disk.
_installed = cache(installed)


class Cluster:
    """A Dask scheduler, by its address or scheduler file. It connects on first use."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._client: Any = None

    def require_dask(self) -> None:
        if util.find_spec("distributed") is None:
            raise lacking("Dask, which --scheduler needs,", "cluster")

    def connected(self) -> Any:
        if self._client is None:
            self.require_dask()
            self._client = self._connect()
        return self._client

    def _connect(self) -> Any:
        from distributed import Client

        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report its errors
        where = "scheduler_file" if Path(self.address).is_file() else "address"
        try:
            if where == "address" and ":" not in self.address:
                raise ValueError("it is no file, and has no port")
            return Client(**{where: self.address}, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise LabError(
                f"Cannot reach a Dask scheduler at {self.address}: {str(error).rstrip('.')}. Give "
                "its address, as tcp://HOST:8786, or its scheduler file."
            ) from None

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
        self._client = None


class ClusterExecutor:
    """The scheduler gives a dead worker's tasks to another, so a task must be safe to repeat."""

    spans_machines = True

    def __init__(self, cluster: Cluster, versions: Mapping[str, str]) -> None:
        self._cluster, self._told = cluster, False
        self._versions = {n: v for n, v in versions.items() if _installed(n) == v}

    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        client = self._cluster.connected()
        import dask.config
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        def submit(item: _In) -> Any:
            # As bytes, or Dask would search every list for futures.
            task = pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)
            with dask.config.set(_SETTINGS):
                return client.submit(_work, self._versions, task, pure=False)

        try:
            yield from map(pickle.loads, in_order(submit, items, self._ahead))
        except KilledWorker:
            raise LabError(
                "Several workers died on one task, perhaps for lack of memory. See their logs."
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(
                error, CancelledError | CommClosedError
            ):
                raise
            self._cluster.close()
            raise LabError(
                f"The Dask scheduler at {self._cluster.address} has gone. Start it, and run this "
                "again."
            ) from None

    def _ahead(self) -> int:
        threads = sum(self._cluster.connected().nthreads().values())
        if not threads and not self._told:
            self._told = True
            log.warning("Waiting for workers to join %s.", self._cluster.address)
        return max(2 * threads, _LEAST_AHEAD)


def _work(versions: Mapping[str, str], task: bytes) -> bytes:
    """Run one pickled task on a worker."""
    require_same_versions(versions, {name: _installed(name) for name in versions})
    function, item = pickle.loads(task)
    try:
        return pickle.dumps(function(item), pickle.HIGHEST_PROTOCOL)
    except FileNotFoundError as error:
        raise LabError(
            f"The worker on {socket.gethostname()} cannot see {error.filename}. Workers need the "
            "lab's folder at the same path, as on a shared file system."
        ) from None
