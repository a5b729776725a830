"""`copylab translate` and `copylab translation`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from copylab import Result, UsageError
from copylab.errors import counted
from copylab.reports.terminal import duration
from copylab_cli import answers, output
from copylab_cli.commands.named import translations
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group
from copylab_cli.steps import add_repeated_step, add_step
from copylab_schemas.params.translations import ImportTranslation, Translate
from copylab_schemas.summaries.translations import TranslationDryRun, TranslationSummary

if TYPE_CHECKING:
    from copylab import Lab

top_level = group("")
app = group("Import, export and list translations.")

NameArgument = Annotated[str, named("translation", "NAME")]


def _describe_dry_run(name: str, dry_run: TranslationDryRun) -> None:
    seconds = dry_run["seconds"]
    unknown = "unknown until the system has translated something"
    output.heading(f"Dry run of {name}: nothing was sent")
    output.facts(
        {
            "lines": f"{dry_run['lines']:,}",
            "to translate": f"{dry_run['to_translate']:,}",
            "estimated time": unknown if seconds is None else duration(seconds),
            **answers.estimated_tokens(dry_run),
        }
    )
    answers.show_first_prompt(dry_run)


def _describe(translation: Result) -> None:
    if translation.kind == "estimate":
        _describe_dry_run(translation.name, translation.summary_as(TranslationDryRun))
        return
    summary = translation.summary_as(TranslationSummary)
    counts = {"empty": summary["empty_lines"], "cropped": summary["cropped_lines"]}
    counts["cut off"] = summary.get("cut_off_lines", 0)
    counts["refused"] = summary.get("refused_lines", 0)
    counts["failed"] = summary.get("failed_lines", 0)
    oddities = "".join(f", {count:,} {kind}" for kind, count in counts.items() if count)
    output.say(
        f"{translation.name}: {translation.langs}, {counted(translation.lines, 'line')}{oddities} "
        + output.provenance(translation)
    )
    answers.show_tokens(summary, translation.reused)
    if folder := summary.get("files"):
        unknown = counted(summary["unknown_words"], "unknown word")
        output.say(
            f"It copied {unknown}. The words and any n-best lists are in the lab, in {folder}."
        )


def _describe_each(translations: list[Result]) -> None:
    for translation in translations:
        _describe(translation)


def _require_distinct_names(values: dict[str, Any]) -> None:
    names = Counter(values["name"] or file.name for file in values["file"])
    if shared := [name for name, count in names.items() if count > 1]:
        raise UsageError(
            f"Several files would be named {shared[0]!r}. Import each with a --name of its own."
        )


add_step(top_level, Translate, _describe)
add_repeated_step(app, ImportTranslation, _describe_each, "file", check=_require_distinct_names)
app.registered_commands += translations.registered_commands


@command(app)
def show(lab: "Lab", name: NameArgument) -> Output:
    """Show a translation's size, and the run that made it."""
    translation = lab.translation.show(name)
    yield output.document(translation)
    _describe(translation)


@command(app, json=False)
def export(
    lab: "Lab",
    name: NameArgument,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file, or - for standard output.")
    ] = Path("-"),
) -> None:
    """Write a translation's outputs, one per line."""
    lab.translation.export(name, file)
