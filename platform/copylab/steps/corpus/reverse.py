import logging
from dataclasses import replace

from copylab.model.pairs import Pairs
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared.requirements import require_pairs
from copylab.store import corpora, metadata
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab_schemas.params.corpus import ReverseCorpus
from copylab_schemas.summaries.corpus import CorpusSummary

log = logging.getLogger(__name__)


def _reversed(batch: Pairs) -> Pairs:
    assert batch.target is not None
    return replace(batch, source=batch.target, target=batch.source, other_references=[])


class ReverseStep(Step[ReverseCorpus, CorpusSummary]):
    def prepare(self) -> Draft:
        corpus = self.read("corpus", "corpus", self.params.corpus)
        source, target = require_pairs(corpus, "reversing")
        if corpus.references > 1:
            log.warning("The first reference becomes the source; the others are left out.")
        return Draft("corpus", self.params.name, target, source, origins=corpus.origins)

    def settings(self) -> Settings:
        return super().settings() | metadata.reuse_settings(self.db, [self.inputs["corpus"]])

    def compute(self, job: Job) -> Computed[CorpusSummary]:
        corpus = self.inputs["corpus"]
        pairs = tracked(
            corpora.pairs_to_copy(self.db, corpus), job.progress, "Reversing", corpus.lines
        )
        batches = map(_reversed, metadata.attached(self.db, corpus, pairs))
        return Computed(*write_corpus(self.db, job.run, batches, corpus.tokenized))
