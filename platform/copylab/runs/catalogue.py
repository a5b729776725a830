"""Building the reports for stored runs, from the reports that their steps registered."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from copylab.model.compared import Compared
from copylab.model.records import Run
from copylab.reports import curves, experiments, search, tuning
from copylab.reports.document import Report, Table, columns
from copylab.reports.runs import sections
from copylab.steps.registry import REGISTERED
from copylab_schemas.params.experiments import RunExperiment


class Reported(NamedTuple):
    run: Run
    summary: Any  # none unless it finished
    curves: curves.Curves
    sentences: Compared | None = None
    notes: Sequence[str] = ()


def has_findings(step: str) -> bool:
    known = REGISTERED.get(step)
    return step == RunExperiment.step or bool(known and (known.report or known.comparison))


def of_step(step: str, subject: str, summary: Any) -> Report | None:
    """The report on one run, or None if its step has none. `summary` has the step's own type."""
    if step == RunExperiment.step:
        return experiments.experiment(subject, summary)
    if "tuning_bleu" in summary:
        return tuning.tuning({subject: summary})
    if "search" in summary:
        return search.report(subject, summary["search"])
    if report := REGISTERED[step].report:
        return report(subject, summary)
    return compare([summary]) if (compare := REGISTERED[step].comparison) else None


def _of_run(reported: Reported) -> Report:
    run = reported.run
    found = of_step(run.step, run.subject, reported.summary) if reported.summary else None
    drawn = [f for f in curves.training({0: reported.curves}) if f.name in ("loss", "bleu")]
    report = found or Report(f"{run.step} {run.subject}", parts=drawn)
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
    notes, parts = [*reported.notes, *report.notes], [*report.parts, record]
    return replace(report, notes=notes, parts=parts, sentences=reported.sentences)


def _comparisons(runs: Sequence[Reported]) -> dict[str, Report]:
    """One comparison for each step that has several of these runs."""
    reports = {}
    for step, (*_, compare) in REGISTERED.items():
        summaries = [one.summary for one in runs if one.run.step == step and one.summary]
        if compare and len(summaries) > 1:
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

    `steps` are the runs inside the experiments. One gets its own report only if it is in no
    comparison.
    """
    own = [_numbered(_of_run(one), one.run) if len(runs) > 1 else _of_run(one) for one in runs]
    compared, findings = _comparisons([*runs, *steps]), []
    for run, summary, *_ in steps:
        if summary and run.step not in compared and has_findings(run.step):
            findings += [_numbered(r, run) for r in [of_step(run.step, run.subject, summary)] if r]
    first = [report for report, one in zip(own, runs, strict=True) if one.run.is_experiment]
    return [*first, *compared.values(), *(r for r in own if r not in first), *findings]
