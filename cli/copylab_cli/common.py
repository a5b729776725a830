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
    typer.Option("--lab", metavar="DIR", help="The lab's folder. Default: $COPYLAB_LAB or ./lab."),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Use the workers of this Dask scheduler. Default: $COPYLAB_SCHEDULER.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List each command with the whole first line of its help. Typer would shorten it."""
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
    """Open the lab that --lab names, before or after the command. Print after closing it."""
    scheduler = context.params.get("scheduler")
    with (
        feedback.shown() as progress,
        Lab(path or context.obj, progress=progress, scheduler=scheduler) as lab,
    ):
        yield lab
