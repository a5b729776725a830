"""`copylab copies`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from copylab import Result
from copylab.model.records import Count
from copylab.reports import audits
from copylab.reports.terminal import percent
from copylab_cli import listing, output
from copylab_cli.common import JsonOption, Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group
from copylab_cli.steps import add_repeated_step, add_step
from copylab_schemas.params import copies as params
from copylab_schemas.summaries.copies import AuditSummary

if TYPE_CHECKING:
    from copylab import Lab

app = group("Measure copying in a corpus or in a translation.")

CorpusArgument = Annotated[str, named("corpus", "CORPUS", "A corpus or selection.")]
TranslationArgument = Annotated[str, named("translation", "TRANSLATION", "The translation.")]


def _describe_audits(found: list[Result]) -> None:
    if len(found) == 1:
        output.findings(params.Audit.step, found[0])
    else:
        numbers = " ".join(str(audit.run) for audit in found)
        output.report(audits.comparison([audit.summary_as(AuditSummary) for audit in found]))
        output.note(f"For each audit in full, run `copylab report {numbers}`.")


for model in (params.LabelCopies, params.CountTags, params.FindContexts, params.CategorizeWords):
    add_step(app, model)
add_repeated_step(app, params.Audit, _describe_audits, over="translation")


@command(app)
def stats(lab: "Lab", corpus: CorpusArgument) -> Output:
    """Show how much of a corpus is copied."""
    labels = lab.copies.stats(corpus)
    yield output.document(labels)
    output.findings(params.LabelCopies.step, labels)


@command(app)
def words(
    lab: "Lab",
    corpus: CorpusArgument,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Words to look up.")
    ] = None,
    side: Annotated[Literal["source", "target"], typer.Option(help="Which side.")] = "source",
    sort: Annotated[Literal["copied", "seen", "rate"], typer.Option(help="Sort by.")] = "copied",
    min_seen: Annotated[int, typer.Option(min=1, metavar="N", help="Minimum frequency.")] = 1,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many words to show.")] = 20,
) -> Output:
    """Show how often the given words are copied. With no words, list the most copied ones."""
    rows = lab.copies.words(
        corpus, words or (), side=side, sort=sort, min_seen=min_seen, limit=limit
    )
    yield rows
    output.table(
        ["token", "seen", "copied", "rate"],
        ([r["token"], f"{r['seen']:,}", f"{r['copied']:,}", percent(r["rate"])] for r in rows),
        right=range(1, 4),
    )


@command(app, "list", json=False)
def list_(
    lab: "Lab",
    translation: TranslationArgument,
    count: Annotated[
        Count, typer.Argument(metavar="COUNT", help=f"One of {', '.join(get_args(Count))}.")
    ] = "missed",
    where: listing.WhereOption = None,
    limit: listing.LimitOption = None,
    as_json: JsonOption = False,
) -> Output:
    """List the sentences behind a count of a translation's latest audit.

    --where filters by a slice (such as frequency=1-9), or by token, outcome, detail or line.
    """
    fetch = partial(lab.copies.list, translation, count, where=listing.conditions(where))
    return listing.show(fetch, limit, as_json, listing.sentences)


def _print_names(rows: list[listing.Row]) -> None:
    counts = ("seen", "copied", "expected", "missed")
    output.table(
        ["name", *counts, "output when not copied"],
        (
            [
                row["name"],
                *(f"{row[count]:,}" for count in counts),
                audits.became((f["text"], f["count"]) for f in row["became"]),
            ]
            for row in rows
        ),
        right=range(1, 5),
    )


@command(app, json=False)
def names(
    lab: "Lab",
    translation: TranslationArgument,
    limit: listing.LimitOption = None,
    as_json: JsonOption = False,
) -> Output:
    """List the source's proper nouns and what became of them, most often missed first."""
    return listing.show(partial(lab.copies.names, translation), limit, as_json, _print_names)
