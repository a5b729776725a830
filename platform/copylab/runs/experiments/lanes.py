"""Where an experiment's steps run: in this process, or each in a process of its own."""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Protocol

from copylab.model.records import Result
from copylab.runs.cluster.connection import Cluster
from copylab.runs.experiments.nodes import Node
from copylab.runs.mlflow.mirror import Mirror
from copylab.runs.runner import Runner
from copylab.runtime import delegate, failures
from copylab.runtime.delegate import Delegate, Message, Reporter
from copylab.runtime.failures import Failure
from copylab.store import upkeep
from copylab.store.database import Database
from copylab_schemas.params.base import Params

log = logging.getLogger(__name__)

Ended = tuple[Node, Result | Failure]


class Lanes(Protocol):
    def start(self, node: Node, params: Params) -> None:
        """`params` are the node's own, with its share of the machine."""
        ...

    def ended(self) -> Iterator[Ended]:
        """Wait for news, and yield the steps that have ended, if any."""
        ...

    def close(self) -> None:
        """Interrupt the steps that still run, and wait until they have saved their work."""
        ...


@dataclass
class OneLane:
    runner: Runner
    _next: tuple[Node, Params] | None = None

    def start(self, node: Node, params: Params) -> None:
        self._next = node, params

    def ended(self) -> Iterator[Ended]:
        assert self._next is not None
        node, params = self._next
        try:
            outcome: Result | Failure = self.runner.run(params, node.params)
        except BaseException as error:
            if not failures.is_failure(error):
                raise
            if failures.follows_ctrl_c(error):
                raise KeyboardInterrupt from error
            outcome = Failure.of(error)
        yield node, outcome

    def close(self) -> None:
        pass


class Processes:
    """They take turns at the database, as separate commands do. Only this one talks to MLflow."""

    def __init__(self, runner: Runner, progress: Callable[[Node, str, int, int | None], None]):
        self._runner, self._progress = runner, progress
        self._idle, self._busy = list[Delegate](), dict[Any, Node]()
        self._unfinished = dict[int, Delegate]()  # the runs that MLflow shows as running

    def start(self, node: Node, params: Params) -> None:
        runner, lane = self._runner, self._idle.pop() if self._idle else Delegate()
        setting = runner.db.folder.root, runner.cluster.address if runner.cluster else None
        self._busy[lane] = node
        lane.start(pickle.dumps(partial(_run, *setting, runner.experiment, params, node.params)))

    def ended(self) -> Iterator[Ended]:
        speaking: list[Any] = wait([*self._busy], timeout=1)
        for lane in speaking:
            node, message = self._busy[lane], lane.receive()
            if message[0] in delegate.ENDINGS:  # at once, or after Ctrl-C `close` would wait for it
                del self._busy[lane]
            if outcome := self._heard(node, lane, message):
                yield node, outcome

    def _heard(self, node: Node, lane: Delegate, message: Message) -> Result | Failure | None:
        match message:
            case ("progress", task, done, total):
                self._progress(node, task, done, total)
            case ("log", level, text):
                log.log(level, "%s: %s", node, text)
            case ("update", run):
                self._unfinished[run] = lane
                self._runner.mirror.update(run)
            case ("finish", *runs):
                self._finish(runs)
            case ("done", pickled):
                self._idle.append(lane)
                result: Result = pickle.loads(pickled)
                return result
            case ("failed", *fields):
                self._idle.append(lane)
                return Failure(*fields)
            case ("died", status):
                upkeep.mark_dead_runs(self._runner.db)
                self._finish([run for run, own in self._unfinished.items() if own is lane])
                return Failure(delegate.death(status))
            case ("stopped",):
                lane.close()
                return Failure("Its process got SIGTERM.")
        return None

    def _finish(self, runs: Sequence[int]) -> None:
        for run in runs:
            self._unfinished.pop(run, None)
            self._runner.mirror.finish(run, wait=False)

    def close(self) -> None:
        try:
            for lane in self._busy:
                lane.interrupt()
            while self._busy:
                list(self.ended())
        finally:  # also after a second Ctrl-C
            for lane in (*self._busy, *self._idle):
                lane.close()


class _RelayedMirror(Mirror):
    def __init__(self, db: Database, reporter: Reporter) -> None:
        super().__init__(db, enabled=False)
        self._reporter = reporter

    def update(self, run: int) -> None:
        self._reporter.send("update", run)

    def finish(self, *ended: int, wait: bool = True) -> None:
        self._reporter.send("finish", *ended)


@cache
def _runner(
    root: Path, scheduler: str | None, experiment: int | None, reporter: Reporter
) -> Runner:
    db, cluster = Database(root), Cluster(scheduler) if scheduler else None
    return Runner(db, reporter.progress, _RelayedMirror(db, reporter), cluster, experiment)


def _run(
    root: Path,
    scheduler: str | None,
    experiment: int | None,
    params: Params,
    asked: Params,
    reporter: Reporter,
) -> Result:
    return _runner(root, scheduler, experiment, reporter).run(params, asked)
