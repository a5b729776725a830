"""The groups of a Lab's methods. Each method is the command of the same name."""

import builtins
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

from copylab.lab import deferred
from copylab.lab.core import Pathlike
from copylab.lab.namespace import Namespace
from copylab.lab.rows import Rows
from copylab.model.records import Count, Kind, Result, Run
from copylab.runs import provenance
from copylab.steps.copies import CopiesCommands
from copylab.steps.corpus import CorpusCommands
from copylab.steps.probes import ProbeCommands
from copylab.steps.scores import MetricCommands, SuiteCommands
from copylab.steps.systems import SystemCommands
from copylab.steps.translations import TranslationCommands
from copylab.store import cases, results, upkeep


class _Named(Namespace):
    _kind: ClassVar[Kind]

    def list(self) -> builtins.list[Result]:
        """List them, oldest first."""
        return results.of_kind(self._core.db, self._kind)

    def show(self, name: str) -> Result:
        return results.named(self._core.db, self._kind, name)

    def remove(self, name: str) -> None:
        """Remove one, with its labels and scores, unless another result was made from it."""
        upkeep.remove(self._core.db, self.show(name))


class Corpora(_Named, CorpusCommands):
    _kind = "corpus"

    def sample(self, name: str, *, first: int = 1, lines: int = 5) -> Rows:
        """Return `line`, `source` and `target` for some consecutive lines."""
        from copylab.store import corpora

        return Rows(corpora.sample(self._core.db, self.show(name), first, lines))

    def export(
        self,
        name: str,
        file: Pathlike | None = None,
        *,
        source: Pathlike | None = None,
        target: Pathlike | Sequence[Pathlike] = (),
        tokenized: bool = False,
        format: str | None = None,
        mix: Sequence[str] | Mapping[str, float] = (),
        seed: int = 1,
    ) -> None:
        """Write one file or aligned files. The file extensions choose format and compression.

        `mix` mixes other corpora in by weight, as for `system.train`.
        """
        from copylab.lab.exports import export_corpus

        targets = [target] if isinstance(target, str | os.PathLike) else target
        export_corpus(
            self._core.db,
            self.show(name),
            self._core.progress,
            file=None if file is None else Path(file),
            source=None if source is None else Path(source),
            targets=[Path(path) for path in targets],
            tokenized=tokenized,
            kind=format,
            mix=mix,
            seed=seed,
        )


class Copies(Namespace, CopiesCommands):
    def stats(self, corpus: str) -> Result:
        """Return a corpus's copy labels, made if necessary. Their summary has the counts."""
        return self._core.runner.labels(results.named(self._core.db, "corpus", corpus))

    def words(
        self,
        corpus: str,
        words: Sequence[str] = (),
        *,
        side: Literal["source", "target"] = "source",
        sort: Literal["copied", "seen", "rate"] = "copied",
        min_seen: int = 1,
        limit: int = 20,
    ) -> Rows:
        """`token`, `seen`, `copied` and `rate` of the given words, or else of the top ones."""
        from copylab.store.labels import word_rates

        return Rows(
            word_rates(
                self._core.db,
                self.stats(corpus),
                side,
                words=[words] if isinstance(words, str) else words,
                min_seen=min_seen,
                order=sort,
                limit=limit,
            )
        )

    def list(
        self,
        translation: str,
        count: Count = "missed",
        *,
        where: Mapping[str, object] | None = None,
        limit: int | None = None,
    ) -> Rows:
        """List the cases behind one count of a translation's latest audit, with their sentences."""
        return Rows(
            cases.counted(self._core.db, self._latest_audit(translation), count, where or {}, limit)
        )

    def names(self, translation: str, *, limit: int | None = None) -> Rows:
        """Each name in a translation's source, and what it became."""
        return Rows(cases.names(self._core.db, self._latest_audit(translation), limit))

    def _latest_audit(self, name: str) -> Result:
        translation = results.named(self._core.db, "translation", name)
        latest = results.latest(self._core.db, "audit", translation.id)
        return deferred.whole(self._core, [latest])[0] if latest else self.audit(name)


class Probes(_Named, ProbeCommands):
    _kind = "probe"

    def sentences(
        self, name: str, *, where: Mapping[str, object] | None = None, limit: int | None = None
    ) -> Rows:
        """A probe's sentences, with their outputs and outcomes."""
        return Rows(cases.probed(self._core.db, self.show(name), where or {}, limit))


class Systems(_Named, SystemCommands):
    _kind = "system"

    def folder(self, name: str) -> Path:
        """Where a system's model files are."""
        return self._core.db.folder.system(self.show(name).data_id)


class Translations(_Named, TranslationCommands):
    _kind = "translation"

    def export(self, name: str, file: Pathlike) -> None:
        """Write the outputs, one a line."""
        from copylab.lab.exports import export_translation

        export_translation(self._core.db, self.show(name), Path(file))


class Metrics(Namespace, MetricCommands):
    """`copylab metric`."""


class Suites(Namespace, SuiteCommands):
    """`copylab suite`."""


class Runs(Namespace):
    def list(self) -> builtins.list[Run]:
        """All runs, oldest first."""
        return self._core.all_runs()

    def show(self, run: int | str) -> Run:
        """Find a run by its number, or by the name of its result."""
        return self._core.runs([run])[0]

    def origin(self, run: int | str) -> dict[str, Any]:
        """Return the `commands` that made a run's result and its inputs, and its `summary`."""
        return provenance.origin(self._core.db, self.show(run))

    def diff(self, first: int | str, second: int | str) -> Rows:
        """Each difference between two runs, or between the runs that made their inputs."""
        return Rows(provenance.difference(self._core.db, *self._core.runs([first, second])))

    def export(self, *runs: int | str, output: Pathlike | None = None) -> str:
        """The text of an experiment file that makes these runs' results again."""
        from copylab.runs.experiments.writing import export

        return export(
            self._core.db, self._core.runs(runs), None if output is None else Path(output)
        )

    def folder(self, run: int) -> Path:
        """Where a run's logs and other artifacts are."""
        return self._core.db.folder.artifacts(run)

    def sync(self, *, all: bool = False) -> builtins.list[int]:
        """Mirror the runs that MLflow lacks, or all of them, and return their numbers."""
        return self._core.mirror.sync(self._core.progress, everything=all)
