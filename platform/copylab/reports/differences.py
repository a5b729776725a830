"""How two runs differ, as both the command line and the browser show it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from copylab.records import Run
from copylab.reports.document import Column, Report, Table
from copylab.reports.runs import inputs
from copylab.reports.terminal import exact
from copylab_schemas.experiment import STEPS

_UPSTREAM = "In what they were made from"


def differing(
    first: Run, second: Run, *, alike: bool = False, causes_only: bool = False
) -> list[dict[str, Any]]:
    """A row for each fact in which two runs differ; with `alike`, also for the others."""
    ours, theirs = map(_causes if causes_only else _compared, (first, second))
    return [
        {"runs": [first.run, second.run], "step": first.step, "part": part, "name": name}
        | {"values": [facts.get(name), theirs[part].get(name)]}
        for part, facts in ours.items()
        for name in facts | theirs[part]
        if alike or facts.get(name) != theirs[part].get(name)
    ]


def difference(first: int, second: int, rows: Sequence[Mapping[str, Any]]) -> Report:
    sides = [f"run {first}", f"run {second}"]
    parts: dict[str, list[list[Any]]] = defaultdict(list)
    for row in rows:
        name, (one, other) = row["name"], row["values"]
        if row["runs"] != [first, second]:
            where = f"{row['step']}, runs {row['runs'][0]} and {row['runs'][1]}"
            parts[_UPSTREAM].append([f"{name} ({where})", exact(one), exact(other)])
        elif row["part"] == "Metrics":
            change = None if None in (one, other) else other - one
            parts["Metrics"].append([name, one, other, change])
        else:
            parts[row["part"]].append([name, exact(one), exact(other)])
    figures = [Column(heading, "number") for heading in (*sides, "change")]
    tables = [
        Table(
            title,
            title,
            [Column(""), *(figures if title == "Metrics" else map(Column, sides))],
            cells,
        )
        for title, cells in parts.items()
    ]
    return Report(
        f"Runs {first} and {second}", [] if tables else ["They differ in nothing."], tables
    )


def comparable(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """With Marian's flags one by one."""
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
    """Only what can have made its result differ, apart from other runs' results."""
    model = STEPS.get(run.step.replace(" ", "."))
    incidental = model.incidental() if model else set()
    files = {given["role"] for given in run.inputs if "id" not in given}
    return {
        "Run": {"step": run.step},
        "Inputs": {role: text for role, text in inputs(run).items() if role in files},
        "Parameters": {k: v for k, v in comparable(run.parameters).items() if k not in incidental},
        "Versions": run.libraries,
    }
