"""The facts in which two runs differ."""

import re
from collections.abc import Mapping
from typing import Any

from copylab.model.records import Run


def differing(
    first: Run, second: Run, *, alike: bool = False, causes_only: bool = False
) -> list[dict[str, Any]]:
    """Return a row for each fact that differs. With `alike`, equal facts get rows too."""
    ours, theirs = map(_causes if causes_only else _compared, (first, second))
    return [
        {"runs": [first.run, second.run], "step": first.step, "part": part, "name": name}
        | {"values": [facts.get(name), theirs[part].get(name)]}
        for part, facts in ours.items()
        for name in facts | theirs[part]
        if alike or facts.get(name) != theirs[part].get(name)
    ]


def comparable(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Split `marian_flags`, so that each flag can be compared by itself."""
    found = dict(parameters)
    for flag in re.split(r"(?:^| )(?=--[a-z])", found.pop("marian_flags", ""))[1:]:
        name, _, value = flag.partition(" ")
        found[name] = value or True
    return found


def _compared(run: Run) -> dict[str, dict[str, Any]]:
    return {
        "Run": {"step": run.step, "subject": run.subject, "status": run.status},
        "Inputs": inputs(run),
        "Parameters": comparable(run.parameters),
        "Metrics": run.metrics,
        "Versions": run.libraries,
    }


def _causes(run: Run) -> dict[str, dict[str, Any]]:
    """The facts that can change a run's result. Inputs that other runs made are left out."""
    from copylab_schemas.experiment import model_of  # which loads every step's parameters

    incidental = model_of(run.step).incidental()
    files = {given["role"] for given in run.inputs if "id" not in given}
    return {
        "Run": {"step": run.step},
        "Inputs": {role: text for role, text in inputs(run).items() if role in files},
        "Parameters": {k: v for k, v in comparable(run.parameters).items() if k not in incidental},
        "Versions": run.libraries,
    }


def inputs(run: Run) -> dict[str, str]:
    return {given["role"]: f"{given['name']} ({given['digest'][:12]})" for given in run.inputs}
