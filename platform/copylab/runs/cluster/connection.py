"""The connection to a Dask scheduler, and its errors in plain words."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import util
from pathlib import Path
from typing import Any

from copylab.errors import LabError, lacking
from copylab.runs.cluster.placement import Resources

log = logging.getLogger(__name__)

_CONNECT_SECONDS, _POLL_SECONDS = 10, 0.2
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 TB"}  # a batch of text is large


class WorkersDied(LabError):
    pass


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

    def offers(self) -> list[Resources]:
        """The resources that each worker declares. It waits until there is a worker."""
        client, placeholder = self.connected(), None
        while not (workers := client.sync(client.scheduler.identity, n_workers=-1)["workers"]):
            if placeholder is None:
                log.warning("Waiting for workers to join %s.", self.address)
                placeholder = self.submit(int, resources={})  # an adaptive cluster waits for work
            time.sleep(_POLL_SECONDS)
        return [worker["resources"] for worker in workers.values()]

    def submit(
        self, function: Callable[..., object], *arguments: object, resources: Resources
    ) -> Any:
        import dask.config

        with dask.config.set(_SETTINGS):
            return self.connected().submit(function, *arguments, resources=resources, pure=False)

    @contextmanager
    def explained(self) -> Iterator[None]:
        client = self.connected()
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker:
            raise WorkersDied(
                "Several workers died on one task, perhaps for lack of memory. See their logs."
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(
                error, CancelledError | CommClosedError
            ):
                raise
            self.close()
            raise LabError(
                f"The Dask scheduler at {self.address} has gone. Start it, and run this again."
            ) from None
