"""What each step of an experiment would do in a lab, and why. Nothing is written."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from copylab.errors import LabError
from copylab.model.records import Kind, Result, Run
from copylab.runs import recording, reuse
from copylab.runs.experiments.faults import Faults, in_a_file
from copylab.runs.experiments.history import History
from copylab.runs.experiments.nodes import Name, Node, renamed
from copylab.runs.experiments.ordering import annotated
from copylab.runtime import failures
from copylab.runtime.work import Progress
from copylab.steps import registry
from copylab.steps.base import AnyStep
from copylab.steps.supplies import Supplies
from copylab.store import results
from copylab.store.database import Database
from copylab_schemas.params.base import Params, options
from copylab_schemas.params.corpus import DownloadCorpus


class Forecast(NamedTuple):
    """What a step would do. "reuse" computes nothing, but gives stored content a new name."""

    action: Literal["done", "reuse", "run"]
    reason: str
    result: Result | None = None  # the stored one that has its content


Plan = Mapping[Node, Forecast]


class _Unmade(Exception):
    """Something must be computed first. The message says what."""


@dataclass(frozen=True)
class _Finder:
    """Looks for a step's stored result as `Runner` does, but never computes one."""

    db: Database
    changing: set[tuple[Kind, str]] = field(default_factory=set)  # annotations, by their corpus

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
        repeats = [result for result in equal if reuse.is_repeat(step, result)]
        if repeats and not _is_displaced(step, repeats[-1], earlier):
            if any(
                self.look(sequel, None).action != "done" for sequel in step.sequels(repeats[-1])
            ):
                raise _Unmade("its file's systems are not all in the lab")
            return Forecast("done", f"run {repeats[-1].run}", repeats[-1])
        return Forecast("reuse", f"run {equal[0].run} made the same", equal[0])

    def _why(self, step: AnyStep, key: str, earlier: Run | None, asked_again: bool) -> str:
        if self.db.folder.checkpoints(key).exists() or step.resumes():
            return "it resumes"
        if asked_again:
            return "a command is asked again, without reuse = true"
        if earlier is None:
            return "new"
        return f"run {earlier.run} differs in {', '.join(reuse.differences(step, earlier))}"


def _is_displaced(step: AnyStep, result: Result, earlier: Run | None) -> bool:
    """Whether a stored result must be published again, because the views show a later one.

    That happens when the user undoes an edit. Tables that measure one thing in several ways also
    hide each other's results, which is harmless. Imported metrics are the exception, because a
    ranking reads the latest one.
    """
    undone = earlier is not None and earlier.run != result.run
    return (undone or result.kind == "metric") and not step.is_shown(result)


def plan(
    nodes: Sequence[Node],
    db: Database,
    progress: Progress,
    history: History,
    faults: Faults,
    *,
    take_names: bool,
) -> Plan:
    finder, forecasts = _Finder(db), dict[Node, Forecast]()
    for at, node in enumerate(nodes):
        progress("Planning", at, len(nodes))
        try:
            forecast = _forecast(node, finder, history, forecasts)
        except _Unmade as unmade:
            forecast = Forecast("run", str(unmade) if history.earlier(node) else "new")
        except LabError as error:
            faults.add(node.table, in_a_file(str(error)))
            forecast = Forecast("run", "")
        except Exception as error:  # the step will fail when its turn comes, and the others run
            forecast = Forecast("run", f"it may fail: {failures.cause(error)}")
        forecasts[node] = forecast
        if forecast.action != "done":
            finder.changing.update(filter(None, [annotated(node)]))
            if forecast.reason and history.is_foreign(node) and not take_names:
                faults.add(
                    node.table,
                    f"the name {node.name!r} is in use for what this experiment did not make "
                    f"({forecast.reason}). Choose another label, or give --replace",
                )
    return forecasts


def _forecast(
    node: Node, finder: _Finder, history: History, before: Mapping[Node, Forecast]
) -> Forecast:
    earlier, changed = history.earlier(node), [n for n in node.needs if before[n].action != "done"]
    if unknown := [need for need in changed if before[need].result is None or not need.makes]:
        raise _Unmade(f"it needs {unknown[0]}")
    if isinstance(node.params, DownloadCorpus):
        return _of_download(node, earlier, history)
    twins = {need.makes: twin.name for need in changed if (twin := before[need].result)}
    forecast = finder.look(_renamed(node.params, twins), earlier)
    if forecast.result and changed:
        return Forecast("reuse", f"run {forecast.result.run} made the same", forecast.result)
    return forecast


def _of_download(node: Node, earlier: Run | None, history: History) -> Forecast:
    """A published data set does not change, so the network is not asked again."""

    def asked(request: Mapping[str, Any]) -> list[object]:
        return [request["step"], *map(request["arguments"].get, ("dataset", "langs"))]

    wanted = asked(recording.request(node.params))
    if not (earlier and earlier.request and asked(earlier.request) == wanted):
        raise _Unmade("it is another data set")
    if history.may_be_misread(earlier):
        raise _Unmade("an earlier copylab may have misread it")
    return Forecast("done", f"run {earlier.run}", history.named[Name("corpus", node.name)])


def _renamed(params: Params, twins: Mapping[Name | None, str]) -> Params:
    """Replace each input that has no name yet by a stored result with the same content."""
    changes: dict[str, Any] = {}
    for option in options(type(params)).values():
        if option.names and (value := getattr(params, option.field)):
            names = renamed(option, value, twins)
            changes[option.field] = names if option.is_list else names[0]
    return replace(params, **changes) if twins else params
