"""Running one step as a run: reuse what can be reused, record the rest."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

from copylab.errors import LabError
from copylab.records import Result, Status
from copylab.reports import catalogue, files
from copylab.runs import registry, reuse
from copylab.runs.executors import LocalExecutor
from copylab.runs.memory import MemoryMeter
from copylab.runs.mirror import Mirror
from copylab.runs.supplies import Supplies
from copylab.steps.base import Job, Step
from copylab.store import journal, locks, results, runs, upkeep
from copylab.store.database import Database
from copylab.store.journal import Content
from copylab.threads import Threads
from copylab.work import Progress, available_cores
from copylab_schemas.params import Params


class Runner:
    def __init__(self, db: Database, progress: Progress, mirror: Mirror) -> None:
        self._db, self._progress, self._mirror = db, progress, mirror

    def run(self, params: Params) -> Result:
        if workflow := registry.workflow_for(params):
            return workflow(params, self._db, self.run, self._progress)
        step_type = registry.step_for(params)
        if step_type.starts_a_lab:
            self._db.create()
        upkeep.mark_dead_runs(self._db)
        workers = getattr(params, "workers", None)
        with ExitStack() as held:
            step = step_type(self._db, params, Supplies(self._db, self.run, workers), held)
            if getattr(params, "dry_run", False):
                return _estimate(step, step.preview(workers or available_cores()))
            result = self._result(step, held)
            sequels = step.sequels(result)
        for sequel in sequels:
            self.run(sequel)
        return result

    def labels(self, corpus: Result) -> Result:
        """A corpus's copy labels, which are made when they are first needed."""
        return Supplies(self._db, self.run).labels(corpus)

    def _result(self, step: Step[Any], held: ExitStack) -> Result:
        key = reuse.key(step)
        if self._db.writable:  # of two equal runs, the second waits, and reuses the first
            waiting = self._db.waiter("the same inputs for the same step")
            held.enter_context(locks.transient(self._db.folder.locks / f"step-{key}", waiting))
        equal = results.with_key(self._db, key) if step.reusable else []
        repeated = [result for result in equal if reuse.is_repeat(step, result)]
        if repeated and (not self._db.writable or step.is_shown(repeated[-1])):
            return replace(repeated[-1], reused=True)
        self._require_free_name(step, key)
        return self._execute(step, key, equal[-1] if equal else None)

    def _require_free_name(self, step: Step[Any], key: str) -> None:
        draft = step.draft
        holder = results.find(self._db, draft.kind, draft.name) if draft.name else None
        if holder and holder.reuse_key == key and reuse.is_repeat(step, holder):
            return  # a command is being asked again
        if holder and not getattr(step.params, "replace", False):
            changed = ", ".join(reuse.differences(step, runs.numbered(self._db, holder.run)))
            raise LabError(
                f"The name {holder.name!r} is in use for a different {holder.kind}: run "
                f"{holder.run} differs in {changed}. Choose another name, or give --replace."
            )

    def _execute(self, step: Step[Any], key: str, equal: Result | None) -> Result:
        workers = getattr(step.params, "workers", None) or available_cores()
        with (
            self._recorded(step, equal) as (run, memory),
            closing(LocalExecutor(workers)) as pool,
            closing(Threads(workers)) as threads,
        ):
            job = Job(self._db, run, key, workers, pool, threads, self._progress, self._mirror)
            if equal:
                content = Content(equal.data_id, equal.digest, equal.lines, equal.summary)
            else:
                content = Content(run, *step.compute(job))
            summary = step.describe(content.summary)
            job.record(step.metrics(summary))
            self._db.folder.summary(run).write_text(json.dumps(summary, indent=2))
            if report := catalogue.of_step(step.params.step, step.subject, summary):
                files.write_artifacts(report, job.artifacts)
            journal.publish(
                self._db,
                run,
                step.draft,
                replace(content, summary=summary),
                reuse_key=key,
                inputs=step.depends_on,
                replace=getattr(step.params, "replace", False),
                peak_memory=memory.stop(),
            )
            step.tidy(job)
            result = results.made_by(self._db, run)
        assert result is not None
        return result

    @contextmanager
    def _recorded(self, step: Step[Any], equal: Result | None) -> Iterator[tuple[int, MemoryMeter]]:
        """Open a run, and see that it is closed, cleared up after and mirrored, however it ends."""
        db, identity, settings = self._db, uuid.uuid4().hex, step.settings()
        self._mirror.start()
        with ExitStack() as on_exit:
            lock = db.folder.run_lock(identity)
            on_exit.enter_context(locks.transient(lock, db.waiter("this run")))
            run = journal.start_run(
                db,
                uuid=identity,
                step=step.params.step,
                subject=step.subject,
                parameters=step.params.given() | settings,
                inputs=reuse.inputs(step),
                libraries=step.versions() | reuse.platform(),
                seed=settings.get("seed"),
                reused_run=equal.data_id if equal else None,
            )
            memory = MemoryMeter(lambda: self._mirror.pid)
            on_exit.callback(self._mirror.finish, run)
            on_exit.callback(upkeep.sweep, db)
            on_exit.callback(shutil.rmtree, db.folder.scratch(run), ignore_errors=True)
            try:
                db.folder.scratch(run).mkdir(parents=True, exist_ok=True)
                db.folder.artifacts(run).mkdir(parents=True, exist_ok=True)
                self._mirror.update(run)
                yield run, memory
            except BaseException as error:
                failed = isinstance(error, Exception)
                status: Status = "failed" if failed else "interrupted"
                with suppress(LabError):  # as when the disk is full; it will be found dead
                    journal.end_run(
                        db, run, status, memory.stop(), _cause(error) if failed else None
                    )
                raise


def _estimate(step: Step[Any], summary: dict[str, Any]) -> Result:
    draft = step.draft
    unstored: dict[str, Any] = dict.fromkeys(["id", "data_id", "run", "lines"], 0)
    unstored |= {"digest": "", "reuse_key": "", "inputs": [], "reused": False}
    unstored |= {"kind": "estimate", "summary": summary}
    known = {name: value for name, value in vars(draft).items() if name != "extends"}
    return Result(**known | unstored)


def _cause(error: BaseException) -> str:
    cause = str(error) if isinstance(error, LabError) else f"{type(error).__name__}: {error}"
    return cause.encode(errors="replace").decode()  # a file's name need not be Unicode
