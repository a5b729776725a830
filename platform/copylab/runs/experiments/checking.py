"""What can be checked of an experiment's steps before any of their inputs exist."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from copylab.errors import LabError
from copylab.runs.experiments.faults import Faults, in_a_file
from copylab.runs.experiments.graph import Known
from copylab.runs.experiments.nodes import Name, Node, as_list, references
from copylab.steps import registry
from copylab.steps.shared.requirements import require_fit
from copylab_schemas.params.base import Params, options
from copylab_schemas.params.corpus import GenerateCorpus, ReverseCorpus
from copylab_schemas.params.selection import Coverage

# The inputs that must be in the same languages. The first that a step has gives its own.
_MUST_FIT = (
    "pool",
    "for",
    "tune",
    "corpora",
    "system",
    "init",
    "translation",
    "corpus",
    "train",
    "mix",
    "dev",
    "test",
)


def check(nodes: Sequence[Node], lab: Mapping[Name, Known], faults: Faults) -> None:
    known, makers = dict(lab), dict[Name, Node]()
    for node in nodes:
        _check_files(node, faults)
        inputs = [
            (key, known[name])
            for key, name in references(node.params)
            if key in _MUST_FIT and name in known
        ]
        _check_languages(node, inputs, faults)
        if node.makes:
            if (first := makers.setdefault(node.makes, node)) is not node:
                faults.add(node.table, f"{first.table} makes {node.name!r} too")
            known[node.makes] = Known(*node.makes, _languages(node.params, dict(reversed(inputs))))
        if not registry.workflow_for(node.params):
            try:
                registry.step_for(node.params).check(node.params)
            except LabError as error:
                faults.add(node.table, str(error))


def _check_files(node: Node, faults: Faults) -> None:
    for key, option in options(type(node.params)).items():
        for path in as_list(getattr(node.params, option.field)) if Path in option.types else ():
            where = f"{node.table} {key}"
            if key == "directory":
                if not os.path.isdir(path):  # noqa: PTH112 - of any length
                    faults.add(where, f"there is no folder {path}")
            elif not os.path.exists(path):  # noqa: PTH110
                faults.add(where, f"there is no file {path}")
            elif not path.is_file():
                faults.add(where, f"{path} is no regular file, which can be read again")


def _check_languages(node: Node, inputs: list[tuple[str, Known]], faults: Faults) -> None:
    if isinstance(node.params, Coverage) or getattr(node.params, "language", None):
        return
    for key, other in inputs[1:]:
        pair = sorted([other, inputs[0][1]], key=lambda one: one.kind != "corpus")
        try:
            require_fit(*pair, source_only=key == "for")
        except LabError as error:
            faults.add(f"{node.table} {key}", in_a_file(str(error)))


def _languages(step: Params, inputs: Mapping[str, Known]) -> str:
    if isinstance(step, GenerateCorpus):
        return "en-de"
    if own := getattr(step, "langs", None) or getattr(step, "language", None):
        return str(own)
    langs = next(inputs[key] for key in _MUST_FIT if key in inputs).langs
    return "-".join(langs.split("-")[::-1]) if isinstance(step, ReverseCorpus) else langs
