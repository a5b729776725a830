"""The options that every command has, and opening the lab."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from copylab import Lab
from copylab_cli import feedback

LabOption = Annotated[
    Path | None,
    typer.Option("--lab", metavar="DIR", help="The lab; by default $COPYLAB_LAB, else ./lab."),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Share the work with this Dask scheduler's workers; by default $COPYLAB_SCHEDULER.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each with its whole first line, which would otherwise be cut to fit."""
        for command in self.commands.values():
            command.short_help = (command.help or "").partition("\n")[0]
        super().format_commands(ctx, formatter)


def group(description: str) -> typer.Typer:
    # Plain help, since Rich would read a user's [text] in an error as markup.
    return typer.Typer(
        cls=_Group,
        help=description,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


@contextmanager
def opened(context: typer.Context, path: Path | None) -> Iterator[Lab]:
    """The lab named after the command or before it. Print results only after leaving this."""
    scheduler = context.params.get("scheduler")
    with (
        feedback.shown() as progress,
        Lab(path or context.obj, progress=progress, scheduler=scheduler) as lab,
    ):
        yield lab
