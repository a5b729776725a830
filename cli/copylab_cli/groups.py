"""Groups of commands, and the options that come before any command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

LabOption = Annotated[
    Path | None,
    typer.Option("--lab", metavar="DIR", help="The lab's folder. Default: $COPYLAB_LAB or ./lab."),
]


def summary(command: Any) -> str:
    return str(command.help or "").partition("\n")[0]


class Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List each command with the whole first line of its help. Typer would shorten it."""
        for command in self.commands.values():
            command.short_help = summary(command)
        super().format_commands(ctx, formatter)


def group(description: str, cls: type[Group] = Group, name: str | None = None) -> typer.Typer:
    # Plain help, since Rich would read a user's [text] in an error as markup.
    return typer.Typer(
        name=name,
        cls=cls,
        help=description,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(f"copylab {metadata.version('copylab')}")
        raise typer.Exit


def _before_any_command(
    context: typer.Context,
    lab: LabOption = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    context.obj = lab


def root(cls: type[Group] = Group) -> typer.Typer:
    """`copylab` itself, without its commands."""
    app = group(
        "Select training data, train translation systems, and see what they copy from the source."
        "\n\nNew here? Run `copylab demo`.",
        cls,
    )
    app.callback()(_before_any_command)
    return app
