"""What the namespaces of a Lab share. Whatever a query does not need is imported on first use."""

import os
import weakref
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from copylab.errors import UsageError
from copylab.model.records import Run
from copylab.runs.mlflow.mirror import Mirror
from copylab.runtime.work import Progress
from copylab.store import runs, upkeep
from copylab.store.database import Database

if TYPE_CHECKING:
    from copylab.runs.cluster.connection import Cluster
    from copylab.runs.runner import Runner

Pathlike = str | os.PathLike[str]


def lab_folder(given: Pathlike | None) -> Path:
    return Path(given or os.environ.get("COPYLAB_LAB") or "lab").expanduser().resolve()


class Core:
    def __init__(
        self,
        folder: Path,
        progress: Progress,
        tracking: bool | None = None,
        scheduler: str | None = None,
    ) -> None:
        if tracking is None:
            tracking = os.environ.get("COPYLAB_TRACKING", "").lower() not in ("off", "0", "false")
        self.db, self.progress = Database(folder), progress
        self.mirror = Mirror(self.db, tracking)
        self.cluster = _cluster(scheduler or os.environ.get("COPYLAB_SCHEDULER"))
        weakref.finalize(self, self.mirror.close)

    def runs(self, given: Sequence[int | str]) -> list[Run]:
        """Find runs by their numbers, or by the names of their results."""
        if not given:
            raise UsageError("Give a run's number or its result's name. See `copylab runs list`.")
        upkeep.mark_dead_runs(self.db)
        return [*map(runs.contents(self.db).find_run, given)]

    def all_runs(self) -> list[Run]:
        upkeep.mark_dead_runs(self.db)
        return runs.every(self.db)

    @cached_property
    def runner(self) -> "Runner":
        from copylab.runs.runner import Runner

        return Runner(self.db, self.progress, self.mirror, self.cluster)

    def close(self) -> None:
        self.mirror.close()
        if self.cluster:
            self.cluster.close()


def _cluster(scheduler: str | None) -> "Cluster | None":
    if not scheduler:
        return None
    from copylab.runs.cluster.connection import Cluster

    return Cluster(scheduler)
