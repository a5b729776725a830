"""The options that every command has, and opening the lab."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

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


def group(description: str) -> typer.Typer:
    # Plain help, since Rich would read a user's [text] in an error as markup.
    return typer.Typer(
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
