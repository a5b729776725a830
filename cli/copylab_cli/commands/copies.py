"""`copylab copies`."""

from typing import Annotated, Literal, get_args

import typer

from copylab import Result
from copylab.model.records import Count
from copylab.reports import audits
from copylab.reports.terminal import percent
from copylab_cli import listing, output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.completion import named
from copylab_cli.steps import add_repeated_step, add_step
from copylab_schemas.params.copies import (
    Audit,
    CategorizeWords,
    CountTags,
    FindContexts,
    LabelCopies,
)
from copylab_schemas.summaries.copies import AuditSummary

app = group("Measure copying in a corpus or in a translation.")

CorpusArgument = Annotated[str, named("corpus", "CORPUS", "A corpus or selection.")]
TranslationArgument = Annotated[str, named("translation", "TRANSLATION", "The translation.")]


def _describe_audits(found: list[Result]) -> None:
    if len(found) == 1:
        output.findings(Audit.step, found[0])
    else:
        numbers = " ".join(str(audit.run) for audit in found)
        output.report(audits.comparison([audit.summary_as(AuditSummary) for audit in found]))
        output.note(f"For each audit in full, run `copylab report {numbers}`.")


for model in (LabelCopies, CountTags, FindContexts, CategorizeWords):
    add_step(app, model)
add_repeated_step(app, Audit, _describe_audits, over="translation")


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
        output.findings(LabelCopies.step, labels)


@app.command()
def words(
    context: typer.Context,
    corpus: CorpusArgument,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Words to look up.")
    ] = None,
    side: Annotated[Literal["source", "target"], typer.Option(help="Which side.")] = "source",
    sort: Annotated[Literal["copied", "seen", "rate"], typer.Option(help="Sort by.")] = "copied",
    min_seen: Annotated[int, typer.Option(min=1, metavar="N", help="Minimum frequency.")] = 1,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many words to show.")] = 20,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how often the given words are copied. With no words, list the most copied ones."""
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


@app.command("list")
def list_(
    context: typer.Context,
    translation: TranslationArgument,
    count: Annotated[
        Count, typer.Argument(metavar="COUNT", help=f"One of {', '.join(get_args(Count))}.")
    ] = "missed",
    where: listing.WhereOption = None,
    limit: listing.LimitOption = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the sentences behind a count of a translation's latest audit.

    --where filters by a slice (such as frequency=1-9), or by token, outcome, detail or line.
    """
    with opened(context, lab) as open_lab:
        rows = open_lab.copies.list(
            translation,
            count,
            where=listing.conditions(where),
            limit=listing.to_fetch(limit, as_json),
        )
    listing.show(rows, limit, as_json, listing.sentences)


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


@app.command()
def names(
    context: typer.Context,
    translation: TranslationArgument,
    limit: listing.LimitOption = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the source's proper nouns and what became of them, most often missed first."""
    with opened(context, lab) as open_lab:
        rows = open_lab.copies.names(translation, limit=listing.to_fetch(limit, as_json))
    listing.show(rows, limit, as_json, _print_names)
