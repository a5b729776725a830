"""`copylab runs`."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from copylab import Run
from copylab.errors import counted
from copylab.reports.experiments import experiment
from copylab.reports.run_diff import difference
from copylab.reports.runs import headline, sections
from copylab.reports.terminal import duration, printable
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.completion import named

app = group("List, inspect, compare and export runs, and bring MLflow up to date.")

_RUN = "A run's number, or its result's name."
RunArgument = Annotated[str, named(None, "RUN", _RUN)]


def _document(run: Run) -> dict[str, Any]:
    public = {field.name: getattr(run, field.name) for field in fields(run) if field.repr}
    return public | {"seconds": run.seconds}


@app.command("list")
def list_(context: typer.Context, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """List the runs, oldest first."""
    with opened(context, lab) as open_lab:
        runs = open_lab.runs.list()
    if as_json:
        output.json([_document(run) for run in runs])
        return
    output.table(
        ["run", "step", "subject", "status", "time", "result"],
        ([r.run, r.step, r.subject, r.status, duration(r.seconds), headline(r)] for r in runs),
        right=[0, 4, 5],
    )


@app.command()
def show(
    context: typer.Context, run: RunArgument, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """Show a run's metrics, inputs, parameters and versions, and how to make it again."""
    with opened(context, lab) as open_lab:
        found = open_lab.runs.show(run)
        folder, origin = open_lab.runs.folder(found.run), open_lab.runs.origin(found.run)
    if as_json:
        output.json(_document(found) | {"folder": folder} | origin)
        return
    for title, facts in sections(found).items():
        output.heading(title)
        output.facts(facts)
    output.heading("Made by")
    for step in origin["commands"]:
        output.verbatim(f"  {printable(step['command'])}  # run {step['run']}")
    if found.is_experiment and origin["summary"]:
        output.say()
        output.report(experiment(found.subject, origin["summary"]))
        output.say()
    output.say(f"Its files are in {folder}")


@app.command()
def diff(
    context: typer.Context,
    first: RunArgument,
    second: Annotated[str, named(None, "OTHER", "The run to compare it with.")],
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how two runs differ, including the options and files behind their inputs."""
    with opened(context, lab) as open_lab:
        numbers = open_lab.runs.show(first).run, open_lab.runs.show(second).run
        rows = open_lab.runs.diff(*numbers)
    if as_json:
        output.json(rows)
    else:
        output.report(difference(*numbers, rows))


@app.command()
def export(
    context: typer.Context,
    runs: Annotated[list[str], named(None, "RUN", _RUN)],
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write an experiment file that makes these runs' results again, from the start."""
    with opened(context, lab) as open_lab:
        text = open_lab.runs.export(*runs, output=file)
    if as_json:
        output.json({"file": file, "text": text})
    elif file is None:
        output.verbatim(text.rstrip())
    elif str(file) != "-":
        output.say(f"Wrote {file}")


@app.command()
def sync(
    context: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Send every run again, even if it was sent.")
    ] = False,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send MLflow the runs that it lacks."""
    with opened(context, lab) as open_lab:
        mirrored = open_lab.runs.sync(all=everything)
    if as_json:
        output.json({"mirrored": mirrored})
    else:
        output.say(f"Mirrored {counted(len(mirrored), 'run')}. MLflow is up to date.")
