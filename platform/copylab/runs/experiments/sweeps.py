"""The combinations of one table's lists and variables, and what each adds to a name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import PurePath
from typing import Any, NamedTuple

from copylab.runs.experiments.faults import Fault, hint
from copylab.runs.experiments.reading import Table
from copylab_schemas import experiment

MAX_STEPS = 5_000
_VARIABLE = re.compile(r"(\$?)\$\{(\w+)\}")
_FIT_FOR_A_NAME = re.compile(r"\w[\w.+-]{0,59}")


class Axis(NamedTuple):
    """A key or a variable that has a list of values."""

    table: Table | None  # none for a variable
    key: str


class Choice(NamedTuple):
    value: Any
    slug: str  # its part of a name


Combination = dict[Axis, Choice]


def joined(first: Combination, second: Combination) -> Combination | None:
    """Merge two combinations, or return None if they disagree on an axis."""
    agree = all(first[axis] == second[axis] for axis in first.keys() & second.keys())
    return first | second if agree else None


def escaped(text: str) -> str:
    """Escape `${...}`, so that an experiment file reads it as plain text."""
    return re.sub(r"\$(?=\{\w+\})", "$$", text)


def _slug(key: str, value: Any) -> str:
    if isinstance(value, list):
        return "+".join(_slug(key, item) for item in value)
    if isinstance(value, bool):
        return key if value else f"no-{key}"
    return PurePath(value).name if isinstance(value, str) else f"{key}-{value}"


def _choices(key: str, values: Sequence[Any]) -> list[Choice]:
    if not values:
        raise Fault(key, "the list is empty")
    if len(values) > MAX_STEPS:
        raise too_many(key)
    if len(set(map(repr, values))) < len(values):
        raise Fault(key, "the list holds a value twice")
    slugs = [_slug(key, value) for value in values]
    if len(set(slugs)) < len(slugs) or not all(map(_FIT_FOR_A_NAME.fullmatch, slugs)):
        slugs = [f"{key}-{number}" for number in range(1, len(values) + 1)]
    return list(map(Choice, values, slugs))


def too_many(key: str = "") -> Fault:
    return Fault(key, f"the sweep is over the limit of {MAX_STEPS:,} steps")


def mentioned(value: Any) -> Iterator[str]:
    """The variables in a value."""
    if isinstance(value, list):
        for item in value:
            yield from mentioned(item)
    elif isinstance(value, str):
        yield from (name for escape, name in _VARIABLE.findall(value) if not escape)


def _substituted(value: Any, variables: Mapping[str, Any]) -> Any:
    """Fill in variables. A string that is just one variable takes that variable's type."""
    if isinstance(value, list):
        return [_substituted(item, variables) for item in value]
    if not isinstance(value, str):
        return value
    if (whole := _VARIABLE.fullmatch(value)) and not whole[1]:
        return variables[whole[2]]
    return _VARIABLE.sub(lambda m: m[0][1:] if m[1] else str(variables[m[2]]), value)


def _points(axes: Mapping[Axis, list[Choice]]) -> Iterator[Combination]:
    if prod(map(len, axes.values())) > MAX_STEPS:
        raise too_many()
    return (dict(zip(axes, chosen, strict=True)) for chosen in product(*axes.values()))


def _is_sweep(value: Any, takes_a_list: bool) -> bool:
    """A list is a sweep. If the key itself takes a list, only a list of lists is a sweep."""
    if not isinstance(value, list):
        return False
    return not takes_a_list or any(isinstance(item, list) for item in value)


def combinations(
    table: Table, variables: Mapping[str, Any]
) -> Iterator[tuple[dict[str, Any], Combination]]:
    options, shared = experiment.keys(table.model), {}
    for key, value in table.values.items():
        for name in mentioned(value):
            if name not in variables:
                known = hint(name, variables, "variables")
                raise Fault(key, f"there is no variable {name}. {known} $${{{name}}} is plain text")
            if isinstance(variables[name], list):
                shared[Axis(None, name)] = _choices(name, variables[name])
    swept = [key for key, value in table.values.items() if _is_sweep(value, options[key].is_list)]
    for fixed in _points(shared):
        bound = {**variables, **{axis.key: choice.value for axis, choice in fixed.items()}}
        values = {key: _substituted(value, bound) for key, value in table.values.items()}
        own = {Axis(table, key): _choices(key, values[key]) for key in swept}
        for point in _points(own):
            yield values | {axis.key: choice.value for axis, choice in point.items()}, fixed | point
