"""`copylab probe`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from copylab import Result
from copylab.reports import wording
from copylab.reports.probes import grid_size
from copylab.reports.terminal import duration, printable
from copylab_cli import answers, listing, output
from copylab_cli.commands.named import probes
from copylab_cli.common import JsonOption, Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group
from copylab_cli.steps import add_step
from copylab_schemas.experiment import STEPS
from copylab_schemas.params.probes import Probe
from copylab_schemas.summaries.probes import DryRun, ProbeSummary, WordDryRun

if TYPE_CHECKING:
    from copylab import Lab

app = group("Test what a system copies, and why, with sentences made for the purpose.")

NameArgument = Annotated[str, named("probe", "NAME")]


def _describe(probe: Result) -> None:
    if probe.kind != "estimate":
        output.findings(f"probe {probe.summary_as(ProbeSummary)['probe']}", probe)
        answers.show_tokens(probe.summary_as(ProbeSummary), probe.reused)
        return
    dry_run = probe.summary_as(DryRun)
    seconds = dry_run["seconds"]
    unknown = "unknown until the system has translated something; try a small --budget"
    output.heading(f"Dry run of {probe.name}: nothing was probed")
    output.facts(
        {
            "grid": grid_size(dry_run),
            "in this probe": f"{dry_run['sentences']:,}",
            "to translate": f"{dry_run['to_translate']:,}",
            "estimated time": unknown if seconds is None else duration(seconds),
            **answers.estimated_tokens(dry_run),
            "for example": "\n".join(map(printable, dry_run["examples"])),
        }
    )
    if "train" in dry_run:
        training = probe.summary_as(WordDryRun)
        if training["trains_aligner"]:
            output.say(f"The word aligner must first be trained on {training['train']}, once.")
        output.note(wording.method(training))
    answers.show_first_prompt(dry_run)


for _model in STEPS.values():
    if issubclass(_model, Probe):
        add_step(app, _model, _describe)
app.registered_commands += probes.registered_commands


@command(app)
def show(lab: "Lab", name: NameArgument) -> Output:
    """Show a probe's figures and tables again."""
    probe = lab.probe.show(name)
    yield output.document(probe)
    _describe(probe)


@command(app, json=False)
def sentences(
    lab: "Lab",
    name: NameArgument,
    where: listing.WhereOption = None,
    limit: listing.LimitOption = None,
    as_json: JsonOption = False,
) -> Output:
    """List a probe's sentences. Filter them with --where, such as --where outcome=drop."""
    fetch = partial(lab.probe.sentences, name, where=listing.conditions(where))
    return listing.show(fetch, limit, as_json, listing.sentences)
