"""The queries of the commands that must start at once. They are not part of the public API."""

from typing import TYPE_CHECKING, Self

from copylab.lab import deferred
from copylab.lab.core import Core, Pathlike, lab_folder
from copylab.model.records import Kind, Result, Run
from copylab.reports.rows import QueryRows
from copylab.runtime.work import Progress, no_progress
from copylab.store import results, runs, sql
from copylab.store.database import Database

if TYPE_CHECKING:
    import pyarrow as pa


class Reader:
    """It gives the same answers as `Lab`, but imports no step."""

    def __init__(self, path: Pathlike | None, progress: Progress = no_progress) -> None:
        self._core = Core(lab_folder(path), progress)

    def runs(self) -> list[Run]:
        return self._core.all_runs()

    def results(self, kind: Kind) -> list[Result]:
        return results.of_kind(self._core.db, kind)

    def names(self, patience: float) -> list[tuple[str, str]]:
        """The kind and name of each result. It waits for a busy lab for `patience` seconds."""
        return [*runs.contents(Database(self._core.db.folder.root, patience)).names()]

    def rows(self, query: str, limit: int | None = None) -> QueryRows:
        deferred.for_query(self._core, query)
        return sql.rows(self._core.db, query, limit)

    def arrow(self, query: str) -> "pa.RecordBatchReader":
        deferred.for_query(self._core, query)
        return sql.query(self._core.db, query, [])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._core.close()
