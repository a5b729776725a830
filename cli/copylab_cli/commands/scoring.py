"""`copylab score`, `rank`, `compare`, `casing`, `metric` and `suite`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from copylab import Result, UsageError
from copylab.reports import rankings, scores
from copylab.reports.document import Report
from copylab.reports.terminal import figure
from copylab_cli import output, paper
from copylab_cli.common import Command, Output, command, keyword
from copylab_cli.groups import group
from copylab_cli.steps import add_repeated_step, add_step, given, options_of, register
from copylab_schemas.params import scores as params
from copylab_schemas.params.translations import ScoreCasing
from copylab_schemas.summaries.scores import MetricSummary, RankingSummary, ScoreSummary

if TYPE_CHECKING:
    from copylab import Lab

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


def _ranking(name: str) -> Command:
    def run(lab: "Lab", /, as_json: bool, **values: Any) -> Output:
        table = paper.Wanted.take(lab, name, values, as_json)
        ranking = getattr(lab, name)(**given(values))
        yield output.document(ranking)
        (table.show if table else _show_ranking)(ranking)

    return run


def _score(
    lab: "Lab",
    translation: list[str],
    orders: bool,
    as_json: bool,
    **values: Any,
) -> Output:
    if orders and values["exclude"]:
        raise UsageError("--orders covers every line, so it cannot go with --exclude.")
    table = paper.Wanted.take(lab, "score", values, as_json)
    if table and orders:
        raise UsageError("--orders cannot go with --format or --columns. Use `copylab report`.")
    found, ranking = lab.score_all(
        translation, ranking_only=not (as_json or orders), **given(values)
    )
    yield [output.document(score) for score in found]
    if table:
        table.show(*([ranking] if ranking else found))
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


def _compute(lab: "Lab", translation: list[str], **values: Any) -> Output:
    options = given(values | {"together": [*translation, *(values["together"] or ())]})
    found = [lab.metric.compute(translation=one, **options) for one in translation]
    yield [output.document(result) for result in found]
    _together(scores.metrics)(found)


def _describe_metric(imported: Result) -> None:
    column, score = scores.metric_cell(imported.summary_as(MetricSummary))
    output.say(f"{imported.name}: {column.heading} {figure(score)} {output.provenance(imported)}")


@command(metric, "list")
def list_metrics(lab: "Lab") -> Output:
    """List the metrics that `score` and `rank` can compute, including those of plug-ins."""
    found = lab.metric.list()
    yield found
    output.table([*found[0]], (list(map(figure, row.values())) for row in found))


_BASELINE = typer.Option("--baseline", metavar="TEXT", help="Test each against this translation.")
_ORDERS = typer.Option("--orders", help="Also print BLEU and F1 for orders 1 to 4.")
_SCORE_OPTIONS = [
    keyword("baseline", Annotated[str | None, _BASELINE], None),
    *options_of(params.Rank, "by", "exclude", "resample"),
    keyword("orders", Annotated[bool, _ORDERS], False),
    *paper.OPTIONS,
]

register(top_level, params.Compare, _ranking("compare"), extra=paper.OPTIONS)
register(top_level, params.Score, _score, "translation", _SCORE_OPTIONS)
register(top_level, params.Rank, _ranking("rank"), extra=paper.OPTIONS)
add_repeated_step(top_level, ScoreCasing, _together(scores.casing), "system")
add_step(metric, params.ImportMetric, _describe_metric)
register(metric, params.ComputeMetric, _compute, "translation")
add_repeated_step(suite, params.CountPhrases, _together(scores.phrases), "translation")
add_repeated_step(suite, params.FindUntranslated, _together(scores.untranslated), "translation")
