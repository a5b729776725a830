from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from copylab.errors import LabError, counted
from copylab.languages.language import Language, fits
from copylab.model.pairs import Pairs, SideName
from copylab.model.records import Result
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared.requirements import language_of, require_fit, side_in
from copylab.store import corpora, metadata
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab_schemas.params.corpus import MergeCorpora
from copylab_schemas.summaries.corpus import CorpusSummary


def _common(tags: list[str]) -> str:
    """The tag that claims only what holds for all: pt for pt_BR and pt_PT."""
    languages = [Language.of(tag) for tag in dict.fromkeys(tags)]
    first = languages[0]
    if len(languages) == 1:
        return first.tag
    if all(language.states_script for language in languages):
        return str(Language.read(f"{first.code}_{first.script}"))
    return first.code


class MergeStep(Step[MergeCorpora, CorpusSummary]):
    def prepare(self) -> Draft:
        first, *others = parts = [
            self.read(f"part-{number}", "corpus", name)
            for number, name in enumerate(self.params.corpora, 1)
        ]
        self._sides = [self._side(part) for part in parts] if self.params.language else None
        for at, other in enumerate(() if self._sides else others, 1):
            for earlier in {part.langs: part for part in parts[:at]}.values():
                require_fit(other, earlier)  # zh fits zh_CN and zh_TW, which do not fit each other
            if other.references != first.references:
                sides = [counted(part.references, "target") for part in (first, other)]
                raise LabError(
                    f"{first.name!r} has {sides[0]} a line and {other.name!r} has {sides[1]}. "
                    "Import them with the same number."
                )
        origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
        self._renumbering = [[origins.index(origin) for origin in part.origins] for part in parts]
        source, target = self._languages(parts)
        return Draft("corpus", self.params.name, source, target, origins=origins)

    def _languages(self, parts: list[Result]) -> tuple[str, str | None]:
        if not (self.params.language and self._sides):
            targets = [part.target_language for part in parts if part.target_language]
            source = _common([part.source_language for part in parts])
            return source, _common(targets) if parts[0].target_language else None
        taken = {language_of(p, side): p for p, side in zip(parts, self._sides, strict=True)}
        for one, other in combinations(taken, 2):
            if not fits(one, other):
                raise LabError(
                    f"{taken[one].name!r} has text in {one} and {taken[other].name!r} in {other}. "
                    "A corpus has one script, so they cannot be merged."
                )
        return self.params.language, None

    def _side(self, part: Result) -> SideName:
        language = self.params.language or ""
        if (side := side_in(part, language)) is None:
            raise LabError(f"{part.name!r} is {part.langs}, and has no text in {language}.")
        return side

    def settings(self) -> Settings:
        own = {"origins": self._renumbering} | ({"sides": self._sides} if self._sides else {})
        return own | metadata.reuse_settings(self.db, self.inputs.values())

    def compute(self, job: Job) -> Computed[CorpusSummary]:
        lines = sum(part.lines for part in self.inputs.values())
        batches = tracked(self._batches(), job.progress, "Merging", lines)
        tokenized = any(part.tokenized for part in self.inputs.values())
        return Computed(*write_corpus(self.db, job.run, batches, tokenized))

    def _batches(self) -> Iterator[Pairs]:
        for at, part in enumerate(self.inputs.values()):
            for batch in metadata.attached(self.db, part, corpora.pairs_to_copy(self.db, part)):
                if self._sides:
                    text = getattr(batch, self._sides[at])
                    batch = replace(batch, source=text, target=None, other_references=[])
                yield replace(batch, origins=np.array(self._renumbering[at])[batch.origins])
