"""The account of an experiment's steps: as foreseen, or as they went."""

from collections.abc import Mapping
from typing import Any

from copylab.errors import counted
from copylab.model.records import Result
from copylab.runs.experiments.nodes import Node
from copylab.runs.experiments.planning import Plan

Entry = dict[str, Any]


def _entry(node: Node, action: str, reason: str, result: Result | None) -> Entry:
    names = {"step": node.params.step, "name": node.name}
    return names | {"action": action, "reason": reason, "run": result and result.run}


def foreseen(plan: Plan) -> list[Entry]:
    return [
        _entry(node, action, reason, result if action == "done" else None)
        for node, (action, reason, result) in plan.items()
    ]


def went(plan: Plan, made: Mapping[Node, Result], failures: Mapping[Node, str]) -> list[Entry]:
    def entry(node: Node) -> Entry:
        if node in failures:
            return _entry(node, "failed", failures[node], None)
        if node not in made:
            return _entry(node, "skipped", "what it needs has failed", None)
        if plan[node].action == "run" and made[node].reused:
            return _entry(node, "reuse", "its inputs came out the same", made[node])
        return _entry(node, plan[node].action, plan[node].reason, made[node])

    return [*map(entry, plan)]


def failure(steps: list[Entry], run: int) -> str:
    failed = [f"  {s['step']} {s['name']}: {s['reason']}" for s in steps if s["action"] == "failed"]
    skipped = sum(step["action"] == "skipped" for step in steps)
    others = f", and {skipped:,} could not start" if skipped else ""
    way_on = (
        f"The rest is kept: see `copylab runs show {run}`. The same command goes on from there."
    )
    return "\n".join([f"{counted(len(failed), 'step')} failed{others}:", *failed, way_on])
