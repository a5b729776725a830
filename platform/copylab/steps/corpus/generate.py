from itertools import islice

from copylab.corpus.grammar import DOMAINS, Grammar
from copylab.runtime.work import batched, tracked
from copylab.steps.base import Computed, Job, Step
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab.text.leftovers import Leftovers
from copylab.text.pairing import Lines, PairMaker
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.corpus import GenerateCorpus
from copylab_schemas.summaries.corpus import CorpusSummary

_LANGUAGES = ("en", "de")
_BATCH_LINES = 10_000


class GenerateStep(Step[GenerateCorpus, CorpusSummary]):
    libraries = ("sacremoses",)
    starts_a_lab = True

    def prepare(self) -> Draft:
        return Draft("corpus", self.params.name, *_LANGUAGES, origins=[self.params.name])

    def compute(self, job: Job) -> Computed[CorpusSummary]:
        params = self.params
        domains = [*DOMAINS] if params.domain == "mixed" else [params.domain]
        pairs = islice(Grammar(params.seed).part(params.part, domains), params.pairs)
        make = PairMaker([*map(Tokenizer, _LANGUAGES)], Leftovers(False, False))
        batches = (
            make(Lines([*map(list, zip(*batch, strict=True))]))
            for batch in batched(pairs, _BATCH_LINES)
        )
        shown = tracked(batches, job.progress, "Generating", params.pairs)
        return Computed(*write_corpus(self.db, job.run, shown, tokenized=False))
