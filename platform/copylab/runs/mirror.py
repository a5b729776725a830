"""Keeping MLflow up to date, without ever making a run wait long for it or fail because of it.

MLflow runs in a process of its own (`copylab.runs.mlflow_writer`). Its slow start overlaps the
work, and it can be given up on when a server hangs.
"""

import logging
import os
import select
import subprocess
from contextlib import ExitStack, suppress

from copylab.errors import LabError
from copylab.processes import child, python_module
from copylab.runs.tracking import LOCAL_FILE, Target
from copylab.store import runs, upkeep
from copylab.store.database import Database
from copylab.work import Progress

log = logging.getLogger(__name__)

_SERVER_SECONDS, _LOCAL_SECONDS = 20, 120  # that the end of a run waits for its record


class Mirror:
    def __init__(self, db: Database, enabled: bool) -> None:
        self._db, self._enabled = db, enabled
        self._running = ExitStack()
        self._writer: subprocess.Popen[bytes] | None = None
        self._target = Target.of(db.folder)

    @property
    def pid(self) -> int | None:
        return self._writer.pid if self._writer else None

    def start(self) -> None:
        if self._enabled:
            self._started()

    def update(self, run: int) -> None:
        """Have a live run's record brought up to date, without waiting."""
        if self._enabled:
            self._send(f"update {run}")

    def finish(self, run: int) -> None:
        if not self._enabled:
            return
        if fault := self._ask(run, _SERVER_SECONDS if self._target.uri else _LOCAL_SECONDS):
            log.warning(
                "Run %d is in the lab, but not in MLflow (%s): %s. `copylab runs sync` catches up.",
                run,
                self._target.name,
                fault,
            )

    def sync(self, progress: Progress) -> list[int]:
        """Mirror every run whose complete record the store lacks, and return their numbers."""
        upkeep.mark_dead_runs(self._db)
        self.close()
        ended = [run for run in runs.every(self._db) if run.status != "running"]
        lost = self._target.uri is None and not (self._db.folder.mlflow / LOCAL_FILE).exists()
        behind = [run.run for run in ended if lost or run.mirrored_to != self._target.name]
        try:
            # With none behind, one is copied again: that checks a server, and mends a moved store.
            for done, run in enumerate(behind or [run.run for run in ended[:1]]):
                progress("Mirroring runs", done, len(behind) or None)
                if fault := self._ask(run, None):
                    raise LabError(f"Cannot mirror run {run} to {self._target.name}: {fault}.")
        finally:
            self.close()
        return behind

    def close(self) -> None:
        self._writer, self._target = None, Target.of(self._db.folder)
        with suppress(BrokenPipeError):
            self._running.close()

    def _started(self) -> subprocess.Popen[bytes]:
        if self._writer and self._writer.poll() is not None:
            self.close()
        if self._writer is None:
            target = self._target
            writer = child(
                [*python_module("copylab.runs.mlflow_writer"), self._db.folder.root, target.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                cwd=target.working_folder,
                env=target.environment,
            )
            self._writer = self._running.enter_context(writer)
        return self._writer

    def _send(self, request: str) -> subprocess.Popen[bytes]:
        writer = self._started()
        assert writer.stdin is not None
        os.set_blocking(writer.stdin.fileno(), False)  # a writer that hangs must not stop the run
        with suppress(BrokenPipeError):
            writer.stdin.write(f"{request}\n".encode())
        return writer

    def _ask(self, run: int, seconds: float | None) -> str:
        """Wait for a run to be mirrored. Returns what went wrong, if anything."""
        answers, answer = self._send(f"finish {run}").stdout, b""
        assert answers is not None
        try:
            if not select.select([answers], [], [], seconds)[0]:
                return f"no answer in {seconds} seconds"
            answer = answers.readline()
            return answer.decode().strip() if answer else "MLflow's client ended unexpectedly"
        finally:
            if not answer:  # or a late answer would be taken for the next run's
                self.close()
