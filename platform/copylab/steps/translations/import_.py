"""`translation import`."""

from itertools import islice

from copylab.corpus import reading
from copylab.model.records import ALIGNER
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import word_breaks
from copylab.steps.shared.outputs import store_outputs
from copylab.steps.shared.requirements import default_name
from copylab.store.journal import Draft
from copylab.systems.interface import Output
from copylab.text.leftovers import SAMPLE_LINES, Leftovers
from copylab_schemas.params.translations import ImportTranslation
from copylab_schemas.summaries.translations import OutputCounts, TranslationSummary


class ImportTranslationStep(Step[ImportTranslation, TranslationSummary, OutputCounts]):
    libraries = ("sacremoses",)

    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        self._format = reading.outputs_format(params)
        self.open("output", params.file)
        name = params.name or default_name(params.file.name)
        language = corpus.target_language or corpus.source_language
        self._tokenizer = word_breaks.tokenizer(
            self, language, like=corpus, tokenized=params.tokenized
        )
        if corpus.references:
            self.supplier.labels(corpus)
        return Draft("translation", name, corpus.source_language, corpus.target_language, corpus.id)

    def settings(self) -> Settings:
        return super().settings() | {"format": self._format}

    def compute(self, job: Job) -> Computed[OutputCounts]:
        params, corpus, file = self.params, self.inputs["corpus"], self.files["output"]
        pairs = job.pairs(corpus, "Reading the source")
        read = reading.read_outputs(params, file, corpus, pairs)
        leftovers = Leftovers(params.undo_bpe, params.unescape)
        leftovers.warn_of_others(params.file, list(islice(read(), SAMPLE_LINES)))
        outputs = (Output(leftovers.undo(text)) for text in read())
        return store_outputs(job, corpus, outputs, self._tokenizer, "Importing")

    def describe(self, summary: OutputCounts) -> TranslationSummary:
        return {**summary, "links": ALIGNER}
