"""`translation import`."""

from itertools import islice

from copylab.corpus import aligned
from copylab.corpus.files import read_lines
from copylab.errors import LabError, counted
from copylab.records import ALIGNER
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import default_name
from copylab.steps.outputs import store_outputs
from copylab.store.journal import Draft
from copylab.systems.interface import Output
from copylab.text.leftovers import SAMPLE_LINES, Leftovers
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params import ImportTranslation


class ImportTranslationStep(Step[ImportTranslation]):
    libraries = ("sacremoses",)

    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        self.open("output", params.file)
        name = params.name or default_name(params.file.name)
        if corpus.summary["references"]:
            self.supplier.labels(corpus)
        return Draft("translation", name, corpus.source_language, corpus.target_language, corpus.id)

    def compute(self, job: Job) -> Computed:
        params, corpus, file = self.params, self.inputs["corpus"], self.files["output"]
        lines, blank = aligned.count_lines(file, params.encoding)
        if lines != corpus.lines:
            raise LabError(
                f"{aligned.describe_length(file, lines, blank)}, but {corpus.name!r} has "
                f"{counted(corpus.lines, 'line')}. Nothing was stored."
            )
        leftovers = Leftovers(params.undo_bpe, params.unescape)
        sample = list(islice(read_lines(file, params.encoding), SAMPLE_LINES))
        leftovers.warn_of_others(file.path, sample)
        outputs = (Output(leftovers.undo(text)) for text in read_lines(file, params.encoding))
        tokenizer = Tokenizer(corpus.target_language or corpus.source_language, params.tokenized)
        return store_outputs(job, corpus, outputs, tokenizer, "Importing")

    def describe(self, summary: Summary) -> Summary:
        return summary | {"links": ALIGNER}
