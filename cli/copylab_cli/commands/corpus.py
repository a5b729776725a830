"""`copylab corpus`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from copylab import Result
from copylab.corpus.formats import FORMATS, WRITABLE
from copylab.errors import counted, some
from copylab.reports import cleaning
from copylab_cli import output
from copylab_cli.commands.named import corpora
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group
from copylab_cli.steps import add_step
from copylab_schemas.params import corpus as params
from copylab_schemas.summaries import corpus as summaries

if TYPE_CHECKING:
    from copylab import Lab

app = group("Import, download, combine, clean and export corpora.")

NameArgument = Annotated[str, named("corpus", "NAME")]
ExportFormat: Any = Literal[tuple(WRITABLE)]


def describe(corpus: Result) -> None:
    summary = corpus.summary_as(summaries.ImportSummary)
    tokens = f"{summary['source_tokens']:,}"
    if summary["references"]:
        tokens += f" and {summary['target_tokens']:,}"
    lines = counted(corpus.lines, "pair" if summary["references"] else "line")
    references = f", {summary['references']} references" if summary["references"] > 1 else ""
    output.say(
        f"{corpus.name}: {corpus.langs}, {lines}, {tokens} tokens{references} "
        + output.provenance(corpus)
    )
    if systems := summary.get("systems"):
        names = ", ".join(systems)
        output.say(f"The file also has the outputs of {names}. See `copylab translation list`.")


def _describe_cleaning(corpus: Result) -> None:
    describe(corpus)
    summary = corpus.summary_as(summaries.CleaningSummary)
    dropped = summary["dropped"]
    if any(dropped.values()):
        output.say(f"Dropped {counted(sum(dropped.values()), 'line')}:")
        rows = ([f"  {reason.replace('_', ' ')}", f"{n:,}"] for reason, n in dropped.items())
        output.table(["", ""], rows, right=[1])
        output.say(
            f"They are in the SQL view dropped_pairs, and their line numbers are in "
            f"{summary['dropped_lines']}, inside the lab's folder."
        )
    else:
        output.say("No line was dropped.")
    output.parts(cleaning.findings(summary))
    for sentence in cleaning.review(summary):
        output.say(sentence)


def _describe_augmentation(corpus: Result) -> None:
    describe(corpus)
    summary = corpus.summary_as(summaries.AugmentedSummary)
    output.say(f"Made from {counted(summary['parents'], 'pair')}:")
    rows = ([f"  {variant}", f"{count:,}"] for variant, count in summary["variants"].items())
    output.table(["", ""], rows, right=[1])
    if summary["favoured"]:
        output.say(f"The probe's weakest were favoured: {some(list(summary['favoured']))}.")
    if rejected := sum(summary["rejected"].values()):
        output.say(f"Left out, because `check` flagged them: {counted(rejected, 'more pair')}.")
    output.say("The view `augmented` has each pair beside its parent.")


add_step(app, params.ImportCorpus, describe, choices={"format": FORMATS.names()})
add_step(app, params.DownloadCorpus, describe)
add_step(app, params.GenerateCorpus, describe)
add_step(app, params.MergeCorpora, describe)
add_step(app, params.ReverseCorpus, describe)
add_step(app, params.CleanCorpus, _describe_cleaning)
add_step(app, params.AugmentCorpus, _describe_augmentation)
app.registered_commands += corpora.registered_commands


@command(app)
def show(
    lab: "Lab",
    name: NameArgument,
    first: Annotated[int, typer.Option(min=1, metavar="N", help="The first line to show.")] = 1,
    lines: Annotated[int, typer.Option(min=0, metavar="N", help="How many lines to show.")] = 5,
) -> Output:
    """Show a corpus's size, origins and some of its lines."""
    corpus = lab.corpus.show(name)
    sample = lab.corpus.sample(name, first=first, lines=lines)
    yield output.document(corpus) | {"origins": corpus.origins, "sample": sample}
    describe(corpus)
    output.say(f"Origins: {', '.join(corpus.origins)}\n")
    width = 3 if corpus.references else 2
    output.table(
        ["line", "source", "target"][:width],
        (list(row.values())[:width] for row in sample),
        right=[0],
    )


@command(app, json=False)
def export(
    lab: "Lab",
    name: NameArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="The file, or - for standard output.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the source side to this file.")
    ] = None,
    target: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Write the target side to this file. Repeat it for more references.",
        ),
    ] = None,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Write tokens with spaces between them.")
    ] = False,
    format: Annotated[
        ExportFormat | None,
        typer.Option(help="The format of FILE. By default, its ending decides, or else TSV."),
    ] = None,
    mix: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS=WEIGHT",
            help="Mix this corpus in, as `system train --mix` does. Repeat it for more.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The random seed of --mix.")] = 1,
) -> None:
    """Write a corpus or selection to one file of pairs, or to aligned text files.

    Files that end in .gz, .xz, .bz2 or .zst are compressed.
    """
    lab.corpus.export(
        name,
        file,
        source=source,
        target=target or (),
        tokenized=tokenized,
        format=format,
        mix=mix or (),
        seed=seed,
    )


def _describe_tags(tags: Result) -> None:
    summary = tags.summary_as(summaries.TagsSummary)
    output.say(
        f"{tags.name}: {summary['tagged_lines']:,} of {counted(summary['lines'], 'line')} of the "
        f"{summary['side']} tagged by {summary['model'] or summary['tagger']} "
        + output.provenance(tags)
    )


def _describe_lexicon(lexicon: Result) -> None:
    pairs = counted(lexicon.summary_as(summaries.LexiconSummary)["pairs_used"], "pair")
    output.say(
        f"{lexicon.name}: aligned {pairs}; see the view `lexicon` {output.provenance(lexicon)}"
    )


def _describe_metadata(added: Result) -> None:
    fields = ", ".join(added.summary_as(summaries.MetadataSummary)["fields"]) or "no fields"
    output.say(
        f"{added.name}: added {fields}; see the view `line_metadata` {output.provenance(added)}"
    )


add_step(app, params.AnnotateCorpus, _describe_metadata)
add_step(app, params.TagCorpus, _describe_tags)
add_step(app, params.AlignCorpus, _describe_lexicon)
