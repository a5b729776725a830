"""Where things are in a lab. No absolute path is stored, so the folder can be moved."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from copylab.store import locks


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "lab.duckdb"

    @property
    def mlflow(self) -> Path:
        return self.root / "mlflow"

    @property
    def work(self) -> Path:
        """Scratch files, and the checkpoints of unfinished training."""
        return self.root / "work"

    @property
    def texts(self) -> Path:
        """Lists and data frames that were given in place of files, by a hash of their content."""
        return self.root / "texts"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    @property
    def gate(self) -> Path:
        """The lock held by the process that is next in line for the database."""
        return self.locks / "gate"

    def run_lock(self, uuid: str) -> Path:
        return self.locks / f"run-{uuid}"

    def step_lock(self, reuse_key: str) -> Path:
        return self.locks / f"step-{reuse_key}"

    def work_lock(self, reuse_key: str) -> Path:
        """Held by the process that does a step's long work, which may be on another machine."""
        return self.locks / f"work-{reuse_key}"

    def held_locks(self, kind: Literal["run", "step"]) -> set[str]:
        """The uuids of live runs, or the reuse keys of the steps under way."""
        held = filter(locks.is_held, self.locks.glob(f"{kind}-*"))
        return {path.name.removeprefix(f"{kind}-") for path in held}

    def idle_scratch(self, running: Iterable[int]) -> set[Path]:
        return {*self.work.glob("run-*")} - {*map(self.scratch, running)}

    def idle_checkpoints(self) -> set[Path]:
        return {*self.work.glob("training-*")} - {*map(self.checkpoints, self.held_locks("step"))}

    def scratch(self, run: int) -> Path:
        return self.work / f"run-{run}"

    def checkpoints(self, reuse_key: str) -> Path:
        return self.work / f"training-{reuse_key[:16]}"

    def artifacts(self, run: int) -> Path:
        return self.root / "runs" / str(run)

    def summary(self, run: int) -> Path:
        return self.artifacts(run) / "summary.json"

    @property
    def caches(self) -> Path:
        return self.root / "cache"

    @property
    def score_cache(self) -> Path:
        """The sentence scores of COMET and of any --metric-command."""
        return self.caches / "scores.sqlite"

    def cache(self, system_data_id: int) -> Path:
        """A system's outputs for probes, and the finished batches of stopped translations."""
        return self.caches / str(system_data_id)

    def answers(self, system_data_id: int) -> Path:
        """The cache of a paid system. It lasts as long as the system."""
        return self.root / "answers" / str(system_data_id)

    def system(self, data_id: int) -> Path:
        return self.root / "systems" / str(data_id)
