"""Making the word links and tags that a partial audit left out, once something needs them."""

import logging
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from copylab.errors import counted
from copylab.lab.core import Core
from copylab.model.records import Result, Run
from copylab.store import runs, upkeep
from copylab_schemas.summaries.copies import AuditSummary

if TYPE_CHECKING:
    from copylab.model.contents import Contents

log = logging.getLogger(__name__)

_LINKED_VIEWS = {"audit_tokens", "output_tokens", "lexicon"}
_TAGGED_VIEWS = {"tokens", "tag_copy_rates", "context_copy_rates"}
_WITH_STATUS = {"runs", "run"}


def whole(core: Core, audits: Sequence[Result]) -> list[Result]:
    """Complete those that are partial, unless the lab is read-only."""
    from copylab_schemas.params.copies import Audit  # which most queries do not need

    partial = [audit for audit in audits if audit.summary_as(AuditSummary).get("partial")]
    if not partial or not _may_write(core):
        return [*audits]
    log.info("Adding word links and tags to %s. This is done once.", counted(len(partial), "audit"))
    contents, supplier = runs.contents(core.db), core.runner.supplier()
    completed = {}
    for at, audit in enumerate(partial):
        train = contents.input(audit, "train")
        wanted = Audit(audit.name, train=train.name if train else None)
        completed[audit.id] = supplier.run_among(wanted, "Auditing", at, len(partial))
    return [completed.get(audit.id, audit) for audit in audits]


def for_query(core: Core, query: str) -> None:
    """Fill the views that a query names, and bring the runs' statuses up to date."""
    words = set(re.findall(r"\w+", query.lower()))
    if words & _WITH_STATUS:  # it starts a second DuckDB, which other queries are spared
        upkeep.mark_dead_runs(core.db)
    if words.isdisjoint(_LINKED_VIEWS | _TAGGED_VIEWS):
        return
    contents = runs.contents(core.db)
    partial = _shown_partial(contents)
    if words & _LINKED_VIEWS:
        whole(core, partial)
        return
    for audit in partial:
        corpus = contents.input(audit, "corpus")
        if corpus and not contents.latest("source tags", corpus) and _may_write(core):
            core.runner.supplier().tags(corpus, "source", like=contents.input(audit, "train"))


def for_report(core: Core, wanted: Sequence[Run]) -> list[Run]:
    """Put the whole audit in the place of each partial one."""
    if not any(run.parameters.get("partial") for run in wanted):
        return [*wanted]
    numbers = {run.run for run in wanted}
    whole(core, [audit for audit in _shown_partial(runs.contents(core.db)) if audit.run in numbers])
    finished = [run for run in runs.every(core.db) if run.status == "finished"]
    return [next((one for one in finished if _completes(one, run)), run) for run in wanted]


def _completes(later: Run, partial: Run) -> bool:
    from copylab_schemas.params.copies import Audit

    def made_from(run: Run) -> list[object]:
        return [given["id"] for given in run.inputs if given["role"] in ("translation", "train")]

    def settings(run: Run) -> dict[str, object]:
        return {
            key: value for key, value in run.parameters.items() if key not in Audit.incidental()
        }

    return (
        later.run > partial.run
        and later.step == partial.step == Audit.step
        and "partial" not in later.parameters
        and all(given["role"] != "expect" for given in later.inputs)
        and settings(later) | {"partial": True} == settings(partial)
        and made_from(later) == made_from(partial)
    )


def _shown_partial(contents: "Contents") -> list[Result]:
    latest = {one.parent_id: one for one in contents.by_id.values() if one.kind == "audit"}
    return [audit for audit in latest.values() if audit.summary_as(AuditSummary).get("partial")]


def _may_write(core: Core) -> bool:
    if not core.db.writable:
        log.warning(
            "The lab is read-only, so its audits lack word links and tags. Run `copylab copies "
            "audit` in a copy of it."
        )
    return core.db.writable
