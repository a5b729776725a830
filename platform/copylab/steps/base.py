"""The base class of all steps, and the services that a step can use."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, cast

from typing_extensions import TypeVar

from copylab.corpus import files
from copylab.model.pairs import Pairs
from copylab.model.records import NAMED, Kind, Result
from copylab.runtime.sites import Host, Needs, Record
from copylab.runtime.work import Executor, Progress, tracked
from copylab.steps.supplies import Supplies
from copylab.store import corpora, results
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab_schemas.params.base import Params

_Params = TypeVar("_Params", bound=Params)
_Summary = TypeVar("_Summary", bound=Mapping[str, Any])
_Computed = TypeVar("_Computed", bound=Mapping[str, Any], default=_Summary)

Settings = dict[str, Any]


class Computed(NamedTuple, Generic[_Summary]):
    digest: str
    lines: int
    summary: _Summary


class StepRunner(Protocol):
    """What a command such as `compare` gets. It computes nothing itself, and runs other steps."""

    @property
    def db(self) -> Database: ...

    @property
    def progress(self) -> Progress: ...

    def run(self, params: Params, asked: Params | None = None) -> Result: ...


@dataclass(frozen=True)
class Job:
    """What `compute` works with. The step writes its rows under the number `run`."""

    db: Database
    run: int
    reuse_key: str
    workers: int
    executor: Executor
    threads: Executor  # for compiled loops and queries, which need no GIL
    host: Host  # for long work in one piece
    progress: Progress
    record_at: Record

    @property
    def scratch(self) -> Path:
        return self.db.folder.scratch(self.run)

    @property
    def artifacts(self) -> Path:
        return self.db.folder.artifacts(self.run)

    def pairs(self, corpus: Result, task: str) -> Iterator[Pairs]:
        return tracked(corpora.pairs(self.db, corpus), self.progress, task, corpus.lines)

    def record(self, metrics: Mapping[str, float], step: int = 0) -> None:
        self.record_at(metrics, step)


class Step(ABC, Generic[_Params, _Summary, _Computed]):
    """A step, with the types of its parameters, its summary, and what `compute` gives of that.

    The constructor calls `prepare`. `compute` is called only if no stored result can be reused.
    """

    version: ClassVar[int] = 1  # raise it when the same inputs would give another result
    libraries: ClassVar[tuple[str, ...]] = ()  # the distributions that shape the result
    starts_a_lab: ClassVar[bool] = False
    views_show_latest: ClassVar[bool] = False  # the views hide its results with earlier settings
    asks_for_tags: ClassVar[bool] = False  # directly, or through the steps that supply it

    def __init__(
        self, db: Database, params: _Params, supplier: Supplies, open_files: ExitStack
    ) -> None:
        self.db, self.params, self.supplier, self._open_files = db, params, supplier, open_files
        self.inputs: dict[str, Result] = {}
        self.files: dict[str, files.InputFile] = {}
        self.programs: dict[str, str] = {}  # versions of what is not a Python distribution
        self.reusable = True
        self.is_stored = False  # whether a result is reused; set before `describe` or `preview`
        self.check(params)
        self.draft = self.prepare()

    @classmethod
    def figures(cls, params: _Params, summary: _Summary) -> Mapping[str, float | None]:
        """The figures for an experiment's table.

        A key may end in a slash and a variant, such as "bleu/lowercase", which gets its own column.
        """
        return {}

    @classmethod
    def check(cls, params: _Params) -> None:
        """Refuse invalid parameters early. An experiment calls this before any input exists."""

    @classmethod
    def needs(cls, db: Database, params: _Params) -> Needs:
        """What it needs of a machine. While an experiment is planned, inputs may be missing."""
        return Needs()

    @abstractmethod
    def prepare(self) -> Draft:
        """Find and check the inputs, with `read`, `open` and `supplier`."""

    @abstractmethod
    def compute(self, job: Job) -> Computed[_Computed]: ...

    def is_shown(self, result: Result) -> bool:
        """Whether the views show a stored result. If not, it is published again when reused."""
        return not self.views_show_latest or result == results.latest(
            self.db, result.kind, result.parent_id
        )

    def still_holds(self, earlier: Result, version: int) -> bool:
        """Whether the result that an earlier release made for this command may keep its name.

        `version` is the version that the step had then.
        """
        return version == self.version

    def sequels(self, result: Result) -> Sequence[Params]:
        """Further steps that the same command runs after this one."""
        return ()

    def preview(self, workers: int) -> Mapping[str, Any]:
        """What `compute` would do, for a step that takes --dry-run."""
        raise NotImplementedError

    def resumes(self) -> bool:
        """Whether it would go on from the outputs of a run that stopped."""
        return False

    def tidy(self, job: Job) -> None:
        """Called once the result is safely published."""

    def settings(self) -> Settings:
        """The values that shape the result, and so belong in the reuse key."""
        return self.params.essential()

    def describe(self, summary: _Computed) -> _Summary:
        """Add names to the summary. This is done on reuse too, since the names may differ."""
        return cast(_Summary, summary)

    def metrics(self, summary: _Summary) -> dict[str, float]:
        return {name: value for name, value in summary.items() if type(value) in (int, float)}

    def versions(self) -> dict[str, str]:
        return {name: metadata.version(name) for name in self.libraries} | self.programs

    @property
    def depends_on(self) -> list[int]:
        """The inputs that the result needs. A named one does not need its labels or tags later."""
        return [r.id for r in self.inputs.values() if r.kind in NAMED or self.draft.name is None]

    @property
    def subject(self) -> str:
        return self.draft.name or next(iter(self.inputs.values())).name

    def read(self, role: str, kind: Kind, name: str) -> Result:
        self.inputs[role] = results.named(self.db, kind, name)
        return self.inputs[role]

    def open(self, role: str, path: Path) -> files.InputFile:
        spool = self.db.folder.work if self.db.writable else Path(tempfile.gettempdir())
        spool.mkdir(exist_ok=True)
        self.files[role] = self._open_files.enter_context(files.opened(path, spool))
        return self.files[role]


AnyStep = Step[Any, Any, Any]
