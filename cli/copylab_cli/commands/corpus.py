"""`copylab corpus`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from copylab import Result
from copylab.errors import counted
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.completion import named
from copylab_cli.named import add_list_and_remove
from copylab_cli.steps import add_step
from copylab_schemas.params.corpus import (
    AlignCorpus,
    CleanCorpus,
    DownloadCorpus,
    GenerateCorpus,
    ImportCorpus,
    MergeCorpora,
    ReverseCorpus,
    TagCorpus,
)

app = group("Import, download, combine, clean and export corpora.")

NameArgument = Annotated[str, named("corpus", "NAME")]


def describe(corpus: Result) -> None:
    summary = corpus.summary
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
        output.say(
            f"Its file has the outputs of {', '.join(systems)}. See `copylab translation list`."
        )


def _describe_cleaning(corpus: Result) -> None:
    describe(corpus)
    dropped = corpus.summary["dropped"]
    output.say(f"Dropped {counted(sum(dropped.values()), 'line')}:")
    rows = ([f"  {reason.replace('_', ' ')}", f"{count:,}"] for reason, count in dropped.items())
    output.table(["", ""], rows, right=[1])
    output.say(f"Their numbers are in the lab's {corpus.summary['dropped_lines']}.")


add_step(app, ImportCorpus, describe)
add_step(app, DownloadCorpus, describe)
add_step(app, GenerateCorpus, describe)
add_step(app, MergeCorpora, describe)
add_step(app, ReverseCorpus, describe)
add_step(app, CleanCorpus, _describe_cleaning)
add_list_and_remove(
    app,
    "corpus",
    "corpora and selections",
    lambda lab: lab.corpus,
    {"kind": "kind", "lines": "lines", "source tokens": "source_tokens"},
)


@app.command()
def show(
    context: typer.Context,
    name: NameArgument,
    first: Annotated[int, typer.Option(min=1, metavar="N", help="The first line to show.")] = 1,
    lines: Annotated[int, typer.Option(min=0, metavar="N", help="How many lines to show.")] = 5,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a corpus's size, origins and some of its lines."""
    with opened(context, lab) as open_lab:
        corpus = open_lab.corpus.show(name)
        sample = open_lab.corpus.sample(name, first=first, lines=lines)
    if as_json:
        output.json(output.document(corpus) | {"origins": corpus.origins, "sample": sample})
        return
    describe(corpus)
    output.say(f"Origins: {', '.join(corpus.origins)}\n")
    width = 3 if corpus.references else 2
    output.table(
        ["line", "source", "target"][:width],
        (list(row.values())[:width] for row in sample),
        right=[0],
    )


@app.command()
def export(
    context: typer.Context,
    name: NameArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="The file, or - for standard output.")
    ] = None,
    source: Annotated[Path | None, typer.Option(metavar="FILE", help="For the source.")] = None,
    target: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="For the target, or each reference.")
    ] = None,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Write tokens with spaces between them.")
    ] = False,
    format: Annotated[
        Literal["tsv", "tmx", "jsonl", "parquet"] | None,
        typer.Option(help="The format of FILE; by default, by its ending, or else TSV."),
    ] = None,
    lab: LabOption = None,
) -> None:
    """Write a corpus or selection as TSV, TMX, JSON Lines, Parquet or aligned files.

    Files that end in .gz, .xz, .bz2 or .zst are compressed.
    """
    with opened(context, lab) as open_lab:
        open_lab.corpus.export(
            name, file, source=source, target=target or (), tokenized=tokenized, format=format
        )


def _describe_tags(tags: Result) -> None:
    summary = tags.summary
    output.say(
        f"{tags.name}: {summary['tagged_lines']:,} of {counted(summary['lines'], 'line')} of the "
        f"{summary['side']} tagged by {summary['model'] or summary['tagger']} "
        + output.provenance(tags)
    )


def _describe_lexicon(lexicon: Result) -> None:
    pairs = counted(lexicon.summary["pairs_used"], "pair")
    output.say(
        f"{lexicon.name}: the view lexicon has the links of {pairs} {output.provenance(lexicon)}"
    )


add_step(app, TagCorpus, _describe_tags)
add_step(app, AlignCorpus, _describe_lexicon)
