"""The figures that a result gives to an experiment's table.

A key is a figure's name. A variant that is not comparable follows a slash: "bleu/lowercase".
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from copylab.model.records import Result
from copylab.runs.experiments.nodes import Name, Node, references
from copylab.steps import registry
from copylab.steps.shared import metrics
from copylab_schemas.params.scores import ComputeMetric, Rank
from copylab_schemas.summaries.scores import RankingSummary, Signatures

Figures = dict[str, float]


class Measurement(NamedTuple):
    subject: Name
    figures: Figures
    node: Node
    result: Result

    @property
    def signatures(self) -> Signatures:
        if isinstance(self.node.params, ComputeMetric):
            return metrics.described([self.result])
        return self.result.summary_as(Signatures)


def _known(figures: Mapping[str, float | None]) -> Figures:
    return {key: value for key, value in figures.items() if value is not None}


def of(node: Node, result: Result) -> Figures:
    step = registry.REGISTERED[node.params.step].load()
    return _known(step.figures(node.params, result.summary)) if hasattr(step, "figures") else {}


def measurements(node: Node, result: Result) -> Iterator[Measurement]:
    """A ranking gives one measurement for each of its translations."""
    if isinstance(node.params, Rank):
        ranking = result.summary_as(RankingSummary)
        recall = "copy_recall/estimate" if ranking["estimate"] else "copy_recall"
        for row in ranking["systems"]:
            copying = {
                recall: row.get("copy_recall"),
                "copy_error_rate": row.get("copy_error_rate"),
            }
            figures = metrics.figures(node.params, ranking, row) | _known(copying)
            yield Measurement(Name("translation", row["translation"]), figures, node, result)
    elif not node.makes and (figures := of(node, result)):
        yield Measurement(next(references(node.params))[1], figures, node, result)
