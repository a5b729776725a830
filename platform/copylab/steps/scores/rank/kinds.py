"""Kinds of finding as metrics: the percentage of lines that have one."""

from collections.abc import Sequence
from importlib import metadata

from copylab.checks.registry import CHECKS
from copylab.model.records import Result
from copylab.scoring import ranking
from copylab.scoring.registry import METRICS
from copylab.steps.base import AnyStep
from copylab.steps.shared import checkers
from copylab.store import finding_counts
from copylab.store.database import Database
from copylab_schemas.params.checks import ANY_KIND, Check
from copylab_schemas.params.scores import Rank
from copylab_schemas.summaries.checks import FindingsSummary
from copylab_schemas.summaries.scores import AddedMetric


def is_kind(name: str) -> bool:
    return name not in METRICS and (name in CHECKS or name == ANY_KIND)


def findings(
    step: AnyStep, params: Rank, translations: Sequence[Result], kinds: Sequence[str]
) -> list[Result]:
    """Only the ranked kinds are looked for, unless the counts of all are wanted."""
    named = [kind for kind in kinds if kind != ANY_KIND]
    wanted = Check(
        [translation.name for translation in translations],
        kinds=() if params.check or ANY_KIND in kinds else named,
        fail_on=named,  # which adds a plug-in to the built-in kinds
        terms=params.terms,
        workers=params.workers,
    )
    return checkers.findings(step, wanted, translations, named, "--metric")


def _counted(kind: str, found: Result) -> list[str]:
    return found.summary_as(FindingsSummary)["checked"] if kind == ANY_KIND else [kind]


def measured(db: Database, kind: str, found: Sequence[Result]) -> ranking.Measured:
    flags = [100 * finding_counts.flags(db, one, _counted(kind, one)) for one in found]
    return ranking.averaged(flags, lower_is_better=True)


def described(kind: str, found: Result) -> AddedMetric:
    references = "yes" if found.summary_as(FindingsSummary)["references"] else "no"
    settings = f"kinds:{','.join(_counted(kind, found))}|refs:{references}"
    return AddedMetric(
        title=f"{'flagged' if kind == ANY_KIND else kind} %",
        signature=f"lines with findings|{settings}|copylab:{metadata.version('copylab')}",
        lower_is_better=True,
    )
