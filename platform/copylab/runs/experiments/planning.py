"""What each step of an experiment would do in a lab, and why. Nothing is written."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from copylab.errors import LabError
from copylab.records import NAMED, Kind, Result, Run
from copylab.runs import recording, registry, reuse
from copylab.runs.experiments.nodes import Name, Node, as_list, in_a_file, name_of
from copylab.runs.experiments.ordering import annotated
from copylab.runs.experiments.reading import Faults
from copylab.runs.runner import Runner
from copylab.runs.supplies import Supplies
from copylab.steps.base import Step
from copylab.store import results
from copylab_schemas.params import Compare, DownloadCorpus, Params
from copylab_schemas.params.base import options


class Forecast(NamedTuple):
    """`reuse` is a run that computes nothing: it gives stored content a new name or new inputs."""

    action: Literal["done", "reuse", "run"]
    reason: str
    result: Result | None = None  # the stored one that has its content


class _Unmade(Exception):
    """Something must be computed first. The message says what."""


class History:
    """What the lab holds, and which of it earlier runs of an experiment made or used."""

    def __init__(self, stored: Sequence[Result], every: Sequence[Run], experiment: str) -> None:
        self.runs = {run.run: run for run in every}
        self.named = {name_of(result): result for result in stored if result.kind in NAMED}
        self.finished = [r for r in stored if r.kind == "experiment" and r.name == experiment]
        own = {run.run for run in every if (run.step, run.subject) == ("run", experiment)}
        steps = [step for result in self.finished for step in result.summary["steps"]]
        self._latest = {(step["step"], step["name"]): step["run"] for step in steps}
        self._owned = {run.run for run in every if run.experiment in own}
        self._owned |= {step["run"] for step in steps}

    def earlier(self, node: Node) -> Run | None:
        """The run that last stood in its place."""
        if node.makes:
            return self.runs[self.named[node.makes].run] if node.makes in self.named else None
        return self.runs.get(self._latest.get((node.params.step, node.name), 0))

    def is_foreign(self, node: Node) -> bool:
        return node.makes in self.named and self.named[node.makes].run not in self._owned


@dataclass(frozen=True)
class _Looker(Runner):
    """A runner that only finds what is stored."""

    changing: set[tuple[Kind, str]] = field(default_factory=set)  # annotations, by their corpus

    def run(self, params: Params, asked: Params | None = None) -> Result:
        forecast = self.look(params, None)
        if forecast.action != "done" or forecast.result is None:
            raise _Unmade(f"it needs `{params.step}` first")
        return forecast.result

    def _supply(self, params: Params) -> Result:
        if found := self.look(params, None).result:
            return found
        raise _Unmade(f"it needs `{params.step}` first")

    def look(self, params: Params, earlier: Run | None) -> Forecast:
        with ExitStack() as held:
            step = registry.step_for(params)(self.db, params, Supplies(self.db, self._supply), held)
        for given in step.inputs.values():
            if (given.kind, given.name) in self.changing:
                raise _Unmade(f"{given.name} gets new {given.kind}")
        key = reuse.key(step)
        equal = results.with_key(self.db, key)
        if not (equal and step.reusable):
            return Forecast("run", self._why(step, key, earlier, asked_again=bool(equal)))
        for result in reversed(equal):
            if reuse.is_repeat(step, result):
                for sequel in step.sequels(result):
                    self.run(sequel)
                return Forecast("done", f"run {result.run}", result)
        return Forecast("reuse", f"run {equal[0].run} made the same", equal[0])

    def _why(self, step: Step[Any], key: str, earlier: Run | None, asked_again: bool) -> str:
        if self.db.folder.checkpoints(key).exists():
            return "it resumes"
        if asked_again:
            return "a command is asked again, without reuse = true"
        if earlier is None:
            return "new"
        return f"run {earlier.run} differs in {', '.join(reuse.differences(step, earlier))}"


def plan(
    nodes: Sequence[Node], runner: Runner, history: History, faults: Faults, *, take_names: bool
) -> dict[Node, Forecast]:
    looker, forecasts = _Looker(runner.db, runner.progress, runner.mirror), dict[Node, Forecast]()
    for at, node in enumerate(nodes):
        runner.progress("Planning", at, len(nodes))
        try:
            forecast = _forecast(node, looker, history, forecasts)
        except _Unmade as unmade:
            forecast = Forecast("run", str(unmade) if history.earlier(node) else "new")
        except LabError as error:
            faults.add(node.table, in_a_file(str(error)))
            forecast = Forecast("run", "")
        forecasts[node] = forecast
        if forecast.action != "done":
            looker.changing.update(filter(None, [annotated(node)]))
            if forecast.reason and history.is_foreign(node) and not take_names:
                faults.add(
                    node.table,
                    f"the name {node.name!r} is in use for what this experiment did not make "
                    f"({forecast.reason}). Choose another label, or give --replace",
                )
    return forecasts


def _forecast(
    node: Node, looker: _Looker, history: History, before: Mapping[Node, Forecast]
) -> Forecast:
    earlier, changed = history.earlier(node), [n for n in node.needs if before[n].action != "done"]
    if unknown := [need for need in changed if before[need].result is None or not need.makes]:
        raise _Unmade(f"it needs {unknown[0]}")
    if isinstance(node.params, DownloadCorpus):
        return _of_download(node, earlier, history)
    twins = {need.makes: twin.name for need in changed if (twin := before[need].result)}
    params = _renamed(node.params, twins)
    if isinstance(params, Compare):
        workflow = registry.workflow_for(params)
        assert workflow is not None
        found = workflow(params, looker)
        forecast = Forecast("done", f"run {found.run}", found)
    else:
        forecast = looker.look(params, earlier)
    if forecast.result and changed:
        return Forecast("reuse", f"run {forecast.result.run} made the same", forecast.result)
    return forecast


def _of_download(node: Node, earlier: Run | None, history: History) -> Forecast:
    """A published data set does not change, so the network is not asked again."""

    def asked(request: Mapping[str, Any]) -> list[object]:
        return [request["step"], *map(request["arguments"].get, ("dataset", "langs"))]

    if (
        earlier
        and earlier.request
        and asked(earlier.request) == asked(recording.request(node.params))
    ):
        return Forecast("done", f"run {earlier.run}", history.named[Name("corpus", node.name)])
    raise _Unmade("it is another data set")


def _renamed(params: Params, twins: Mapping[Name | None, str]) -> Params:
    """Reading, in place of what is not named yet, stored results with the same content."""
    changes: dict[str, Any] = {}
    for option in options(type(params)).values():
        if option.names and (value := getattr(params, option.field)):
            names = [twins.get(Name(option.names, name), name) for name in as_list(value)]
            changes[option.field] = names if option.is_list else names[0]
    return replace(params, **changes) if twins else params
