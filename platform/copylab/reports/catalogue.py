"""Which report goes with which run."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from copylab.records import Run
from copylab.reports import (
    audits,
    corpora,
    experiments,
    probes,
    rankings,
    scores,
    selections,
    tuning,
)
from copylab.reports.document import Figure, Point, Report, Series, Table, columns
from copylab.reports.runs import sections
from copylab.reports.wording import Summary


class Reported(NamedTuple):
    run: Run
    summary: Summary | None  # none unless it finished
    points: Sequence[tuple[str, int, float]]  # metric, step and value


_BUILDERS: dict[str, Callable[[str, Summary], Report]] = {
    "copies label": corpora.labels,
    "copies tags": corpora.tags,
    "copies contexts": corpora.contexts,
    "copies categories": corpora.categories,
    "copies audit": audits.audit,
    "probe contexts": probes.contexts,
    "probe casing": probes.casing,
    "rank": rankings.ranking,
    "run": experiments.experiment,
}
# These show any number of runs alike.
_TOGETHER: dict[str, Callable[[Sequence[Summary]], Report]] = {
    "coverage": selections.coverage,
    "score": scores.scores,
    "suite phrases": scores.phrases,
    "suite untranslated": scores.untranslated,
    "casing": scores.casing,
}
_COMPARISONS = {"copies audit": audits.comparison} | _TOGETHER


def has_findings(step: str) -> bool:
    return step in _BUILDERS or step in _TOGETHER


def of_step(step: str, subject: str, summary: Summary) -> Report | None:
    """None for a step that has no findings of its own."""
    if "tuning_bleu" in summary:
        return tuning.tuning({subject: summary})
    if step in _TOGETHER:
        return _TOGETHER[step]([summary])
    return _BUILDERS[step](subject, summary) if step in _BUILDERS else None


def _curves(points: Sequence[tuple[str, int, float]]) -> list[Figure]:
    curves: dict[str, list[Point]] = defaultdict(list)
    for name, step, value in points:
        if step:
            curves[name].append(Point(step, value))
    return [
        Figure(name, title, "Step", title, series, x_axis="count", y_is_share=False)
        for name, title, metrics in (
            ("loss", "Loss", ("loss", "valid_loss")),
            ("bleu", "Validation BLEU", ("valid_bleu",)),
        )
        if (series := [Series(metric, curves[metric]) for metric in metrics if metric in curves])
    ]


def _of_run(reported: Reported) -> Report:
    run = reported.run
    found = of_step(run.step, run.subject, reported.summary) if reported.summary else None
    report = found or Report(f"{run.step} {run.subject}", parts=_curves(reported.points))
    facts = [
        [title.partition(":")[0], name, value]
        for title, group in sections(run).items()
        for name, value in group.items()
        if not (found and title == "Metrics")
    ]
    record = Table(
        "run",
        "How it was made",
        columns(part="text", name="text", value="text"),
        facts,
        in_terminal=not found,
    )
    return replace(report, parts=[*report.parts, record])


def of_runs(runs: Sequence[Reported]) -> list[Report]:
    """A report for each run, after a comparison of any that can be compared."""
    if len(runs) == 1:
        return [_of_run(runs[0])]
    reports = []
    for step, compare in _COMPARISONS.items():
        summaries = [one.summary for one in runs if one.run.step == step and one.summary]
        reports += [compare(summaries)] if len(summaries) > 1 else []
    tuned = {
        f"{one.run.subject}, run {one.run.run}": one.summary
        for one in runs
        if one.summary and "tuning_bleu" in one.summary
    }
    reports += [tuning.tuning(tuned)] if len(tuned) > 1 else []
    for one in runs:
        report = _of_run(one)
        parts = [replace(part, name=f"{one.run.run}-{part.name}") for part in report.parts]
        # An experiment's own table comes first.
        reports.insert(0 if one.run.step == "run" else len(reports), replace(report, parts=parts))
    return reports
