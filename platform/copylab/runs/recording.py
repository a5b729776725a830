"""Recording a run. However the run ends, it is closed, cleaned up and copied to MLflow."""

import json
import shutil
import traceback
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from copylab.errors import LabError
from copylab.model.records import Status
from copylab.reports import files
from copylab.runs import catalogue
from copylab.runs.memory import MemoryMeter
from copylab.runs.mlflow.mirror import Mirror
from copylab.runtime.failures import cause, is_expected, is_failure
from copylab.runtime.stopping import is_stopping
from copylab.store import compared, journal, locks, runs, upkeep
from copylab.store.database import Database
from copylab_schemas.params.base import Params

TRACEBACK = "traceback.txt"  # among the files of a run that a bug ended


def request(params: Params) -> dict[str, Any]:
    """The command as it was given, from which `runs export` can repeat it."""
    step = params.recorded_as or params.step
    return {"step": step, "arguments": params.given(), "directory": str(Path.cwd())}


@contextmanager
def recorded(
    db: Database, mirror: Mirror, opening: journal.Opening
) -> Iterator[tuple[int, MemoryMeter]]:
    db.require_writable()
    identity = uuid.uuid4().hex
    mirror.start()
    with ExitStack() as on_exit:
        on_exit.enter_context(locks.transient(db.folder.run_lock(identity), db.waiter("this run")))
        run = journal.start_run(db, identity, opening)
        memory = MemoryMeter(lambda: mirror.pid)
        # An experiment waits for MLflow once, at its own end.
        on_exit.callback(mirror.finish, run, wait=opening.experiment is None)
        on_exit.callback(_sweep_unless_stopping, db)
        on_exit.callback(shutil.rmtree, db.folder.scratch(run), ignore_errors=True)
        try:
            db.folder.scratch(run).mkdir(parents=True, exist_ok=True)
            db.folder.artifacts(run).mkdir(parents=True, exist_ok=True)
            mirror.update(run)
            yield run, memory
        except BaseException as error:
            failed = is_failure(error)
            status: Status = "failed" if failed else "interrupted"
            shutil.rmtree(db.folder.scratch(run), ignore_errors=True)  # it may have filled the disk
            with suppress(LabError, OSError):  # a later command will mark the run as killed
                journal.end_run(db, run, status, memory.stop(), cause(error) if failed else None)
            if failed and not is_expected(error):
                with suppress(OSError):
                    text = "".join(traceback.format_exception(error))
                    (db.folder.artifacts(run) / TRACEBACK).write_text(text, errors="replace")
            raise


def _sweep_unless_stopping(db: Database) -> None:
    """Deleting rows can take seconds, and the next run will do it."""
    if not is_stopping():
        upkeep.sweep(db)


def save_report(db: Database, run: int, step: str, subject: str, summary: object) -> None:
    db.folder.summary(run).write_text(json.dumps(summary, indent=2))
    report, folder = catalogue.of_step(step, subject, summary), db.folder.artifacts(run)
    if report and compared.has_sentences(step, summary):
        sentences = compared.read(db, runs.numbered(db, run), summary)
        files.write_comparison(replace(report, sentences=sentences), folder)
    elif report:
        files.write_artifacts(report, folder)
