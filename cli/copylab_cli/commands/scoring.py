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
from copylab_cli.common import group, opened
from copylab_cli.steps import add_repeated_step, add_step, given, keyword, register
from copylab_schemas.params.scores import (
    Compare,
    CountPhrases,
    FindUntranslated,
    ImportMetric,
    Rank,
    Score,
)
from copylab_schemas.params.translations import ScoreCasing

top_level = group("")
metric = group("Bring in another tool's sentence scores.")
suite = group("Check translations against key phrases, terms and a lexical table.")


def _show(report: Report) -> None:
    """The tables first, since a terminal's reader looks at the end for the small print."""
    output.parts(report.parts, spaced=False)
    for note in report.notes:
        output.note(note)


def _show_ranking(ranking: Result) -> None:
    _show(rankings.ranking(ranking.name, ranking.summary))
    more = "where they differ" if "bands" in ranking.summary else "every test"
    report = f", and `copylab report {ranking.run}` shows {more}" * bool(ranking.summary["pairs"])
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
    names, options = (
        translation + [baseline] * (baseline not in (None, *translation)),
        given(values),
    )
    with opened(invocation, lab) as open_lab:
        ranking = (
            None if baseline is None else open_lab.rank(translation, baseline=baseline, **options)
        )
        wanted = names if as_json or orders or not ranking else []
        found = [open_lab.score(name, **options) for name in wanted if name is not None]
    if as_json:
        output.json(
            [
                output.document(s) | (rankings.tested(ranking.summary, s.name) if ranking else {})
                for s in found
            ]
        )
        return
    summaries = [score.summary for score in found]
    if orders:
        output.parts(scores.by_order(summaries, in_terminal=True), spaced=False)
        output.say()
    if ranking:
        _show_ranking(ranking)
    else:
        _show(scores.scores(summaries))


def _together(
    build: Callable[[Sequence[dict[str, Any]]], Report],
) -> Callable[[list[Result]], None]:
    return lambda found: _show(build([result.summary for result in found]))


def _describe_metric(imported: Result) -> None:
    score = f"{imported.summary['metric']} {figure(imported.summary['mean'])}"
    output.say(f"{imported.name}: {score} {output.provenance(imported)}")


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
add_repeated_step(
    suite,
    CountPhrases,
    _together(scores.phrases),
    over="translation",
)
add_repeated_step(
    suite,
    FindUntranslated,
    _together(scores.untranslated),
    over="translation",
)
