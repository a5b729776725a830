"""Checking a summary against the type that its step declares."""

import json
from functools import cache
from typing import get_args

from pydantic import TypeAdapter
from typing_extensions import is_typeddict

from copylab.steps.registry import REGISTERED
from copylab_schemas.summaries.experiments import ExperimentSummary


@cache
def _adapter(step):
    if step == "run":
        return TypeAdapter(ExperimentSummary)
    classes = REGISTERED[step].load().__mro__
    arguments = (a for cls in classes for base in cls.__orig_bases__ for a in get_args(base))
    return TypeAdapter(next(filter(is_typeddict, arguments)))


def assert_has_its_type(step, summary):
    """A key that the type lacks is lost on the way through pydantic, and so is noticed too."""
    adapter, stored = _adapter(step), json.dumps(summary)
    checked = adapter.validate_json(stored, strict=True)
    assert adapter.dump_python(checked, mode="json") == json.loads(stored)
