"""The list of an experiment's steps: what each would do, or what it did."""

from collections.abc import Mapping

from copylab.errors import counted
from copylab.model.records import Result
from copylab.runs.experiments.nodes import Node
from copylab.runs.experiments.planning import Plan
from copylab_schemas.summaries.experiments import Action, ExperimentStep


def _entry(node: Node, action: Action, reason: str, result: Result | None) -> ExperimentStep:
    step, run = node.params.step, result.run if result else None
    return ExperimentStep(step=step, name=node.name, action=action, reason=reason, run=run)


def foreseen(plan: Plan) -> list[ExperimentStep]:
    return [
        _entry(node, action, reason, result if action == "done" else None)
        for node, (action, reason, result) in plan.items()
    ]


def went(
    plan: Plan, made: Mapping[Node, Result], failures: Mapping[Node, str]
) -> list[ExperimentStep]:
    def entry(node: Node) -> ExperimentStep:
        if node in failures:
            return _entry(node, "failed", failures[node], None)
        if node not in made:
            return _entry(node, "skipped", "a step that it needs has failed", None)
        if plan[node].action == "run" and made[node].reused:
            return _entry(node, "reuse", "its inputs did not change", made[node])
        return _entry(node, plan[node].action, plan[node].reason, made[node])

    return [*map(entry, plan)]


def failure(steps: list[ExperimentStep], run: int) -> str:
    failed = [f"  {s['step']} {s['name']}: {s['reason']}" for s in steps if s["action"] == "failed"]
    skipped = sum(step["action"] == "skipped" for step in steps)
    others = f", and {skipped:,} could not start" if skipped else ""
    way_on = (
        f"Finished steps are kept: see `copylab runs show {run}`. Repeat the command to resume."
    )
    return "\n".join([f"{counted(len(failed), 'step')} failed{others}:", *failed, way_on])
