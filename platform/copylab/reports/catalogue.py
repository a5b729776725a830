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


def _comparisons(runs: Sequence[Reported]) -> dict[str, Report]:
    """By step, of the runs that can be compared."""
    reports = {}
    for step, compare in _COMPARISONS.items():
        summaries = [one.summary for one in runs if one.run.step == step and one.summary]
        if len(summaries) > 1:
            reports[step] = compare(summaries)
    tuned = {
        f"{one.run.subject}, run {one.run.run}": one.summary
        for one in runs
        if one.summary and "tuning_bleu" in one.summary
    }
    return reports | ({"tuning": tuning.tuning(tuned)} if len(tuned) > 1 else {})


def _numbered(report: Report, run: Run) -> Report:
    return replace(report, parts=[replace(p, name=f"{run.run}-{p.name}") for p in report.parts])


def of_runs(runs: Sequence[Reported], steps: Sequence[Reported] = ()) -> list[Report]:
    """Experiments first, then comparisons, then each other run.

    Of `steps`, those of the experiments, there are only the findings that no comparison has.
    """
    own = [_numbered(_of_run(one), one.run) if len(runs) > 1 else _of_run(one) for one in runs]
    compared, findings = _comparisons([*runs, *steps]), []
    for run, summary, _ in steps:
        if summary and run.step not in compared and has_findings(run.step):
            findings += [_numbered(r, run) for r in [of_step(run.step, run.subject, summary)] if r]
    first = [report for report, one in zip(own, runs, strict=True) if one.run.is_experiment]
    return [*first, *compared.values(), *(r for r in own if r not in first), *findings]
