"""`Lab`, the entry point of the Python API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from copylab.errors import LabError, UsageError
from copylab.lab import deferred
from copylab.lab.core import Core, Pathlike, lab_folder
from copylab.lab.findings import Findings
from copylab.lab.namespace import Namespace
from copylab.lab.namespaces import (
    Copies,
    Corpora,
    Metrics,
    Probes,
    Runs,
    Suites,
    Systems,
    Translations,
)
from copylab.lab.rows import Rows
from copylab.model.records import Result
from copylab.reports.rows import QueryRows
from copylab.runs.mlflow import server
from copylab.runtime.work import Progress, no_progress
from copylab.steps.checks import CheckCommands
from copylab.steps.diagnosis import DiagnosisCommands
from copylab.steps.proofs import ProofCommands
from copylab.steps.registration import method
from copylab.steps.scores import ScoreCommands
from copylab.steps.selection import SelectionCommands
from copylab.steps.translations import TranslateCommands
from copylab_schemas.params.experiments import RunExperiment
from copylab_schemas.summaries.selection import Explanation

if TYPE_CHECKING:
    import pyarrow as pa


class Lab(
    Namespace,
    SelectionCommands,
    TranslateCommands,
    ScoreCommands,
    CheckCommands,
    DiagnosisCommands,
    ProofCommands,
):
    """A folder of corpora, systems, translations and runs.

    `path` defaults to COPYLAB_LAB, else ./lab; the first import makes the folder. `progress` is
    called with a task's name, the work done and the total. With `tracking` false, or
    COPYLAB_TRACKING=off, runs reach MLflow only at `runs.sync()`. `scheduler`, else
    COPYLAB_SCHEDULER, is a Dask scheduler whose workers share the work.
    """

    def __init__(
        self,
        path: Pathlike | None = None,
        *,
        progress: Progress = no_progress,
        tracking: bool | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.path = lab_folder(path)
        super().__init__(Core(self.path, progress, tracking, scheduler))
        self.corpus = Corpora(self._core)
        self.copies = Copies(self._core)
        self.system = Systems(self._core)
        self.translation = Translations(self._core)
        self.finding = Findings(self._core)
        self.probe = Probes(self._core)
        self.metric = Metrics(self._core)
        self.suite = Suites(self._core)
        self.runs = Runs(self._core)

    run = method(RunExperiment)

    def why(
        self, selection: str, rank: int | None = None, *, line: int | None = None
    ) -> Explanation:
        """Explain which n-grams got a sentence selected. Give its rank or its line in the pool."""
        from copylab.lab.why import explain

        if (rank is None) == (line is None):
            raise UsageError("Give the sentence's RANK, or its --line in the pool.")
        return explain(self._core.db, self.corpus.show(selection), rank, line)

    def uncovered(
        self,
        train: str,
        test: str,
        *,
        side: Literal["source", "target"] | None = None,
        order: int = 1,
        limit: int = 20,
    ) -> Rows:
        """`ngram` and `occurrences` of the test set's commonest n-grams that `train` lacks."""
        from copylab.store import selections

        coverage = self.coverage(train, test)
        sides = [name for name in ("source", "target") if f"{name}_ngrams" in coverage.summary]
        if side not in (None, *sides):
            raise LabError(f"{train!r} and {test!r} have no {side} side in common.")
        return Rows(selections.uncovered(self._core.db, coverage, side or sides[0], order, limit))

    def rename(
        self,
        old: str,
        new: str,
        *,
        kind: Literal["corpus", "system", "translation", "probe"] | None = None,
    ) -> Result:
        """Rename a corpus, selection, system, translation or probe. Nothing is computed again.

        `kind` is needed only if results of several kinds have the name.
        """
        from copylab.lab.renaming import rename

        return rename(self._core.db, old, new, kind)

    def sql(self, query: str, *parameters: object) -> Rows:
        """The rows of a read-only query over the views. Each `?` takes one parameter."""
        found = QueryRows.of_arrow(self.arrow(query, *parameters))
        return Rows(found.records(), found.keys)

    def arrow(self, query: str, *parameters: object) -> "pa.RecordBatchReader":
        """As `sql`, in Arrow batches, for results that are large."""
        from copylab.store import sql

        deferred.for_query(self._core, query)
        return sql.query(self._core.db, query, list(parameters))

    def report(self, *runs: int | str, output: Pathlike | None = None) -> Path:
        """Write a self-contained HTML page, with its tables and figures beside it, into a folder.

        If `output` ends in .html, only the page is written. Returns the page's path.
        """
        from copylab.lab.exports import export_report

        wanted = deferred.for_report(self._core, self._core.runs(runs))
        return export_report(self._core.db, wanted, None if output is None else Path(output))

    @contextmanager
    def ui(self, port: int = 5000) -> Iterator[server.Server]:
        """Serve MLflow's web interface on loopback, at the `url` of what this yields."""
        with server.serving(self._core.db.folder, port, self.runs.sync) as running:
            yield running

    def doctor(self) -> dict[str, Any]:
        """Check which engines and extras are installed, and whether the lab is intact.

        `engines` and `extras` list each `command`, whether it is `ready`, and a `detail`. `lab` has
        `problems` and `notes`, or is None if there is no lab.
        """
        from copylab.lab import doctor

        return doctor.examine(self._core.db, self._core.progress)

    def compact(self, *, superseded: bool = False, unfinished: bool = False) -> dict[str, Any]:
        """Free disk space. Returns the bytes `before` and `after`, and the names `removed`."""
        from copylab.store import compacting

        return compacting.compact(
            self._core.db, self._core.progress, superseded=superseded, unfinished=unfinished
        )

    def close(self) -> None:
        """End the process that writes to MLflow, and leave any cluster. The lab stays usable."""
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Lab({str(self.path)!r})"
