"""One step of an experiment, with its parameters checked."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from copylab.records import Result
from copylab.runs.experiments.reading import Table
from copylab.runs.experiments.sweeps import Fault, Point
from copylab.store.results import namespace
from copylab_schemas.params import Params
from copylab_schemas.params.base import complaint, options

# Each is a name, unless there is such a folder.
MAY_BE_FOLDERS = {"system add": "hf", "corpus tag": "model"}


class Name(NamedTuple):
    kind: str  # as `Params.makes`
    name: str


def name_of(result: Result) -> Name:
    return Name(namespace(result.kind)[0], result.name)


@dataclass(eq=False)
class Node:
    table: Table
    name: str
    point: Point
    params: Params
    needs: list["Node"]
    annotations: list["Node"] = field(default_factory=list)  # that it may rest on

    @property
    def makes(self) -> Name | None:
        return Name(self.params.makes, self.name) if self.params.makes else None

    def __str__(self) -> str:
        return f"{self.params.step} {self.name}"


def as_list(value: Any) -> list[Any]:
    return [*value] if isinstance(value, list | tuple) else [] if value is None else [value]


def references(params: Params) -> Iterator[tuple[str, Name]]:
    """The results that a step reads, each with its key."""
    for key, option in options(type(params)).items():
        if option.names:
            yield from (
                (key, Name(option.names, n)) for n in as_list(getattr(params, option.field))
            )


def in_a_file(message: str) -> str:
    """With keys in place of the command's options."""
    return re.sub(
        r"(?<![\w'-])--([a-z][a-z-]*)(?: [A-Z]+\b)?", lambda m: m[1].replace("-", "_"), message
    )


def located(model: type[Params], values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """With relative paths taken from a folder."""

    def path(given: Any) -> Any:
        if isinstance(given, list):
            return [*map(path, given)]
        return str(folder / os.path.expanduser(given)) if isinstance(given, str) else given  # noqa: PTH111

    found = dict(values)
    if "command" in found:
        found.setdefault("directory", ".")
    for key, value in found.items():
        is_folder = key == MAY_BE_FOLDERS.get(model.step) and os.path.isdir(str(path(value)))  # noqa: PTH112
        if Path in options(model)[key].types or is_folder:
            found[key] = path(value)
    return found


def validated(model: type[Params], values: Mapping[str, Any]) -> Params:
    known = options(model)
    for key, value in values.items():
        if isinstance(value, bool) and bool not in known[key].types:  # which would pass for 1
            raise Fault(key, "cannot be true or false")
    try:
        return model(**{known[key].field: value for key, value in values.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise Fault("", in_a_file(complaint(fault))) from None
        given = "" if fault["type"] == "value_error" else f", not {fault['input']!r:.80}"
        raise Fault(str(fault["loc"][0]).rstrip("_"), complaint(fault) + given) from None
