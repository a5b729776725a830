"""`copylab select`, `why`, `coverage` and `uncovered`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from copylab import Result
from copylab.errors import counted
from copylab.model.records import COVERAGE_ORDER
from copylab.reports import search, selections
from copylab_cli import output
from copylab_cli.commands.corpus import describe
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group
from copylab_cli.steps import add_repeated_step, add_step
from copylab_schemas.params.selection import Coverage, Select
from copylab_schemas.summaries.selection import CoverageSummary, SelectionSummary

if TYPE_CHECKING:
    from copylab import Lab

app = group("")


def _describe_selection(selection: Result) -> None:
    describe(selection)
    summary = selection.summary_as(SelectionSummary)
    if seed := summary.get("for_findings"):
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in seed["kinds"].items())
        output.say(
            f"Selected for the {seed['lines']:,} of {counted(seed['of_lines'], 'line')} of "
            f"{seed['corpus']} on which {seed['translation']} has findings ({kinds})."
            + " The references helped to find them; --ignore-references prevents that."
            * seed["references"]
        )
    if tuned := summary.get("search"):
        for sentence in search.outcome(tuned):
            output.say(sentence)
        output.say(f"Parameters: {search.options(tuned)}")
    if (shards := summary.get("shards", 1)) > 1:
        output.say(f"Selected in {shards:,} shards.")
    for sentence in selections.overlap(summary):
        output.say(sentence)
    if summary["transductive"]:
        output.say("Scores on the text that this data was selected for are transductive.")


def _describe_coverage(measured: list[Result]) -> None:
    runs = " ".join(str(one.run) for one in measured)
    suffix = output.provenance(measured[0]) if len(measured) == 1 else f"(runs {runs})"
    output.report(
        selections.coverage([one.summary_as(CoverageSummary) for one in measured]), suffix
    )
    output.say()
    output.note(f"`copylab report {runs}` adds the figures, and coverage by tokens.")


add_step(app, Select, _describe_selection)


@command(app)
def why(
    lab: "Lab",
    selection: Annotated[
        str, named("selection", "SELECTION", "A selection made by fda or parfda.")
    ],
    rank: Annotated[int | None, typer.Argument(metavar="RANK", help="The sentence's rank.")] = None,
    line: Annotated[
        int | None,
        typer.Option(metavar="N", help="The sentence's line in the pool, instead of RANK."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many features to print.")] = 10,
) -> Output:
    """Show why a sentence was selected: the features that gave it its score."""
    found = lab.why(selection, rank, line=line)
    yield found
    output.report(selections.why(found, top))


add_repeated_step(app, Coverage, _describe_coverage, over="train", one_is_bare=True)


@command(app)
def uncovered(
    lab: "Lab",
    train: Annotated[str, named("corpus", "TRAIN", "A corpus or selection.")],
    test: Annotated[str, named("corpus", "TEST", "The test corpus.")],
    side: Annotated[
        Literal["source", "target"] | None,
        typer.Option(help="The side of TEST. By default, the first one in a language of TRAIN."),
    ] = None,
    order: Annotated[
        int, typer.Option(min=1, max=COVERAGE_ORDER, metavar="N", help="Words in an n-gram.")
    ] = 1,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many n-grams to list.")] = 20,
) -> Output:
    """List a test set's most frequent n-grams that are not in the training text."""
    rows = lab.uncovered(train, test, side=side, order=order, limit=limit)
    yield rows
    if rows:
        cells = ([row["ngram"], f"{row['occurrences']:,}"] for row in rows)
        output.table(["n-gram", "in the test set"], cells, right=[1])
    else:
        output.say("The training text covers every n-gram.")
