"""`run`: check an experiment file, plan it, and run what is not done."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from copylab.errors import LabError, counted
from copylab.records import NAMED, Result
from copylab.runs import recording, reuse
from copylab.runs.experiments import checking, ordering, planning, reading
from copylab.runs.experiments.comparison import comparison
from copylab.runs.experiments.graph import Graph, Known
from copylab.runs.experiments.nodes import Node, name_of
from copylab.runs.experiments.planning import Forecast, History
from copylab.runs.experiments.reading import Experiment, Faults
from copylab.runs.runner import Runner
from copylab.store import journal, locks, results, runs, upkeep
from copylab.store.database import Database
from copylab_schemas.params import RunExperiment

log = logging.getLogger(__name__)

COPY = "experiment.toml"  # among its run's files

Plan = Mapping[Node, Forecast]
Summary = dict[str, Any]


def run_file(params: RunExperiment, runner: Runner) -> Result:
    experiment, db = reading.read(params.file, params.set), runner.db
    if params.dry_run or not db.folder.database.exists():
        plan = _foreseen(experiment, params, runner)
        if params.dry_run:
            return Result.estimate(experiment.name, _summary(experiment, _steps(plan, {})))
        db.create()
    with ExitStack() as held:
        if db.writable:
            lock = db.folder.step_lock(_digest(experiment.name))
            held.enter_context(locks.transient(lock, db.waiter("the same experiment")))
        plan, history = _planned(experiment, params, runner)
        done = {n: f.result for n, f in plan.items() if f.action == "done" and f.result}
        if len(done) == len(plan) and history.finished:
            if history.finished[-1].reuse_key == _key(experiment, done):
                return replace(history.finished[-1], reused=True)
        elif runner.cluster:
            runner.cluster.connected()
        return _recorded(experiment, params, runner, plan)


def _foreseen(experiment: Experiment, params: RunExperiment, runner: Runner) -> Plan:
    """Where there is no lab, in an empty one, so that a dry run or a faulty file makes none."""
    if runner.db.folder.database.exists():
        return _planned(experiment, params, runner)[0]
    with tempfile.TemporaryDirectory() as folder:
        empty = Database(Path(folder))
        empty.create()
        return _planned(experiment, params, replace(runner, db=empty))[0]


def _planned(experiment: Experiment, params: RunExperiment, runner: Runner) -> tuple[Plan, History]:
    db, faults = runner.db, Faults(experiment.file)
    upkeep.mark_dead_runs(db)
    stored, every = db.ask(
        lambda connection: (results.read(connection), runs.read(connection, db.folder))
    )
    names = {result.id: result.name for result in stored}
    lab = {
        name_of(one): Known(*name_of(one), one.langs, _corpus(one, names))
        for one in stored
        if one.kind in NAMED
    }
    nodes = Graph(experiment, lab, faults).nodes()
    nodes = ordering.ordered(nodes, lab, () if faults.found else params.skip, faults)
    checking.check(nodes, lab, faults)
    faults.refuse_any()
    history = History(stored, every, experiment.name)
    plan = planning.plan(nodes, runner, history, faults, take_names=params.replace)
    faults.refuse_any()
    return plan, history


def _corpus(result: Result, names: Mapping[int, str]) -> str | None:
    return names[result.parent_id or 0] if result.kind == "translation" else None


def _recorded(experiment: Experiment, params: RunExperiment, runner: Runner, plan: Plan) -> Result:
    db = runner.db
    variables = {f"variable.{k}": v for k, v in experiment.variables.items() if k != reading.HERE}
    file = {"role": "file", "name": str(experiment.file), "digest": _digest(experiment.text)}
    opening = journal.Opening(
        params.step,
        experiment.name,
        params.given() | variables,
        recording.request(params),
        [file],
        reuse.platform(),
    )
    with recording.recorded(db, runner.mirror, opening) as (run, memory):
        (db.folder.artifacts(run) / COPY).write_bytes(experiment.text.encode())
        log.info("Run %d: %s has %s.", run, experiment.name, _tally(plan))
        made, failures = _carry_out(plan, replace(runner, experiment=run), params.workers)
        summary = _summary(experiment, _steps(plan, made, failures)) | comparison(made)
        journal.add_points(db, run, runs.measured_now({"steps": len(made)}))
        recording.save_findings(db, run, params.step, experiment.name, summary)
        if failures:
            raise LabError(_failure(failures, len(plan) - len(made) - len(failures), run))
        key = _key(experiment, made)
        journal.publish(
            db,
            run,
            journal.Draft("experiment", None, "", None),
            journal.Content(run, key, 0, summary),
            reuse_key=key,
            inputs=[],
            claim=None,
            peak_memory=memory.stop(),
        )
        result = results.made_by(db, run)
    assert result is not None
    return result


def _carry_out(
    plan: Plan, runner: Runner, workers: int | None
) -> tuple[dict[Node, Result], dict[Node, str]]:
    """A step that fails stops only what needs it."""
    made = {node: f.result for node, f in plan.items() if f.action == "done" and f.result}
    failures, due = {}, [node for node in plan if node not in made]
    for number, node in enumerate(due, 1):
        if not all(need in made for need in (*node.needs, *node.annotations)):
            continue
        log.info("[%d/%d] %s", number, len(due), node)
        params: Any = node.params
        if workers and getattr(params, "workers", True) is None:
            params = replace(params, workers=workers)
        try:
            made[node] = runner.run(params)
        except LabError as error:
            failures[node] = str(error)
            log.warning("%s failed: %s", node, error)
    return {node: made[node] for node in plan if node in made}, failures


def _tally(plan: Plan) -> str:
    done = sum(forecast.action == "done" for forecast in plan.values())
    return counted(len(plan), "step") + (
        f", of which {done:,} are done already" if done > 1 else ""
    )


def _steps(
    plan: Plan, made: Mapping[Node, Result], failures: Mapping[Node, str] | None = None
) -> list[Summary]:
    """As foreseen; or with `failures`, as they went."""
    steps = []
    for node, (action, reason, stored) in plan.items():
        result, went = made.get(node, stored if action == "done" else None), str(action)
        if failures is not None and result is None:
            went = "failed" if node in failures else "skipped"
            reason = failures.get(node, "what it needs has failed")
        elif action == "run" and result and result.reused:
            went, reason = "reuse", "its inputs came out the same"
        row = {"step": node.params.step, "name": node.name, "action": went, "reason": reason}
        steps.append(row | {"run": result and result.run})
    return steps


def _summary(experiment: Experiment, steps: Sequence[Summary]) -> Summary:
    return {"experiment": experiment.name, "description": experiment.description, "steps": steps}


def _failure(failures: Mapping[Node, str], skipped: int, run: int) -> str:
    first = (
        f"{counted(len(failures), 'step')} failed"
        + f", and {skipped:,} could not start" * bool(skipped)
    )
    last = f"The rest is kept: see `copylab runs show {run}`. The same command goes on from there."
    return "".join([f"{first}:", *(f"\n  {n}: {why}" for n, why in failures.items()), f"\n{last}"])


def _key(experiment: Experiment, made: Mapping[Node, Result]) -> str:
    return _digest(json.dumps([experiment.text, [[str(n), r.run] for n, r in made.items()]]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
