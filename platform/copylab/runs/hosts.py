"""Running a step's long work in one piece: here, or on one worker of a cluster."""

import logging
import pickle
import queue
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from copylab.errors import LabError, counted
from copylab.runs.cluster import on_worker
from copylab.runs.cluster.connection import Cluster, WorkersDied
from copylab.runs.cluster.placement import CPU, Request, Resources, place
from copylab.runtime import delegate
from copylab.runtime.delegate import Message
from copylab.runtime.sites import Site
from copylab.store import locks

_Out = TypeVar("_Out")

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class LocalHost:
    site: Site
    lock: Path  # a worker of an earlier command may still be saving its checkpoint
    waiting: locks.Waiting
    is_remote: bool = False

    def run(self, work: Callable[[Site], _Out]) -> _Out:
        with locks.transient(self.lock, self.waiting):
            return work(self.site)


@dataclass
class ClusterHost:
    """The worker reports by Dask's events, and this process stores what it measures."""

    cluster: Cluster
    versions: Mapping[str, str]
    request: Request
    scratch: Path
    here: LocalHost
    is_remote: bool = True
    _recorded: set[tuple[str, int]] = field(default_factory=set)
    _attempts: int = 0

    def run(self, work: Callable[[Site], _Out]) -> _Out:
        with self.cluster.explained():
            resources = place(self.request, self.cluster.offers())
        match resources is not None and self._until_ended(work, resources):
            case ("done", result):
                return cast(_Out, pickle.loads(result))
            case ("failed", cause, traceback):
                raise RuntimeError(f"On the worker:\n{traceback}") if traceback else LabError(cause)
            case ("died", status):
                raise LabError(f"The work failed on its worker. {delegate.death(status)}")
            case ("unseen", reason):
                log.warning("%s So this step runs here.", reason)
            case _:
                gpus = counted(self.request.gpus, "GPU")
                log.warning("No worker declares %s as its resource, so this step runs here.", gpus)
        return self.here.run(work)

    def _until_ended(self, work: Callable[[Site], Any], resources: Resources) -> Message:
        """A job's time limit stops its worker, perhaps many times during one training."""
        while True:
            before = len(self._recorded)
            try:
                with self.cluster.explained():
                    ending = self._submitted(work, resources)
                if ending[0] != "stopped":
                    return ending
            except WorkersDied:
                if len(self._recorded) == before:
                    raise

    def _submitted(self, work: Callable[[Site], Any], resources: Resources) -> Message:
        client, events = self.cluster.connected(), queue.SimpleQueue[Message]()
        order = on_worker.Order(
            pickle.dumps(work, pickle.HIGHEST_PROTOCOL),
            self.versions,
            f"copylab-{uuid.uuid4().hex}",
            Path.cwd(),
            self.scratch / "owner",
            self.here.lock,
            self.request.cores or int(resources.get(CPU, 0)) or None,
            self.request.gpus,
        )
        client.subscribe_topic(order.topic, lambda event: events.put(event[1]))
        wanted = ", ".join(f"{name}={amount:g}" for name, amount in resources.items())
        task, self._attempts = "Waiting for a free worker" + (wanted and f" with {wanted}"), 0
        future = self.cluster.submit(on_worker.whole, order, resources=resources)
        try:
            while not (future.done() and events.empty()):
                if not self._attempts:
                    self.here.site.progress(task, 0, None)
                with suppress(queue.Empty):
                    self._hear(events.get(timeout=_POLL_SECONDS))
            ending, records = future.result()
        finally:
            order.owner.unlink(missing_ok=True)  # which stops the work, if it still runs
            future.release()
            if client.status == "running":
                client.unsubscribe_topic(order.topic)
        for record in records:
            self._hear(record)
        return tuple(ending)

    def _hear(self, message: Message) -> None:
        site = self.here.site
        match message:
            case ("started", worker):
                lost, self._attempts = self._attempts, self._attempts + 1
                log.info("%sRunning on %s.", "The worker was lost. " * bool(lost), worker)
            case ("progress", task, done, total):
                site.progress(task, done, total)
            case ("log", level, text):
                log.log(level, "%s", text)
            case ("record", metrics, step):  # an attempt that resumes reports its curves again
                new = {k: v for k, v in metrics.items() if (k, step) not in self._recorded}
                self._recorded.update((name, step) for name in new)
                if new:
                    site.record(new, step)
