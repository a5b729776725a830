from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from copylab.errors import LabError, counted
from copylab.model.pairs import Pairs, SideName
from copylab.model.records import Result
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared.requirements import require_fit, side_in
from copylab.store import corpora
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab_schemas.params.corpus import MergeCorpora
from copylab_schemas.summaries.corpus import CorpusSummary


class MergeStep(Step[MergeCorpora, CorpusSummary]):
    def prepare(self) -> Draft:
        first, *others = parts = [
            self.read(f"part-{number}", "corpus", name)
            for number, name in enumerate(self.params.corpora, 1)
        ]
        self._sides = [self._side(part) for part in parts] if self.params.language else None
        for other in () if self._sides else others:
            require_fit(other, first)
            if other.references != first.references:
                sides = [counted(part.references, "target") for part in (first, other)]
                raise LabError(
                    f"{first.name!r} has {sides[0]} a line and {other.name!r} has {sides[1]}. "
                    "Import them with the same number."
                )
        origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
        self._renumbering = [[origins.index(origin) for origin in part.origins] for part in parts]
        languages = first.source_language, first.target_language
        if self.params.language:
            languages = self.params.language, None
        return Draft("corpus", self.params.name, *languages, origins=origins)

    def _side(self, part: Result) -> SideName:
        language = self.params.language or ""
        if (side := side_in(part, language)) is None:
            raise LabError(f"{part.name!r} is {part.langs}, and has no text in {language}.")
        return side

    def settings(self) -> Settings:
        return {"origins": self._renumbering} | ({"sides": self._sides} if self._sides else {})

    def compute(self, job: Job) -> Computed[CorpusSummary]:
        lines = sum(part.lines for part in self.inputs.values())
        batches = tracked(self._batches(), job.progress, "Merging", lines)
        tokenized = any(part.tokenized for part in self.inputs.values())
        return Computed(*write_corpus(self.db, job.run, batches, tokenized))

    def _batches(self) -> Iterator[Pairs]:
        for at, part in enumerate(self.inputs.values()):
            for batch in corpora.pairs(self.db, part):
                if self._sides:
                    text = getattr(batch, self._sides[at])
                    batch = Pairs(text, None, [], batch.origins, batch.documents)
                yield replace(batch, origins=np.array(self._renumbering[at])[batch.origins])
