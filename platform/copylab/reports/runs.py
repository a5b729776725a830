"""A run in a few words and in full, as both the command line and the browser show it."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from copylab.records import Run
from copylab.reports.document import Column, Report, Table
from copylab.reports.terminal import duration, figure, percent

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
        "peak memory": run.peak_memory and f"{run.peak_memory / 1e6:,.0f} MB",
        "reused": run.reused_run and f"the result of run {run.reused_run}",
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


def difference(first: Run, second: Run, *, alike: bool = False) -> Report:
    """What differs between two runs; with `alike`, also what does not."""
    headings = [Column(""), *(Column(f"run {run.run}") for run in (first, second))]
    tables = []
    for (title, one), other in zip(
        _compared(first).items(), _compared(second).values(), strict=True
    ):
        names = [name for name in one | other if alike or one.get(name) != other.get(name)]
        rows: list[list[object]] = [[n, _exact(one.get(n)), _exact(other.get(n))] for n in names]
        if title == "Metrics":
            rows = [
                [
                    n,
                    one.get(n),
                    other.get(n),
                    other[n] - one[n] if n in one and n in other else None,
                ]
                for n in names
            ]
            figures = [Column(heading, "number") for heading, _ in headings[1:]]
            tables.append(
                Table(title, title, [Column(""), *figures, Column("change", "number")], rows)
            )
        else:
            tables.append(Table(title, title, headings, rows))
    notes = [] if any(table.rows for table in tables) else ["They differ in nothing."]
    return Report(f"Runs {first.run} and {second.run}", notes, tables)


def _exact(value: object) -> str:
    """Unrounded, or two that differ might look alike."""
    return str(value) if type(value) in (int, float) else figure(value)


def _compared(run: Run) -> dict[str, dict[str, Any]]:
    parameters = dict(run.parameters)
    # Marian's flags are compared one by one.
    for flag in re.split(r"(?:^| )(?=--[a-z])", parameters.pop("marian_flags", ""))[1:]:
        name, _, value = flag.partition(" ")
        parameters[name] = value or True
    return {
        "Run": {"step": run.step, "subject": run.subject, "status": run.status},
        "Inputs": _inputs(run),
        "Parameters": parameters,
        "Metrics": run.metrics,
        "Versions": run.libraries,
    }


def _inputs(run: Run) -> dict[str, str]:
    return {given["role"]: f"{given['name']} ({given['digest'][:12]})" for given in run.inputs}
