"""What each step of an experiment asks of the machine, and which steps must not overlap."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from copylab.errors import LabError, counted
from copylab.runs.cluster.connection import Cluster
from copylab.runs.cluster.placement import GPU
from copylab.runs.experiments.faults import Faults
from copylab.runs.experiments.nodes import Node, references
from copylab.runs.experiments.ordering import annotated
from copylab.runs.experiments.sharing import Demand, Share
from copylab.runtime.allowance import workers_that_fit
from copylab.runtime.sites import GIB, Needs, gpus_in
from copylab.steps import registry
from copylab.store.database import Database
from copylab_schemas.params.base import Params
from copylab_schemas.params.checks import Check
from copylab_schemas.params.corpus import AugmentCorpus, CleanCorpus, MergeCorpora, ReverseCorpus
from copylab_schemas.params.diagnosis import Diagnose
from copylab_schemas.params.experiments import RunExperiment

_WAITING_MEMORY = GIB // 4  # of a step while a cluster does its work
# They read a corpus's labels, lexicon, metadata or findings, and most make those that are missing.
_USE_WHAT_IS_KNOWN = (AugmentCorpus, CleanCorpus, MergeCorpora, ReverseCorpus, Check, Diagnose)


def needs(db: Database, params: Params) -> Needs:
    if registry.workflow_for(params):
        return Needs()
    try:
        return registry.step_for(params).needs(db, params)
    except Exception:  # the step will report it, and the others must go on
        return Needs()


def equip(nodes: Sequence[Node], db: Database, run: RunExperiment, faults: Faults) -> None:
    """Give the steps --workers and --devices before they are planned.

    The number of a training's threads or GPUs can be part of its reuse key.
    """
    gpus = gpus_in(run.devices)
    for node in nodes:
        params: Any = node.params
        if run.workers and getattr(params, "workers", True) is None:
            params = replace(params, workers=run.workers)
        own = getattr(params, "devices", "")
        if gpus and len(gpus_in(own)) > len(gpus):
            has = counted(len(gpus), "GPU")
            faults.add(node.table, f"devices is {own!r}, but --devices names only {has}")
        if gpus and own is None and params.makes == "system" and needs(db, params).gpu:
            params = replace(params, devices=gpus[0])
        node.params = params


@dataclass
class Demands:
    db: Database
    run: RunExperiment
    cluster: Cluster | None

    @cached_property
    def _cluster_has_gpus(self) -> bool:
        if self.cluster:
            # If the scheduler has gone, only the steps that need it fail.
            with suppress(LabError), self.cluster.explained():
                return any(GPU in offer for offer in self.cluster.offers())
        return False

    def _gpus(self, params: Params, wanted: Needs) -> list[str]:
        own = getattr(params, "devices", "") if wanted.gpu else ""
        return gpus_in(self.run.devices)[:1] if own is None else gpus_in(own)

    def of(self, params: Params) -> tuple[Demand, Needs]:
        """Ask once the step's inputs exist."""
        wanted = needs(self.db, params)
        gpus, cores = self._gpus(params, wanted), getattr(params, "workers", 1)
        if self.cluster and wanted.portable and (not gpus or self._cluster_has_gpus):
            return Demand(0, _WAITING_MEMORY), wanted
        if self.run.devices:
            return Demand(cores, wanted.memory, gpus=len(gpus)), wanted
        return Demand(cores, wanted.memory, named_gpus=tuple(gpus)), wanted

    def fitted(self, params: Any, wanted: Needs, share: Share) -> Params:
        """The step's parameters, with its share as --workers and --devices."""
        changes: dict[str, object] = {}
        is_open = getattr(params, "workers", True) is None and not wanted.exact_cores
        if is_open and share.cores and self.run.jobs > 1:
            changes["workers"] = share.cores if wanted.portable else workers_that_fit(share.cores)
        if gpus := share.gpus or self._gpus(params, wanted):
            changes["devices"] = " ".join(gpus)
        fitted: Params = replace(params, **changes) if changes else params
        return fitted


def subjects(node: Node) -> Iterator[tuple[str, str]]:
    """Steps with a common subject run in order, since views and steps read the latest result."""
    params, read = node.params, [name for _, name in references(node.params)]
    yield from (name for name in read if name.kind == "translation")
    if not node.makes:
        yield from ((params.step, name.name) for name in read[:1])
    if annotated(node) or isinstance(params, _USE_WHAT_IS_KNOWN):
        yield from (name for name in read if name.kind == "corpus")
    if isinstance(params, Diagnose):  # it checks a training corpus that it need not name
        yield params.step, ""


def tagging(node: Node) -> str | None:
    """Steps with different answers must not overlap, if a corpus is tagged only in part.

    One of them would extend the tags, and so replace those that the other is reading.
    """
    params = node.params
    if registry.workflow_for(params) or not registry.step_for(params).asks_for_tags:
        return None
    return f"{params.step} {params.without_defaults(params.essential())}"
