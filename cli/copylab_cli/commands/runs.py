"""`copylab runs`."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from copylab import Run
from copylab.errors import counted
from copylab.reports.differences import difference
from copylab.reports.experiments import experiment
from copylab.reports.runs import headline, sections
from copylab.reports.terminal import duration, printable
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_schemas.params import RunExperiment

app = group("List, inspect, compare and export runs, and bring MLflow up to date.")

_RUN = "Its number, or its result's name."
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help=_RUN)]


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
    """Show a run's metrics, inputs, parameters and versions, and the commands that led to it."""
    with opened(context, lab) as open_lab:
        found = open_lab.runs.show(run)
        folder, story = open_lab.runs.folder(found.run), open_lab.runs.story(found.run)
    if as_json:
        output.json(_document(found) | {"folder": folder} | story)
        return
    for title, facts in sections(found).items():
        output.heading(title)
        output.facts(facts)
    output.heading("Made by")
    for step in story["commands"]:
        output.say(f"  {printable(step['command'])}  # run {step['run']}")
    if found.step == RunExperiment.step and story["summary"]:
        output.parts(experiment(found.subject, story["summary"]).parts)
        output.say()
    output.say(f"Its files are in {folder}")


@app.command()
def diff(
    context: typer.Context,
    first: RunArgument,
    second: Annotated[str, typer.Argument(metavar="OTHER", help="The run to compare it with.")],
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how two runs differ, back to the settings and files that made their inputs differ."""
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
    runs: Annotated[list[str], typer.Argument(metavar="RUN", help=_RUN)],
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, standard output."),
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write an experiment file that makes these runs' results again, from the first import on."""
    with opened(context, lab) as open_lab:
        text = open_lab.runs.export(*runs, output=file)
    if as_json:
        output.json({"file": file, "text": text})
    elif file is None:
        output.say(text.rstrip())
    elif str(file) != "-":
        output.say(f"Wrote {file}")


@app.command()
def sync(
    context: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Send every run, as to a server that has lost them.")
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
