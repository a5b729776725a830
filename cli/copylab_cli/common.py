"""What all commands share: the options --lab and --json, opening the lab, and printing."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperGroup

from copylab import GateFailed, Lab
from copylab_cli import feedback, output

Output = Iterator[object]  # see `command`
Command = Callable[..., Output | None]

LabOption = Annotated[
    Path | None,
    typer.Option("--lab", metavar="DIR", help="The lab's folder. Default: $COPYLAB_LAB or ./lab."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class Gated(NamedTuple):
    """What --json prints, for a command that fails with `failure` once all is printed."""

    document: object
    failure: GateFailed | None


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


def keyword(name: str, hint: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)


def command(
    app: typer.Typer,
    name: str | None = None,
    *,
    help: str | None = None,
    json: bool = True,
    parameters: Sequence[inspect.Parameter] | None = None,
) -> Callable[[Command], None]:
    """Make a command of a function whose first parameter is the open lab.

    The function does its work, and yields what --json prints. The lab and its progress bar then
    close. Without --json, the function continues after the `yield` and prints its text.
    With `json=False`, no --json is added and the function always continues. A function that needs
    to know about --json declares `as_json`. `parameters` replaces the function's own signature.
    """

    def add(function: Command) -> None:
        declared = inspect.signature(function).parameters

        def run(invocation: typer.Context, lab: Path | None, **values: Any) -> None:
            as_json, scheduler = json and values["as_json"], values.pop("scheduler", None)
            if "as_json" not in declared:
                values.pop("as_json", None)
            with (
                feedback.shown() as progress,
                Lab(lab or invocation.obj, progress=progress, scheduler=scheduler) as open_lab,
            ):
                running = function(open_lab, **values) or iter(())
                document = next(running, None)
            document, failure = document if isinstance(document, Gated) else (document, None)
            if as_json:
                output.json(document)
            else:
                next(running, None)
            if failure:
                raise failure

        _lab, *own = declared.values()
        every = [
            keyword("invocation", typer.Context),
            *(parameters or [keyword(p.name, p.annotation, p.default) for p in own]),
            keyword("lab", LabOption, None),
            *([keyword("as_json", JsonOption, False)] if json else []),
        ]
        run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        app.command(name or function.__name__, help=help or inspect.getdoc(function))(run)

    return add
