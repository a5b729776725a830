"""`corpus clean`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import IO

import numpy as np

from copylab.arrays.ragged import Array
from copylab.corpus import cleaning
from copylab.corpus.cleaning import FINDINGS, KEPT
from copylab.errors import LabError
from copylab.model.pairs import Pairs
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import checkers, standing, word_breaks
from copylab.steps.shared.requirements import require_pairs
from copylab.store import bulk, corpora, metadata
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab.store.standing import Standing
from copylab_schemas.params.corpus import CleanCorpus
from copylab_schemas.summaries.corpus import (
    CleaningSummary,
    DroppedFindings,
    DroppedOfOrigin,
    Filtering,
)

DROPPED_LINES = "dropped.tsv"
_FLAG = "--drop-findings"
_REASONS = (*cleaning.VERDICTS, FINDINGS)
_FLAGGED = _REASONS.index(FINDINGS)

KindsByLine = Mapping[int, Sequence[str]]


class CleanStep(Step[CleanCorpus, CleaningSummary]):
    @classmethod
    def check(cls, params: CleanCorpus) -> None:
        standing.require_kinds(params, params.drop_findings, _FLAG)

    def prepare(self) -> Draft:
        corpus = self.read("corpus", "corpus", self.params.corpus)
        word_breaks.warn_of_unsplit(self)
        self._found: Standing | None = None
        if kinds := self.params.drop_findings:
            require_pairs(corpus, _FLAG)
            self._found = standing.findings(self, corpus, kinds, _FLAG)
        languages = corpus.source_language, corpus.target_language
        return Draft("corpus", self.params.name, *languages, origins=corpus.origins)

    def settings(self) -> Settings:
        corpus = self.inputs["corpus"]
        settings = super().settings() | metadata.reuse_settings(self.db, [corpus])
        if found := self._found:
            settings |= {"drop_findings": [*found.kinds], "origins": corpus.origins}
            settings["findings_not_marked_false"] = found.digest()
        return settings

    def compute(self, job: Job) -> Computed[CleaningSummary]:
        corpus = self.inputs["corpus"]
        verdicts = cleaning.judge(job.pairs(corpus, "Checking pairs"), self.params)
        kinds = self._found.kinds_by_line() if self._found else {}
        flagged = np.fromiter(kinds, np.int64) - 1
        verdicts[flagged[verdicts[flagged] == KEPT]] = _FLAGGED
        reasons = _REASONS if self._found else cleaning.VERDICTS
        counts = np.bincount(verdicts, minlength=len(reasons)).tolist()
        dropped = dict(zip(reasons, counts, strict=True))
        if not dropped.pop(reasons[KEPT]):
            listed = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
            raise LabError(f"Cleaning would drop every line of {corpus.name!r}: {listed}.")
        with (job.artifacts / DROPPED_LINES).open("w") as listing:
            self._list_dropped(job, verdicts, kinds, listing)
        pairs = tracked(
            corpora.pairs_to_copy(self.db, corpus), job.progress, "Writing", corpus.lines
        )
        batches = metadata.attached(self.db, corpus, pairs)
        kept = _kept(batches, verdicts)
        digest, lines, summary = write_corpus(self.db, job.run, kept, corpus.tokenized)
        file = (job.artifacts / DROPPED_LINES).relative_to(self.db.folder.root)
        filtering = Filtering()
        if self._found:
            filtering["findings"] = self._by_origin(self._found, verdicts, kinds)
        cleaned = CleaningSummary(**summary, **filtering, dropped=dropped, dropped_lines=str(file))
        return Computed(digest, lines, cleaned)

    def _list_dropped(self, job: Job, verdicts: Array, kinds: KindsByLine, file: IO[str]) -> None:
        file.write("line\treason\n")
        with bulk.RowAppender(self.db, "dropped", job.run) as rows:
            for line in map(int, np.flatnonzero(verdicts != KEPT) + 1):
                reason = _REASONS[verdicts[line - 1]]
                file.write(f"{line}\t{reason}\n")
                rows.append({"line": line, "reason": reason, "kinds": kinds.get(line, [])})

    def _by_origin(self, found: Standing, verdicts: Array, kinds: KindsByLine) -> DroppedFindings:
        corpus = self.inputs["corpus"]
        origins, by_kind = corpora.origins(self.db, corpus), defaultdict[int, Counter[str]](Counter)
        flagged = np.flatnonzero(verdicts == _FLAGGED)
        for at in flagged.tolist():
            by_kind[int(origins[at])].update(kinds[at + 1])
        sizes = np.bincount(origins)
        dropped = np.bincount(origins[flagged], minlength=len(sizes))
        rows = [
            DroppedOfOrigin(
                origin=corpus.origins[at],
                lines=int(sizes[at]),
                dropped=int(dropped[at]),
                kinds={kind: by_kind[at][kind] for kind in found.kinds},
            )
            for at in np.flatnonzero(sizes).tolist()
        ]
        return DroppedFindings(
            lines=corpus.lines,
            dropped=len(flagged),
            kinds={kind: sum(row["kinds"][kind] for row in rows) for kind in found.kinds},
            origins=rows,
            spared=sum(int(verdicts[line - 1]) == KEPT for line in found.cleared_lines()),
        )

    def describe(self, summary: CleaningSummary) -> CleaningSummary:
        return {**summary, "findings_run": self._found.result.run} if self._found else summary

    def metrics(self, summary: CleaningSummary) -> dict[str, float]:
        figures = super().metrics(summary)
        figures.pop("findings_run", None)
        figures |= {f"dropped_{reason}": count for reason, count in summary["dropped"].items()}
        kinds = summary["findings"]["kinds"] if "findings" in summary else {}
        return figures | {checkers.metric_name("kinds", kind): n for kind, n in kinds.items()}


def _kept(batches: Iterator[Pairs], verdicts: Array) -> Iterator[Pairs]:
    done = 0
    for batch in batches:
        yield batch.where(verdicts[done : done + len(batch)] == KEPT)
        done += len(batch)
