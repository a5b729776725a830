"""Finding any step by its command."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

import copylab.steps
from copylab.model.records import Result
from copylab.steps.registration import REGISTERED
from copylab_schemas.params.base import Params

if TYPE_CHECKING:
    from copylab.steps.base import AnyStep, StepRunner

__all__ = ["REGISTERED", "step_for", "workflow_for"]

for _package in iter_modules(copylab.steps.__path__, "copylab.steps."):
    if _package.ispkg:
        import_module(_package.name)


def workflow_for(params: Params) -> "Callable[[Any, StepRunner], Result] | None":
    """The function behind a command that only runs other steps, such as `compare`."""
    code = REGISTERED[params.step].load()
    return None if isinstance(code, type) else code


def step_for(params: Params) -> "type[AnyStep]":
    step: type[AnyStep] = REGISTERED[params.step].load()
    return step
