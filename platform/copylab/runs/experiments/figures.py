"""The figures that a result gives to an experiment's table.

A key is a figure's name, then after a slash whatever keeps it from comparing with the plain one.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from copylab.records import Result
from copylab.runs.experiments.nodes import Name, Node, references

Figures = dict[str, float]
Summary = Mapping[str, Any]

_PLAIN = {"phrases": "f1", "untranslated": "clean_share", "system": "best_valid_bleu"}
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


def _probed(summary: Summary) -> Figures:
    """For the first tag."""
    groups = summary.get("categories") or summary["casings"]
    measure, by = ("slope", "category") if "categories" in summary else ("share", "casing")
    first = [group for group in groups if group["pos"] == groups[0]["pos"]]
    return _known({f"{measure}/{group[by]}": group[measure] for group in first})


def of(node: Node, result: Result) -> Figures:
    summary = result.summary
    match result.kind:
        case "selection":
            return {"pairs": result.lines}
        case "coverage":
            return _known({f"{s}_2": summary[s][1] for s in ("scov", "tcov") if summary[s]})
        case "score":
            return _scores(summary, node.params)
        case "audit":
            return _copying(summary, summary["expected_from"])
        case "metric":
            return {summary["metric"]: summary["mean"]}
        case "probe":
            return _probed(summary)
        case kind if kind in _PLAIN:
            return _known({_PLAIN[kind]: summary.get(_PLAIN[kind])})
    return {}


def measurements(node: Node, result: Result) -> Iterator[Measurement]:
    """A ranking is one for each of its translations."""
    if result.kind == "ranking":
        basis = "proper nouns" if result.summary["estimate"] else ""
        for system in result.summary["systems"]:
            figures = _scores(system, node.params) | _copying(system, basis)
            yield Measurement(Name("translation", system["translation"]), figures, node, result)
    elif not node.makes and (figures := of(node, result)):
        yield Measurement(next(references(node.params))[1], figures, node, result)
