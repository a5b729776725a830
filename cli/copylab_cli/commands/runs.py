"""`copylab runs`."""

from dataclasses import fields
from typing import Annotated, Any

import typer

from copylab import Run
from copylab.errors import counted
from copylab.reports.runs import headline, sections
from copylab.reports.terminal import duration
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened

app = group("List and inspect runs, and bring MLflow up to date.")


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
    context: typer.Context,
    run: Annotated[int, typer.Argument(metavar="RUN", help="Its number.")],
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a run's metrics, inputs, parameters and library versions."""
    with opened(context, lab) as open_lab:
        found, folder = open_lab.runs.show(run), open_lab.runs.folder(run)
    if as_json:
        output.json(_document(found) | {"folder": folder})
        return
    for title, facts in sections(found).items():
        output.heading(title)
        output.facts(facts)
    output.say(f"Its files are in {folder}")


@app.command()
def sync(context: typer.Context, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Send MLflow the runs that it lacks."""
    with opened(context, lab) as open_lab:
        mirrored = open_lab.runs.sync()
    if as_json:
        output.json({"mirrored": mirrored})
    else:
        output.say(f"Mirrored {counted(len(mirrored), 'run')}. MLflow is up to date.")
