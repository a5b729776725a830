"""`run`: check an experiment file, plan it, and run what is not done."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import cast

from copylab.errors import LabError, counted
from copylab.model.records import Result
from copylab.runs import recording, reuse
from copylab.runs.experiments import accounts, checking, demands, ordering, planning, reading
from copylab.runs.experiments.dispatch import Dispatcher
from copylab.runs.experiments.faults import Faults
from copylab.runs.experiments.graph import Graph
from copylab.runs.experiments.history import History
from copylab.runs.experiments.nodes import Node
from copylab.runs.experiments.planning import Plan
from copylab.runs.experiments.reading import Experiment
from copylab.runs.experiments.table import comparison
from copylab.runs.runner import Runner
from copylab.runtime.failures import cause
from copylab.store import journal, locks, results, runs, upkeep
from copylab.store.database import Database
from copylab_schemas.params.experiments import RunExperiment
from copylab_schemas.summaries.checks import Gated
from copylab_schemas.summaries.experiments import ExperimentPlan, ExperimentStep, ExperimentSummary
from copylab_schemas.summaries.proofs import ProofSummary

log = logging.getLogger(__name__)

COPY = "experiment.toml"  # among its run's files
VERSION = 2  # version 1 trusted every download


def run_file(params: RunExperiment, runner: Runner) -> Result:
    experiment, db = reading.read(params.file, params.set), runner.db
    if params.dry_run or not db.folder.database.exists():
        plan = _foreseen(experiment, params, runner)
        if params.dry_run:
            return Result.estimate(experiment.name, _listed(experiment, accounts.foreseen(plan)))
        db.create()
    with ExitStack() as held:
        if db.writable:
            lock = db.folder.step_lock(_digest(experiment.name))
            held.enter_context(locks.transient(lock, db.waiter("the same experiment")))
        plan, history = _planned(experiment, params, runner)
        done = _done(plan)
        if len(done) < len(plan) and runner.cluster:
            runner.cluster.connected()
        if (
            len(done) == len(plan)
            and history.last
            and history.last.reuse_key == _key(experiment, done)
        ):
            return replace(history.last, reused=True)
        return _recorded(experiment, params, runner, plan)


def _foreseen(experiment: Experiment, params: RunExperiment, runner: Runner) -> Plan:
    """Plan without creating a lab. If there is none, an empty temporary lab stands in."""
    if runner.db.folder.database.exists():
        return _planned(experiment, params, runner)[0]
    with tempfile.TemporaryDirectory() as folder:
        empty = Database(Path(folder))
        empty.create()
        return _planned(experiment, params, replace(runner, db=empty))[0]


def _planned(experiment: Experiment, params: RunExperiment, runner: Runner) -> tuple[Plan, History]:
    db, faults = runner.db, Faults(experiment.file)
    upkeep.mark_dead_runs(db)
    history = History(runs.contents(db), experiment.name)
    lab = history.known
    nodes = Graph(experiment, lab, faults).nodes()
    nodes = ordering.ordered(nodes, lab, () if faults.found else params.skip, faults)
    checking.check(nodes, lab, faults)
    demands.equip(nodes, db, params, faults)
    faults.refuse_any()
    plan = planning.plan(nodes, db, runner.progress, history, faults, take_names=params.replace)
    faults.refuse_any()
    return plan, history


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
        reuse.platform(VERSION),
    )
    with recording.recorded(db, runner.mirror, opening) as (run, memory):
        (db.folder.artifacts(run) / COPY).write_bytes(experiment.text.encode())
        due = len(plan) - len(_done(plan))
        log.info(
            "Run %d: %s, %d of %s to do.", run, experiment.name, due, counted(len(plan), "step")
        )
        try:
            made, failures = _carry_out(plan, replace(runner, experiment=run), params)
        except KeyboardInterrupt:
            log.info("The finished steps are kept. Run the same command to resume.")
            raise
        steps = accounts.went(plan, made, failures)
        try:
            summary = cast(
                ExperimentSummary, {**_listed(experiment, steps), **comparison(db, made)}
            )
            if failed := [*_failed_gates(made)]:
                summary["failed_gates"] = failed
            if proofs := [one for one in made.values() if one.kind == "proof"]:
                summary["proofs"] = [one.summary_as(ProofSummary) for one in proofs]
            journal.add_points(db, run, runs.measured_now({"steps": len(made)}))
            recording.save_report(db, run, params.step, experiment.name, summary)
        except (LabError, OSError) as error:  # a disk that is still full must not hide the failures
            if not failures:
                raise
            log.warning("Cannot save the table so far: %s", cause(error))
        if failures:
            raise LabError(accounts.failure(steps, run))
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
    plan: Plan, runner: Runner, params: RunExperiment
) -> tuple[dict[Node, Result], dict[Node, str]]:
    made = _done(plan)
    dispatcher = Dispatcher([node for node in plan if node not in made], made, runner, params)
    dispatcher.run()
    return {node: made[node] for node in plan if node in made}, dispatcher.failures


def _failed_gates(made: Mapping[Node, Result]) -> Iterator[str]:
    """A gate stops no step. The experiment fails at its end, when all results are there to see."""
    for node, result in made.items():
        reasons = result.summary_as(Gated).get("failed_gates", ())
        yield from (f"{node}: {reason}" for reason in reasons)


def _done(plan: Plan) -> dict[Node, Result]:
    return {node: f.result for node, f in plan.items() if f.action == "done" and f.result}


def _listed(experiment: Experiment, steps: list[ExperimentStep]) -> ExperimentPlan:
    return {"experiment": experiment.name, "description": experiment.description, "steps": steps}


def _key(experiment: Experiment, made: Mapping[Node, Result]) -> str:
    return _digest(json.dumps([experiment.text, [[str(n), r.run] for n, r in made.items()]]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
