"""The figures that a result gives to an experiment's table.

A key is a figure's name, then after a slash whatever keeps it from comparing with the plain one.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from copylab.model.records import Result
from copylab.runs.experiments.nodes import Name, Node, references
from copylab.steps import registry

Figures = dict[str, float]
Summary = Mapping[str, Any]

_RECALL = {"proper nouns": "copy_recall/estimate", "list": "copy_recall/listed"}


class Measurement(NamedTuple):
    subject: Name
    figures: Figures
    node: Node
    result: Result


def _known(figures: Mapping[str, float | None]) -> Figures:
    return {key: value for key, value in figures.items() if value is not None}


def _scores(summary: Summary, params: Any) -> Figures:
    casing = ["lowercase"] if params.lowercase else []
    ways = {"bleu": [*casing, *filter(None, [params.tokenize])], "chrf": casing}
    return _known({"/".join([name, *way]): summary.get(name) for name, way in ways.items()})


def _copying(summary: Summary, expected_from: str) -> Figures:
    recall = _RECALL.get(expected_from, "copy_recall")
    return _known(
        {recall: summary.get("copy_recall"), "copy_error_rate": summary.get("copy_error_rate")}
    )


def of(node: Node, result: Result) -> Figures:
    if result.kind == "score":
        return _scores(result.summary, node.params)
    step = registry.REGISTERED[node.params.step].load()
    return _known(step.figures(node.params, result.summary)) if hasattr(step, "figures") else {}


def measurements(node: Node, result: Result) -> Iterator[Measurement]:
    """A ranking is one for each of its translations."""
    if result.kind == "ranking":
        basis = "proper nouns" if result.summary["estimate"] else ""
        for system in result.summary["systems"]:
            figures = _scores(system, node.params) | _copying(system, basis)
            yield Measurement(Name("translation", system["translation"]), figures, node, result)
    elif not node.makes and (figures := of(node, result)):
        yield Measurement(next(references(node.params))[1], figures, node, result)
