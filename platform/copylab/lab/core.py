"""What the namespaces of a Lab share, and how a parameter model becomes a method."""

import dataclasses
import inspect
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, ParamSpec

from pydantic import ValidationError

from copylab.errors import UsageError
from copylab.records import Result, Run
from copylab.runs.cluster import Cluster
from copylab.runs.mirror import Mirror
from copylab.store import runs, upkeep
from copylab.store.database import Database
from copylab.work import Progress
from copylab_schemas.params import Params
from copylab_schemas.params.base import complaint

if TYPE_CHECKING:
    from copylab.runs.runner import Runner

_P = ParamSpec("_P")


class Core:
    def __init__(
        self, db: Database, progress: Progress, tracking: bool, scheduler: str | None
    ) -> None:
        self.db, self.progress, self.mirror = db, progress, Mirror(db, tracking)
        self.cluster = Cluster(scheduler) if scheduler else None
        weakref.finalize(self, self.mirror.close)

    def runs(self, given: Sequence[int | str]) -> list[Run]:
        """By their numbers or their results' names."""
        if not given:
            raise UsageError("Give a run's number or its result's name. See `copylab runs list`.")
        upkeep.mark_dead_runs(self.db)
        return [*map(runs.contents(self.db).find_run, given)]

    @cached_property
    def runner(self) -> "Runner":
        from copylab.runs.runner import Runner  # which a reader need not wait for

        return Runner(self.db, self.progress, self.mirror, self.cluster)


class Namespace:
    def __init__(self, core: Core) -> None:
        self._core = core


def step(model: Callable[_P, Params]) -> Callable[Concatenate[Namespace, _P], Result]:
    """The method that runs a step. Its signature and its documentation are the model's."""

    def method(self: Namespace, /, *args: _P.args, **kwargs: _P.kwargs) -> Result:
        try:
            params = model(*args, **kwargs)
        except ValidationError as error:
            raise UsageError(_explain(error, model)) from None
        return self._core.runner.run(params)

    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    fields = [
        inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY
            if field.kw_only
            else inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=inspect.Parameter.empty
            if field.default is dataclasses.MISSING
            else field.default,
        )
        for field in dataclasses.fields(model)  # type: ignore[arg-type]
    ]
    method.__signature__ = inspect.Signature([own, *fields])  # type: ignore[attr-defined]
    method.__doc__ = model.__doc__
    return method


def _explain(error: ValidationError, model: Callable[..., Params]) -> str:
    """The first fault, with its parameter spelt as on the command line."""
    fault = error.errors()[0]
    message = complaint(fault)
    if not fault["loc"]:
        return f"{message[0].upper()}{message[1:]}."
    fields = dataclasses.fields(model)  # type: ignore[arg-type]
    positional = [field.name for field in fields if not field.kw_only]
    where = fault["loc"][0]
    name = (positional[where : where + 1] or ["argument"])[0] if isinstance(where, int) else where
    spelt = name.upper() if name in positional else "--" + name.rstrip("_").replace("_", "-")
    return f"{spelt}: {message}."
