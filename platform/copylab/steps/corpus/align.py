from collections.abc import Iterator
from functools import partial

from copylab.runtime.sites import Needs
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared.requirements import require_pairs
from copylab.store import lexicons
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.text import lexicon
from copylab_schemas.params.corpus import AlignCorpus
from copylab_schemas.summaries.corpus import LexiconSummary


class AlignStep(Step[AlignCorpus, LexiconSummary]):
    libraries = ("sil-thot",)

    @classmethod
    def needs(cls, db: Database, params: AlignCorpus) -> Needs:
        return Needs(portable=True)

    def prepare(self) -> Draft:
        corpus = self.read("corpus", "corpus", self.params.corpus)
        return Draft("lexicon", None, *require_pairs(corpus, "the word aligner"), corpus.id)

    def compute(self, job: Job) -> Computed[LexiconSummary]:
        corpus, params = self.inputs["corpus"], self.params

        def pairs() -> Iterator[tuple[list[str], list[str]]]:
            for batch in job.pairs(corpus, "Reading pairs for the word aligner"):
                for source, target in zip(*(side.segments() for side in batch.sides), strict=True):
                    yield source.tokens, target.tokens

        used = lexicon.write_pairs(pairs(), job.scratch, min(params.max_pairs / corpus.lines, 1))
        entries = job.host.run(partial(lexicon.learn, job.scratch, used, params.seed))
        lexicons.write(self.db, job.run, entries)
        size = len(entries.source)
        return Computed(job.reuse_key, size, {"pairs_used": used, "entries": size})
