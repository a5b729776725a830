"""Making a command from a step's parameter model, so that the two cannot differ."""

import dataclasses
import inspect
import types
from collections.abc import Callable, Mapping, Sequence
from keyword import iskeyword
from operator import attrgetter
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import typer
from pydantic.fields import FieldInfo

from copylab import GateFailed, Result
from copylab_cli import output
from copylab_cli.common import Command, Gated, Output, command, keyword
from copylab_cli.completion import names_of
from copylab_schemas.fields import Names, Unset, kinds_of
from copylab_schemas.params.base import Params

if TYPE_CHECKING:
    from copylab import Lab

_ADDED: set[str] = set()

_SCHEDULER = typer.Option(
    metavar="ADDRESS", help="Use the workers of this Dask scheduler. Default: $COPYLAB_SCHEDULER."
)
_METAVARS: dict[object, str] = {Path: "FILE", int: "N", float: "X", str: "TEXT"}


def _plain_type(hint: Any) -> Any:
    """A field's type without its checks, in a form that Typer knows."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _plain_type(arguments[0])
    if origin in (Union, types.UnionType):
        return _plain_type(arguments[0]) | None
    return list[_plain_type(arguments[0])] if origin is Sequence else hint  # type: ignore[misc]


def _metavar(kind: Any) -> str | None:
    """That of the type itself, or else of the first type inside it that has one."""
    return _METAVARS.get(kind) or next(filter(None, map(_metavar, get_args(kind))), None)


def _if_typed(context: typer.Context, option: typer.CallbackParam, value: float) -> float | None:
    source = context.get_parameter_source(str(option.name))
    return None if source and source.name == "DEFAULT" else value


def _parameter(field: dataclasses.Field[Any], hint: Any, many: bool) -> inspect.Parameter:
    kind = list[_plain_type(hint)] if many else _plain_type(hint)  # type: ignore[misc]
    notes = [note for note in hint.__metadata__ if isinstance(note, FieldInfo)]
    description, flag = notes[-1].description, field.name.rstrip("_").replace("_", "-")
    names = next((mark.value for mark in hint.__metadata__ if isinstance(mark, Names)), None)
    complete = names and names_of(*kinds_of(names))
    shared: dict[str, Any] = {"help": description, "autocompletion": complete}
    if isinstance(field.default, Unset):
        shared["callback"] = _if_typed
    if field.kw_only:
        spelling = f"--{flag}/--no-{flag}" if kind == bool | None else f"--{flag}"
        metavar = _metavar(kind)
        info = typer.Option(spelling, metavar=metavar, **shared)
    else:
        info = typer.Argument(metavar=flag.upper(), **shared)
    default = inspect.Parameter.empty if field.default is dataclasses.MISSING else field.default
    return keyword(field.name, Annotated[kind, info], None if default == () else default)


def options_of(model: type[Params], *names: str) -> list[inspect.Parameter]:
    """Some options of a step, for a command that passes them on to it."""
    hints = get_type_hints(model, include_extras=True)
    return [
        _parameter(f, hints[f.name], False) for f in dataclasses.fields(model) if f.name in names
    ]


def register(
    app: typer.Typer,
    model: type[Params],
    function: Command,
    many: str | None = None,
    extra: Sequence[inspect.Parameter] = (),
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Add `function` as the step's command.

    The field `many` takes several values. `extra` adds options that the model does not have.
    `choices` gives the valid values of fields that a registry defines.
    """
    hints = get_type_hints(model, include_extras=True)
    for name, values in (choices or {}).items():
        hints[name] = Annotated[(Literal[tuple(values)] | None, *hints[name].__metadata__)]
    parameters = [
        *(_parameter(f, hints[f.name], f.name == many) for f in dataclasses.fields(model)),
        *extra,
        *([keyword("scheduler", Annotated[str | None, _SCHEDULER], None)] if model.spreads else []),
    ]
    step = model.recorded_as or model.step
    _ADDED.add(step)
    name = step.split()[-1]
    command(app, name, help=inspect.getdoc(model), parameters=parameters)(function)


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def gated(
    method: Callable[..., Result], values: Mapping[str, Any]
) -> tuple[Result, GateFailed | None]:
    """A result that fails --fail-on is printed like any other."""
    try:
        return method(**values), None
    except GateFailed as failure:
        return failure.result, failure


def _method(lab: "Lab", model: type[Params]) -> Callable[..., Result]:
    """`corpus import` is `lab.corpus.import_`."""
    path = (word + "_" * iskeyword(word) for word in model.step.split())
    return cast(Callable[..., Result], attrgetter(".".join(path))(lab))


def add_other_steps(groups: Mapping[str, typer.Typer]) -> None:
    """Give a command to each step that has none yet. It prints the step's report."""
    from copylab_schemas.experiment import STEPS

    for model in STEPS.values():
        if model.step not in _ADDED:
            add_step(groups[model.step.rpartition(" ")[0]], model)


def add_step(
    app: typer.Typer,
    model: type[Params],
    show: Callable[[Result], None] | None = None,
    before: Callable[[], None] = lambda: None,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    def run(lab: "Lab", /, **values: Any) -> Output:
        before()
        result, failure = gated(_method(lab, model), given(values))
        yield Gated(output.document(result), failure)
        if show:
            show(result)
        else:
            output.findings(model.step, result)

    register(app, model, run, choices=choices)


def add_repeated_step(
    app: typer.Typer,
    model: type[Params],
    show: Callable[[list[Result]], None],
    over: str,
    *,
    check: Callable[[dict[str, Any]], None] = lambda values: None,
    one_is_bare: bool = False,
) -> None:
    """A command that takes several values for the field `over`, and makes one run for each.

    Its JSON is a list, unless `one_is_bare` and there is one value.
    """

    def run(lab: "Lab", /, **values: Any) -> Output:
        check(values)
        results = [_method(lab, model)(**given(values) | {over: item}) for item in values[over]]
        documents = [output.document(result) for result in results]
        yield documents[0] if one_is_bare and len(documents) == 1 else documents
        show(results)

    register(app, model, run, over)
