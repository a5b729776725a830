"""Keeping MLflow up to date, without ever making a run wait long for it or fail because of it.

The writing is done by a process of its own (`writer_program`). MLflow's slow start then overlaps
the work, and the process can be given up on when a server hangs.
"""

import json
import logging
import math
import os
import select
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from copylab.errors import LabError, counted
from copylab.runs.mlflow.faults import Fault, PartlyMirrored, listed
from copylab.runs.mlflow.target import LOCAL_FILE, Target
from copylab.runtime.processes import child, python_module
from copylab.runtime.stopping import is_stopping
from copylab.runtime.work import Progress
from copylab.store import runs, upkeep
from copylab.store.database import Database

log = logging.getLogger(__name__)

_SERVER_SECONDS, _LOCAL_SECONDS = 20, 120  # how long the end of a run waits for MLflow
_STOPPING_SECONDS = 0.5  # after a signal, for all runs together


class Mirror:
    def __init__(self, db: Database, enabled: bool) -> None:
        self._db, self._enabled = db, enabled
        self._running = ExitStack()
        self._writer: subprocess.Popen[bytes] | None = None
        self._target = Target.of(db.folder)
        self._owed: deque[int] = deque()  # the runs that the writer has yet to answer for
        self._faults: dict[int, Fault] = {}
        self._postponed: list[int] | None = None

    @property
    def pid(self) -> int | None:
        return self._writer.pid if self._writer else None

    def start(self) -> None:
        if self._enabled:
            self._started()

    def update(self, run: int) -> None:
        """Ask the writer to update a running run in MLflow, and do not wait."""
        # The first of several runs is followed, so that the store opens while the work goes on.
        if self._enabled and not self._postponed:
            self._send(f"update {run}")

    @contextmanager
    def postponed(self, *, wait: bool) -> Iterator[None]:
        """Finish the runs of this block at its end, which costs less than following each one."""
        if self._postponed is not None:
            yield
            return
        self._postponed = ended = list[int]()
        try:
            yield
        finally:
            self._postponed = None
            if ended:
                self.finish(*ended, wait=wait)

    def finish(self, *ended: int, wait: bool = True) -> None:
        """Ask the writer to finish runs in MLflow. `wait` also waits for earlier requests."""
        if not self._enabled:
            return
        if self._postponed is not None:
            self._postponed += ended
            return
        self._request(*ended)
        run = ended[-1]
        if not wait:
            self._collect(0)
            return
        seconds = _SERVER_SECONDS if self._target.uri else _LOCAL_SECONDS
        self._await(_STOPPING_SECONDS if is_stopping() else seconds)
        missed = [number for number, fault in self._faults.items() if fault.scope == "store"]
        if missed and run not in missed and not is_stopping():  # the server is back
            self._request(*missed)
            self._await(seconds)
        faults, self._faults = self._faults, {}
        if faults:
            log.warning("%s Run `copylab runs sync` later.", self._warning(run, faults))

    def _warning(self, run: int, faults: dict[int, Fault]) -> str:
        store = self._target.name
        if any(fault.scope != "store" for fault in faults.values()):
            return " ".join([*listed(faults, store), "The lab has everything."])
        which = f"Run {run} is" if [*faults] == [run] else f"{counted(len(faults), 'run')} are"
        return f"{which} in the lab, but not in MLflow ({store}): {faults[max(faults)].cause}."

    def sync(self, progress: Progress, *, everything: bool) -> list[int]:
        """Mirror every run whose complete record the store lacks, and return their numbers."""
        upkeep.mark_dead_runs(self._db)
        self._db.require_writable()
        self.close()
        ended = [run for run in runs.every(self._db) if run.status != "running"]
        lost = everything or not (
            self._target.uri or (self._db.folder.mlflow / LOCAL_FILE).exists()
        )
        behind = [run.run for run in ended if lost or run.mirrored_to != self._target.name]
        # If no run is missing, copy one again. That checks a server, or repairs a moved store.
        due = behind or [run.run for run in ended[:1]]
        faults, outage, done = dict[int, Fault](), None, 0
        try:
            for at, run in enumerate(due):
                progress("Mirroring runs", at, len(behind) or None)
                self._started(patient=True)
                self._request(run)
                self._await(None)
                if (fault := self._faults.pop(run, None)) is None:
                    done += 1
                elif fault.scope != "store":
                    faults[run] = fault
                else:
                    outage = fault
                    faults |= dict.fromkeys(due[at:], outage)
                    break
        finally:
            self.close()
        if faults:
            lines = listed(faults, self._target.name)
            if any(fault.scope == "artifacts" for fault in faults.values()):
                lines.append("A run without its artifacts has its status, parameters and metrics.")
            if done:
                lines.append(f"Mirrored {counted(done, 'other run')}.")
            lines.append("Run `copylab runs sync` again to send what is missing.")
            raise (LabError if outage else PartlyMirrored)("\n".join(lines))
        return behind

    def close(self) -> None:
        self._writer, self._target = None, Target.of(self._db.folder)
        self._owed.clear()
        with suppress(BrokenPipeError):
            self._running.close()

    def _started(self, *, patient: bool = False) -> subprocess.Popen[bytes]:
        if self._writer and self._writer.poll() is not None:
            self.close()
        if self._writer is None:
            target = self._target
            arguments = [str(self._db.folder.root), target.name, *["--patient"] * patient]
            writer = child(
                [*python_module("copylab.runs.mlflow.writer_program"), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                cwd=target.working_folder,
                env=target.environment,
            )
            self._writer = self._running.enter_context(writer)
        return self._writer

    def _send(self, request: str) -> None:
        writer = self._started()
        assert writer.stdin is not None
        os.set_blocking(writer.stdin.fileno(), False)  # a writer that hangs must not stop the run
        with suppress(BrokenPipeError):
            writer.stdin.write(f"{request}\n".encode())

    def _request(self, *ended: int) -> None:
        self._send(" ".join(["finish", *map(str, ended)]))
        self._owed += ended
        unanswered = Fault("store", "MLflow's client ended unexpectedly")
        self._faults |= dict.fromkeys(ended, unanswered)

    def _collect(self, seconds: float | None) -> None:
        """Read the writer's pending answers, waiting at most `seconds` for each."""
        deadline = time.monotonic() + _STOPPING_SECONDS if is_stopping() else math.inf
        while self._owed and self._writer and (answers := self._writer.stdout):
            left = max(deadline - time.monotonic(), 0)
            patience = None if seconds is None else min(seconds, left)
            if not select.select([answers], [], [], patience)[0]:
                return
            if not (answer := answers.readline()).endswith(b"\n"):
                self.close()
            elif isinstance(said := json.loads(answer), str):
                log.info("%s", said)
            elif said:
                self._faults[self._owed.popleft()] = Fault(**said)
            else:
                self._faults.pop(self._owed.popleft(), None)

    def _await(self, seconds: float | None) -> None:
        try:
            self._collect(seconds)
        finally:
            if self._owed:  # or a late answer would be taken for the next run's
                silence = Fault("store", f"no answer in {seconds} seconds")
                self._faults |= dict.fromkeys(self._owed, silence)
                self.close()
