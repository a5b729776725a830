"""Spreading many short tasks over a cluster's workers."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from copylab.runs.cluster import on_worker
from copylab.runs.cluster.connection import Cluster
from copylab.runs.cluster.placement import GPU, Request, Resources, place
from copylab.runtime.threads import in_order

_In = TypeVar("_In")
_Out = TypeVar("_Out")

_LEAST_AHEAD = 8  # tasks are queued, so that an adaptive cluster adds workers


class ClusterExecutor:
    """The scheduler gives a dead worker's tasks to another, so a task must be safe to repeat."""

    spans_machines = True

    def __init__(self, cluster: Cluster, versions: Mapping[str, str], gpu: bool = False) -> None:
        self._cluster, self._versions, self._request = cluster, versions, Request(gpus=int(gpu))

    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        cluster, resources = self._cluster, list[Resources]()

        def submit(item: _In) -> Any:
            if not resources:
                offers = cluster.offers()
                resources.append(place(self._request, offers) or place(Request(), offers) or {})
            # As bytes, or Dask would search every list for futures.
            task = pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)
            arguments = self._versions, int(GPU in resources[0]), task
            return cluster.submit(on_worker.portion, *arguments, resources=resources[0])

        with cluster.explained():
            yield from map(pickle.loads, in_order(submit, items, self._ahead))

    def _ahead(self) -> int:
        return max(2 * sum(self._cluster.connected().nthreads().values()), _LEAST_AHEAD)
