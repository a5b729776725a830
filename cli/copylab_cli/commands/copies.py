"""`copylab copies`."""

from typing import Annotated, Literal

import typer

from copylab import Result
from copylab.errors import counted
from copylab.reports.terminal import percent
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.steps import add_step
from copylab_schemas import params

app = group("Label copied tokens, and count them.")

CorpusArgument = Annotated[str, typer.Argument(metavar="CORPUS", help="A corpus or selection.")]


def _describe(labels: Result) -> None:
    summary = labels.summary
    sides = {"source": labels.source_language, "target": labels.target_language}
    output.say(f"{labels.name}: {counted(summary['pairs'], 'pair')} (run {labels.run})")
    output.table(
        ["side", "tokens", "eligible", "copied", "of eligible", "of all"],
        (
            [
                f"{side} ({language})",
                *(f"{summary[side][count]:,}" for count in ("tokens", "eligible", "copied")),
                *(percent(summary[side][rate]) for rate in ("rate", "rate_of_all")),
            ]
            for side, language in sides.items()
        ),
        right=range(1, 6),
    )
    none, one, *more = (count / summary["pairs"] for count in [*summary["pairs_by_copies"], 0])
    output.say(
        f"\nPairs with no copy: {percent(none)}; one: {percent(one)}; more: {percent(sum(more))}"
    )
    if summary["exclude"]:
        output.say(f"Left out as homographs: {', '.join(summary['exclude'])}")
    origins = [origin for origin in summary["origins"] if origin["pairs"]]
    if len(origins) > 1:
        output.say()
        output.table(
            ["origin", "pairs", *(f"copied, {language}" for language in sides.values())],
            (
                [
                    row["origin"],
                    f"{row['pairs']:,}",
                    *(percent(row[side]["rate"]) for side in sides),
                ]
                for row in origins
            ),
            right=range(1, 4),
        )


add_step(app, params.LabelCopies, lambda lab: lab.copies.label, _describe)


@app.command()
def stats(
    context: typer.Context,
    corpus: CorpusArgument,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how much of a corpus is copied."""
    with opened(context, lab) as open_lab:
        labels = open_lab.copies.stats(corpus)
    if as_json:
        output.json(output.document(labels))
    else:
        _describe(labels)


@app.command()
def words(
    context: typer.Context,
    corpus: CorpusArgument,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Words to look up.")
    ] = None,
    side: Annotated[Literal["source", "target"], typer.Option(help="The side.")] = "source",
    sort: Annotated[Literal["copied", "seen", "rate"], typer.Option(help="The order.")] = "copied",
    min_seen: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words.")] = 1,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many words to show.")] = 20,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how often given words, or the top ones, are copied."""
    with opened(context, lab) as open_lab:
        rows = open_lab.copies.words(
            corpus, words or (), side=side, sort=sort, min_seen=min_seen, limit=limit
        )
    if as_json:
        output.json(rows)
        return
    output.table(
        ["token", "seen", "copied", "rate"],
        ([r["token"], f"{r['seen']:,}", f"{r['copied']:,}", percent(r["rate"])] for r in rows),
        right=range(1, 4),
    )
