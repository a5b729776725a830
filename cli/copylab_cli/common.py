"""What all commands share: the options --lab and --json, opening the lab, and printing."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from copylab import GateFailed
from copylab.runtime.work import Progress
from copylab_cli import feedback, output
from copylab_cli.groups import LabOption

Output = Iterator[object]  # see `command`
Command = Callable[..., Output | None]

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class Gated(NamedTuple):
    """What --json prints, for a command that fails with `failure` once all is printed."""

    document: object
    failure: GateFailed | None


def keyword(name: str, hint: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)


def _opened(
    path: Path | None, progress: Progress, scheduler: str | None, light: bool
) -> AbstractContextManager[object]:
    if light:
        from copylab.lab.reader import Reader

        return Reader(path, progress)
    from copylab import Lab

    return Lab(path, progress=progress, scheduler=scheduler)


def command(
    app: typer.Typer,
    name: str | None = None,
    *,
    help: str | None = None,
    json: bool = True,
    light: bool = False,
    parameters: Sequence[inspect.Parameter] | None = None,
) -> Callable[[Command], None]:
    """Make a command of a function whose first parameter is the open lab.

    The function does its work, and yields what --json prints. The lab and its progress bar then
    close. Without --json, the function continues after the `yield` and prints its text.
    With `json=False`, no --json is added and the function always continues. A function that needs
    to know about --json declares `as_json`. `parameters` replaces the function's own signature.
    A `light` command gets a `Reader` in place of a `Lab`, so that it starts without the steps.
    """

    def add(function: Command) -> None:
        declared = inspect.signature(function).parameters

        def run(invocation: typer.Context, lab: Path | None, **values: Any) -> None:
            as_json, scheduler = json and values["as_json"], values.pop("scheduler", None)
            if "as_json" not in declared:
                values.pop("as_json", None)
            with (
                feedback.shown() as progress,
                _opened(lab or invocation.obj, progress, scheduler, light) as open_lab,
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
