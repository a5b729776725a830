"""A run in a few words and in full, as both the command line and the browser show it."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from copylab.records import Run
from copylab.reports.document import Column, Report, Table
from copylab.reports.terminal import duration, figure, percent, size
from copylab_schemas.experiment import STEPS

_UPSTREAM = "In what they were made from"

# The first of these that a run has is its headline.
_HEADLINES: dict[str, Callable[[float], str]] = {
    "bleu": lambda value: f"BLEU {value:.1f}",
    "best_valid_bleu": lambda value: f"dev BLEU {value:.1f}",
    "valid_bleu": lambda value: f"dev BLEU {value:.1f}",
    "loss": lambda value: f"loss {value:.2f}",
    "copy_recall": lambda value: f"recall {percent(value)}",
    "sentences": lambda value: f"{value:,.0f} probed",
    "source_rate": lambda value: f"{percent(value)} copied",
    "tcov_2": lambda value: f"TCOV2 {value:.3f}",
    "scov_2": lambda value: f"SCOV2 {value:.3f}",
    "steps": lambda value: f"{value:,.0f} steps",
    "lines": lambda value: f"{value:,.0f} lines",
}


def leading_metric(run: Run) -> tuple[int, float] | None:
    """The rank of its headline's metric, the best highest, and that metric's value."""
    found = ((-at, run.metrics[name]) for at, name in enumerate(_HEADLINES) if name in run.metrics)
    return next(found, None)


def headline(run: Run) -> str:
    found = (show(run.metrics[name]) for name, show in _HEADLINES.items() if name in run.metrics)
    return next(found, "")


def sections(run: Run) -> dict[str, dict[str, str]]:
    """Titled groups of labelled facts. A fact or a group with nothing to say is left out."""
    facts = {
        "status": run.status,
        "error": run.error,
        "started": f"{run.started.astimezone():%Y-%m-%d %H:%M:%S}",
        "time": duration(run.seconds) if run.finished else None,
        "peak memory": run.peak_memory and size(run.peak_memory),
        "reused": run.reused_run and f"the result of run {run.reused_run}",
        "asked for by": run.experiment and f"the experiment of run {run.experiment}",
        "MLflow run": run.mlflow_run_id,
    }
    groups: dict[str, Mapping[str, object]] = {
        f"Run {run.run}: {run.step} {run.subject}": facts,
        "Metrics": run.metrics,
        "Inputs": _inputs(run),
        "Parameters": run.parameters,
        "Versions": run.libraries,
    }
    return {
        title: {name: figure(value) for name, value in group.items() if value not in (None, "", [])}
        for title, group in groups.items()
        if group
    }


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


def exact(value: object) -> str:
    """Unrounded, or two that differ might look alike."""
    return str(value) if type(value) in (int, float) else figure(value)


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
        "Inputs": _inputs(run),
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
        "Inputs": {role: text for role, text in _inputs(run).items() if role in files},
        "Parameters": {k: v for k, v in comparable(run.parameters).items() if k not in incidental},
        "Versions": run.libraries,
    }


def _inputs(run: Run) -> dict[str, str]:
    return {given["role"]: f"{given['name']} ({given['digest'][:12]})" for given in run.inputs}
