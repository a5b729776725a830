"""`copylab select` and `copylab coverage`."""

from copylab import Result
from copylab_cli import output
from copylab_cli.commands.corpus import describe
from copylab_cli.common import group
from copylab_cli.steps import add_step
from copylab_schemas import params

app = group("")


def _describe_selection(selection: Result) -> None:
    describe(selection)
    if selection.summary["transductive"]:
        output.say("Results on the text that it was selected for are transductive.")


def _describe_coverage(coverage: Result) -> None:
    summary = coverage.summary
    output.say(
        f"Distinct n-grams of {summary['test']} that occur in {summary['train']} "
        + output.provenance(coverage)
    )
    rows = [
        [name.upper(), *("-" if share is None else f"{share:.3f}" for share in summary[name])]
        for name in ("scov", "tcov")
        if summary[name]
    ]
    orders = range(1, len(rows[0]))
    output.table(["n", *map(str, orders)], rows, right=orders)
    if summary["transductive"]:
        output.say("Transductive: the training data was selected for this text's source.")


add_step(app, params.Select, lambda lab: lab.select, _describe_selection)
add_step(app, params.Coverage, lambda lab: lab.coverage, _describe_coverage)
