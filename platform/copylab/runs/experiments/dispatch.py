"""Starting each step of an experiment once its inputs are made and the machine has room."""

import logging
import time
from contextlib import closing
from functools import cache

import psutil

from copylab.errors import counted
from copylab.model.records import Result
from copylab.model.step_states import Board, State, StepState
from copylab.runs.experiments import demands
from copylab.runs.experiments.demands import Demands
from copylab.runs.experiments.lanes import Lanes, OneLane, Processes
from copylab.runs.experiments.nodes import Node
from copylab.runs.experiments.sharing import Demand, Machine, Share
from copylab.runs.runner import Runner
from copylab.runtime.allowance import allowed_bytes
from copylab.runtime.failures import Failure
from copylab.runtime.sites import Needs, gpus_in
from copylab.runtime.work import available_cores
from copylab.steps.supplies import tags_in_part
from copylab_schemas.params.experiments import RunExperiment

log = logging.getLogger(__name__)

_UNDECIDED: tuple[State, ...] = ("waiting", "ready", "running")


class Dispatcher:
    """Steps start in the order of `due` where they can. A failure stops only those that need it."""

    def __init__(
        self, due: list[Node], made: dict[Node, Result], runner: Runner, run: RunExperiment
    ) -> None:
        self.made, self.failures = made, dict[Node, str]()
        self._runner, self._jobs = runner, run.jobs
        self._demands = Demands(runner.db, run, runner.cluster)
        cores = max(available_cores(), run.jobs)  # more jobs than cores are what the user asked for
        self._machine = Machine(cores, _free_memory(), gpus_in(run.devices))
        self._states = {node: StepState(str(node)) for node in due}
        self._after, self._started, self._told_of_threads = _predecessors(due), 0, False
        self._ready: dict[Node, tuple[Demand, Needs]] = {}
        self._running: dict[Node, Share] = {}
        self._tagging = cache(demands.tagging)
        progress = runner.progress
        self._board = progress if run.jobs > 1 and isinstance(progress, Board) else None

    def run(self) -> None:
        runner = self._runner
        lanes: Lanes = OneLane(runner) if self._jobs == 1 else Processes(runner, self._progress)
        try:
            with closing(lanes):
                self._advance(lanes)
                while self._running:
                    if self._board:
                        self._board.show_steps([*self._states.values()])
                    for node, outcome in lanes.ended():
                        self._end(node, outcome)
                        self._advance(lanes)
        finally:
            if self._board:
                self._board.show_steps([])

    def _advance(self, lanes: Lanes) -> None:
        states = self._states
        for node, state in states.items():
            if state.state == "waiting" and not any(
                states[earlier].state in _UNDECIDED for earlier in self._after[node]
            ):
                is_supplied = all(need in self.made for need in (*node.needs, *node.annotations))
                state.state = "ready" if is_supplied else "skipped"
        ready = [node for node, state in states.items() if state.state == "ready"]
        for at, node in enumerate(ready):
            if not (free := self._jobs - len(self._running)):
                return
            if node not in self._ready:
                self._ready[node] = self._demands.of(node.params)
            demand, needs = self._ready[node]
            if not self._clashes(node) and (
                share := self._machine.take(demand, min(free, len(ready) - at))
            ):
                self._start(node, needs, share, lanes)

    def _clashes(self, node: Node) -> bool:
        own = self._tagging(node) if self._running else None
        others = {*map(self._tagging, self._running)} - {None, own}
        return bool(own and others) and tags_in_part(self._runner.db)

    def _start(self, node: Node, needs: Needs, share: Share, lanes: Lanes) -> None:
        state, self._running[node] = self._states[node], share
        state.state, state.share, state.started = "running", str(share), time.monotonic()
        self._started += 1
        log.info("[%d/%d] %s", self._started, len(self._states), node)
        params = self._demands.fitted(node.params, needs, share)
        if needs.exact_cores and getattr(params, "workers", 1) is None and self._jobs > 1:
            self._tell_of_threads()
        lanes.start(node, params)

    def _tell_of_threads(self) -> None:
        if not self._told_of_threads and (cores := available_cores()) > 1:
            self._told_of_threads = True
            log.info(
                "Each Marian training has %s, as it would have alone, since their number changes "
                "the model slightly. Side by side, --workers %d is faster.",
                *(counted(cores, "thread"), max(cores // self._jobs, 1)),
            )

    def _progress(self, node: Node, task: str, done: int, total: int | None) -> None:
        state = self._states[node]
        state.task, state.done, state.total = task, done, total
        if not self._board:
            self._runner.progress(f"{node}: {task}", done, total)

    def _end(self, node: Node, outcome: Result | Failure) -> None:
        self._machine.give_back(self._running.pop(node))
        state = self._states[node]
        state.state, state.ended, state.task = "done", time.monotonic(), ""
        if isinstance(outcome, Failure):
            state.state, self.failures[node] = "failed", outcome.cause
            log.warning("%s failed: %s", node, "\n".join(filter(None, outcome)))
        else:
            self.made[node] = outcome


def _free_memory() -> int:
    free = int(psutil.virtual_memory().available)
    return min(free, allowed_bytes() or free)


def _predecessors(due: list[Node]) -> dict[Node, list[Node]]:
    """For each step, the due steps that must have ended before it starts."""
    last, after = dict[tuple[str, str], Node](), dict[Node, list[Node]]()
    for node in due:
        subjects = [*demands.subjects(node)]
        earlier = (*node.needs, *node.annotations, *(last[one] for one in subjects if one in last))
        after[node] = [one for one in earlier if one in after]
        last |= dict.fromkeys(subjects, node)
    return after
