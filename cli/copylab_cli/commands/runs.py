"""`copylab runs`."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from copylab import Run
from copylab.errors import counted
from copylab.reports.runs import headline, sections
from copylab.reports.terminal import duration, printable
from copylab_cli import output
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group

if TYPE_CHECKING:
    from copylab import Lab
    from copylab.lab.reader import Reader

app = group("List, inspect, compare and export runs, and bring MLflow up to date.")

_RUN = "A run's number, or its result's name."
RunArgument = Annotated[str, named(None, "RUN", _RUN)]


def _document(run: Run) -> dict[str, Any]:
    public = {field.name: getattr(run, field.name) for field in fields(run) if field.repr}
    return public | {"seconds": run.seconds}


@command(app, "list", light=True)
def list_(lab: "Reader") -> Output:
    """List the runs, oldest first."""
    runs = lab.runs()
    yield [_document(run) for run in runs]
    output.table(
        ["run", "step", "subject", "status", "time", "result"],
        ([r.run, r.step, r.subject, r.status, duration(r.seconds), headline(r)] for r in runs),
        right=[0, 4, 5],
    )


@command(app)
def show(lab: "Lab", run: RunArgument) -> Output:
    """Show a run's metrics, inputs, parameters and versions, and how to make it again."""
    from copylab.reports import experiments

    found = lab.runs.show(run)
    folder, origin = lab.runs.folder(found.run), lab.runs.origin(found.run)
    yield _document(found) | {"folder": folder} | origin
    for title, facts in sections(found).items():
        output.heading(title)
        output.facts(facts)
    output.heading("Made by")
    for step in origin["commands"]:
        output.verbatim(f"  {printable(step['command'])}  # run {step['run']}")
    if found.is_experiment and origin["summary"]:
        output.say()
        output.report(experiments.experiment(found.subject, origin["summary"]))
        output.say()
    output.say(f"Its files are in {folder}")


@command(app)
def diff(
    lab: "Lab",
    first: RunArgument,
    second: Annotated[str, named(None, "OTHER", "The run to compare it with.")],
) -> Output:
    """Show how two runs differ, including the options and files behind their inputs."""
    from copylab.reports.run_diff import difference

    numbers = lab.runs.show(first).run, lab.runs.show(second).run
    rows = lab.runs.diff(*numbers)
    yield rows
    output.report(difference(*numbers, rows))


@command(app)
def export(
    lab: "Lab",
    runs: Annotated[list[str], named(None, "RUN", _RUN)],
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
    ] = None,
) -> Output:
    """Write an experiment file that makes these runs' results again, from the start."""
    text = lab.runs.export(*runs, output=file)
    yield {"file": file, "text": text}
    if file is None:
        output.verbatim(text.rstrip())
    elif str(file) != "-":
        output.say(f"Wrote {file}")


@command(app)
def sync(
    lab: "Lab",
    everything: Annotated[
        bool, typer.Option("--all", help="Send every run again, even if it was sent.")
    ] = False,
) -> Output:
    """Send MLflow the runs that it lacks."""
    mirrored = lab.runs.sync(all=everything)
    yield {"mirrored": mirrored}
    output.say(f"Mirrored {counted(len(mirrored), 'run')}. MLflow is up to date.")
