"""`copylab score`, `rank`, `compare`, `casing`, `metric` and `suite`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from copylab import Result
from copylab.reports import rankings, scores
from copylab.reports.document import Report
from copylab.reports.terminal import figure
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.steps import add_repeated_step, add_step, given, keyword, register
from copylab_schemas.params.scores import (
    Compare,
    ComputeMetric,
    CountPhrases,
    FindUntranslated,
    ImportMetric,
    Rank,
    Score,
)
from copylab_schemas.params.translations import ScoreCasing
from copylab_schemas.summaries.scores import MetricSummary, RankingSummary, ScoreSummary

top_level = group("")
metric = group("List and compute metrics, or import another tool's sentence scores.")
suite = group("Check translations against key phrases, terms and a lexical table.")


def _show(report: Report) -> None:
    """In a terminal, the signatures and other notes come after the tables."""
    output.parts(report.parts, spaced=False)
    for note in report.notes:
        output.note(note)


def _show_ranking(ranking: Result) -> None:
    summary = ranking.summary_as(RankingSummary)
    _show(rankings.ranking(ranking.name, summary))
    more = "where they differ" if "bands" in summary else "every test"
    report = f", and `copylab report {ranking.run}` shows {more}" * bool(summary["pairs"])
    output.say(
        f"\n`copylab browse {ranking.run}` opens the sentences{report}. "
        f"{output.provenance(ranking)}"
    )


def _score(
    invocation: typer.Context,
    lab: Path | None,
    as_json: bool,
    translation: list[str],
    baseline: str | None,
    orders: bool,
    **values: Any,
) -> None:
    with opened(invocation, lab) as open_lab:
        found, ranking = open_lab.score_all(
            translation, baseline=baseline, ranking_only=not (as_json or orders), **given(values)
        )
    if as_json:
        output.json([output.document(score) for score in found])
        return
    summaries = [score.summary_as(ScoreSummary) for score in found]
    if orders:
        output.parts(scores.by_order(summaries, in_terminal=True), spaced=False)
        output.say()
    if ranking:
        _show_ranking(ranking)
    else:
        _show(scores.scores(summaries))


def _together(build: Callable[[Sequence[Any]], Report]) -> Callable[[list[Result]], None]:
    return lambda found: _show(build([result.summary for result in found]))


def _describe_metric(imported: Result) -> None:
    column, score = scores.metric_cell(imported.summary_as(MetricSummary))
    output.say(f"{imported.name}: {column.heading} {figure(score)} {output.provenance(imported)}")


@metric.command("list")
def list_metrics(
    invocation: typer.Context, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """List the metrics that `score` and `rank` can compute, including those of plug-ins."""
    with opened(invocation, lab) as open_lab:
        found = open_lab.metric.list()
    if as_json:
        output.json(found)
    else:
        output.table([*found[0]], (list(map(figure, row.values())) for row in found))


_BASELINE = typer.Option("--baseline", metavar="TEXT", help="Test each against this translation.")
_ORDERS = typer.Option("--orders", help="Also print BLEU and F1 for orders 1 to 4.")

add_step(top_level, Compare, _show_ranking)
register(
    top_level,
    Score,
    _score,
    "translation",
    [
        keyword("baseline", Annotated[str | None, _BASELINE], None),
        keyword("orders", Annotated[bool, _ORDERS], False),
    ],
)
add_step(top_level, Rank, _show_ranking)
add_repeated_step(top_level, ScoreCasing, _together(scores.casing), over="system")
add_step(metric, ImportMetric, _describe_metric)
add_repeated_step(metric, ComputeMetric, _together(scores.metrics), over="translation")
add_repeated_step(suite, CountPhrases, _together(scores.phrases), over="translation")
add_repeated_step(suite, FindUntranslated, _together(scores.untranslated), over="translation")
