"""`copylab probe`."""

from typing import Annotated

import typer

from copylab import Result
from copylab.errors import counted
from copylab.reports import wording
from copylab.reports.terminal import duration, printable
from copylab_cli import listing, output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.completion import named
from copylab_cli.named import add_list_and_remove
from copylab_cli.steps import add_step
from copylab_schemas.params.probes import ProbeCasing, ProbeContexts

app = group("Test what makes a system copy a word: its context, or its casing.")

NameArgument = Annotated[str, named("probe", "NAME")]


def _describe(probe: Result) -> None:
    summary = probe.summary
    if probe.kind != "estimate":
        output.findings(f"probe {summary['probe']}", probe)
        return
    seconds = summary["seconds"]
    unknown = "unknown until the command has translated something; try a small --budget"
    output.heading(f"Dry run of {probe.name}: nothing was probed")
    output.facts(
        {
            "grid": f"{counted(summary['grid'], 'sentence')}, from "
            f"{counted(summary['words'], 'word')} and {counted(summary['contexts'], 'context')}",
            "in this probe": f"{summary['sentences']:,}",
            "to translate": f"{summary['to_translate']:,}",
            "estimated time": unknown if seconds is None else duration(seconds),
            "for example": "\n".join(map(printable, summary["examples"])),
        }
    )
    if summary["trains_aligner"]:
        output.say(f"Besides, the word aligner is first trained on {summary['train']}, once.")
    output.note(wording.method(summary))


add_step(app, ProbeContexts, _describe)
add_step(app, ProbeCasing, _describe)
add_list_and_remove(
    app,
    "probe",
    "probes",
    lambda lab: lab.probe,
    {"of": "probe", "system": "system", "sentences": "sentences"},
)


@app.command()
def show(
    context: typer.Context, name: NameArgument, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """Show a probe's figures and tables again."""
    with opened(context, lab) as open_lab:
        probe = open_lab.probe.show(name)
    if as_json:
        output.json(output.document(probe))
    else:
        _describe(probe)


@app.command()
def sentences(
    context: typer.Context,
    name: NameArgument,
    where: listing.WhereOption = None,
    limit: listing.LimitOption = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a probe's sentences, as with --where 'context=, Mrs' --where outcome=drop."""
    with opened(context, lab) as open_lab:
        rows = open_lab.probe.sentences(
            name, where=listing.conditions(where), limit=listing.to_fetch(limit, as_json)
        )
    listing.show(rows, limit, as_json, listing.sentences)
