"""`corpus merge`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from copylab.errors import LabError, counted
from copylab.pairs import Pairs
from copylab.steps.base import Computed, Job, Step
from copylab.steps.checks import require_fit
from copylab.store import corpora, corpus_writer
from copylab.store.journal import Draft
from copylab.work import tracked
from copylab_schemas.params import MergeCorpora


class MergeStep(Step[MergeCorpora]):
    def prepare(self) -> Draft:
        first, *others = parts = [
            self.read(f"part-{number}", "corpus", name)
            for number, name in enumerate(self.params.corpora, 1)
        ]
        for other in others:
            require_fit(other, first)
            if other.summary["references"] != first.summary["references"]:
                sides = [counted(part.summary["references"], "target") for part in (first, other)]
                raise LabError(
                    f"{first.name!r} has {sides[0]} a line and {other.name!r} has {sides[1]}. "
                    "Import them with the same number."
                )
        origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
        self._renumbering = [[origins.index(origin) for origin in part.origins] for part in parts]
        return Draft(
            "corpus",
            self.params.name,
            first.source_language,
            first.target_language,
            origins=origins,
        )

    def settings(self) -> dict[str, Any]:
        return {"origins": self._renumbering}

    def compute(self, job: Job) -> Computed:
        lines = sum(part.lines for part in self.inputs.values())
        batches = tracked(self._batches(), job.progress, "Merging", lines)
        tokenized = any(part.summary["tokenized"] for part in self.inputs.values())
        written = corpus_writer.write_corpus(self.db, job.run, batches, tokenized=tokenized)
        return Computed(written.digest, written.lines, written.summary)

    def _batches(self) -> Iterator[Pairs]:
        for part, origins in zip(self.inputs.values(), self._renumbering, strict=True):
            for batch in corpora.pairs(self.db, part):
                yield replace(batch, origins=np.array(origins)[batch.origins])
