"""Running one step: its result is reused if possible, and otherwise computed and recorded."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial

from copylab.errors import LabError
from copylab.model.records import Result
from copylab.runs import recording, reuse
from copylab.runs.cluster.connection import Cluster
from copylab.runs.cluster.executor import ClusterExecutor
from copylab.runs.cluster.on_worker import loaded_version
from copylab.runs.cluster.placement import Request
from copylab.runs.executors import LocalExecutor
from copylab.runs.hosts import ClusterHost, LocalHost
from copylab.runs.mlflow.mirror import Mirror
from copylab.runtime.allowance import workers_that_fit
from copylab.runtime.sites import Site, gpus_in
from copylab.runtime.threads import Threads
from copylab.runtime.work import Progress, available_cores, part_of
from copylab.steps import registry
from copylab.steps.base import AnyStep, Job
from copylab.steps.supplies import Supplies
from copylab.store import journal, locks, results, runs, upkeep
from copylab.store.database import Database
from copylab.store.journal import Claim, Content, Opening
from copylab_schemas.params.base import Params


@dataclass(frozen=True)
class Runner:
    db: Database
    progress: Progress
    mirror: Mirror
    cluster: Cluster | None = None
    experiment: int | None = None  # the run of the experiment that asks for the steps

    def run(self, params: Params, asked: Params | None = None) -> Result:
        """Run a step. `asked` is the command to record, such as the download behind an import."""
        if self.cluster and params.spreads:
            self.cluster.require_dask()
        if workflow := registry.workflow_for(params):
            # It runs many small steps, whose bookkeeping would cost more than their work.
            with self.mirror.postponed(wait=self.experiment is None), self.db.in_bursts():
                return workflow(params, self)
        step_type = registry.step_for(params)
        if step_type.starts_a_lab:
            self.db.create()
        workers = getattr(params, "workers", None)
        with self.db.bookkeeping(), ExitStack() as held:
            upkeep.mark_dead_runs(self.db)
            step = step_type(self.db, params, self.supplier(workers), held)
            if getattr(params, "dry_run", False):
                return _estimate(step, workers or available_cores())
            result = self._result(step, asked or params, held)
            sequels = step.sequels(result)
        for sequel in sequels:
            self.run(sequel)
        return result

    def supplier(self, workers: int | None = None) -> Supplies:
        return Supplies(self.db, self.run, workers, self._run_part)

    def _run_part(self, params: Params, verb: str, at: int, count: int) -> Result:
        return replace(self, progress=part_of(self.progress, verb, at, count)).run(params)

    def labels(self, corpus: Result) -> Result:
        """Return a corpus's copy labels, and make them first if necessary."""
        return self.supplier().labels(corpus)

    def _result(self, step: AnyStep, asked: Params, held: ExitStack) -> Result:
        key = reuse.key(step)
        if self.db.writable:  # of two equal runs, the second waits, and reuses the first
            waiting = self.db.waiter("the same inputs for the same step")
            held.enter_context(locks.transient(self.db.folder.step_lock(key), waiting))
        equal = results.with_key(self.db, key) if step.reusable else []
        repeated = [result for result in equal if reuse.is_repeat(step, result)]
        if repeated and (not self.db.writable or step.is_shown(repeated[-1])):
            return replace(repeated[-1], reused=True)
        if not self._claim(step):
            self._require_free_name(step, key)
        return self._execute(step, asked, key, equal[-1] if equal else None)

    def _claim(self, step: AnyStep) -> Claim:
        """Whether the result may take a name that is in use. Experiments check this earlier."""
        if self.experiment:
            return "keep"
        return "replace" if getattr(step.params, "replace", False) else None

    def _require_free_name(self, step: AnyStep, key: str) -> None:
        draft = step.draft
        holder = results.find(self.db, draft.kind, draft.name) if draft.name else None
        # If the key is the same, a --command system is translating the same text again.
        if holder and not (holder.reuse_key == key and reuse.is_repeat(step, holder)):
            changed = ", ".join(reuse.differences(step, runs.numbered(self.db, holder.run)))
            raise LabError(
                f"The name {holder.name!r} is in use for a different {holder.kind}: run "
                f"{holder.run} differs in {changed}. Choose another name, or give --replace."
            )

    def _execute(self, step: AnyStep, asked: Params, key: str, equal: Result | None) -> Result:
        chosen, settings = getattr(step.params, "workers", None), step.settings()
        workers = chosen or available_cores()
        with_batches = chosen or workers_that_fit(workers)  # an engine still gets every core
        opening = Opening(
            step.params.step,
            step.subject,
            step.params.given() | settings,
            recording.request(asked),
            reuse.inputs(step),
            step.versions() | reuse.platform(step.version),
            settings.get("seed"),
            equal.data_id if equal else None,
            self.experiment,
        )
        with (
            recording.recorded(self.db, self.mirror, opening) as (run, memory),
            closing(LocalExecutor(with_batches)) as local,
            closing(Threads(with_batches)) as threads,
        ):
            record = partial(self._record, run)
            site = Site(self.progress, record, workers, getattr(step.params, "devices", None))
            here = LocalHost(site, self.db.folder.work_lock(key), self.db.waiter("the checkpoint"))
            job = Job(self.db, run, key, workers, local, threads, here, self.progress, record)
            if self.cluster:
                job = _spread(job, here, self.cluster, step, opening.libraries)
            step.is_stored = equal is not None
            if equal:
                content = Content(equal.data_id, equal.digest, equal.lines, equal.summary)
            else:
                with self.db.computing():
                    content = Content(run, *step.compute(job))
            summary = step.describe(content.summary)
            job.record(step.metrics(summary))
            recording.save_report(self.db, run, step.params.step, step.subject, summary)
            journal.publish(
                self.db,
                run,
                step.draft,
                replace(content, summary=summary),
                reuse_key=key,
                inputs=step.depends_on,
                claim=self._claim(step),
                peak_memory=memory.stop(),
            )
            step.tidy(job)
            result = results.made_by(self.db, run)
        assert result is not None
        return result

    def _record(self, run: int, metrics: Mapping[str, float], step: int) -> None:
        journal.add_points(self.db, run, runs.measured_now(metrics, step))
        self.mirror.update(run)


def _spread(
    job: Job, here: LocalHost, cluster: Cluster, step: AnyStep, libraries: Mapping[str, str]
) -> Job:
    """The same job, with its work sent to the cluster."""
    versions = {name: one for name, one in libraries.items() if loaded_version(name) == one}
    needs = step.needs(job.db, step.params)
    gpus = len(gpus_in(here.site.devices)) if needs.gpu else 0
    cores = job.workers if needs.exact_cores else getattr(step.params, "workers", None)
    request = Request(cores, gpus, needs.memory)
    return replace(
        job,
        executor=ClusterExecutor(cluster, versions, gpu=bool(gpus)),
        host=ClusterHost(cluster, versions, request, job.scratch, here),
    )


def _estimate(step: AnyStep, workers: int) -> Result:
    step.is_stored = step.reusable and bool(results.with_key(step.db, reuse.key(step)))
    languages = {name: getattr(step.draft, name) for name in ("source_language", "target_language")}
    return Result.estimate(step.subject, step.preview(workers), **languages)
