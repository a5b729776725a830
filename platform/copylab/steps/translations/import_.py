"""`translation import`."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, zip_longest

from copylab.corpus import aligned, formats
from copylab.corpus.files import read_lines
from copylab.errors import LabError, UsageError, counted
from copylab.model.records import ALIGNER
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared.outputs import store_outputs
from copylab.steps.shared.requirements import default_name
from copylab.store.journal import Draft
from copylab.systems.interface import Output
from copylab.text.leftovers import SAMPLE_LINES, Leftovers
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.translations import ImportTranslation


class ImportTranslationStep(Step[ImportTranslation]):
    libraries = ("sacremoses",)

    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        formats.require_one_side(params.file)
        if params.system is not None and not formats.format_of(params.file):
            raise UsageError("--system is for a WMT file, in SGML or XML.")
        self.open("output", params.file)
        name = params.name or default_name(params.file.name)
        if corpus.references:
            self.supplier.labels(corpus)
        return Draft("translation", name, corpus.source_language, corpus.target_language, corpus.id)

    def settings(self) -> Summary:
        return super().settings() | {"format": formats.format_of(self.params.file) or "text"}

    def _lines(self, job: Job) -> Callable[[], Iterable[str]]:
        params, corpus, file = self.params, self.inputs["corpus"], self.files["output"]
        if formats.format_of(file.path):
            from copylab.corpus import lining_up
            from copylab.corpus.records import Record

            sources = [
                Record([text], document)
                for batch in job.pairs(corpus, "Reading the source")
                for text, document in zip_longest(batch.source.texts, batch.documents)
            ]
            texts = lining_up.texts_of(file, params.encoding)
            found = lining_up.outputs(file, texts, params.system, corpus.target_language, sources)
            (lines, blank), read = (len(found), 0), partial(iter, found)
        else:
            lines, blank = aligned.count_lines(file, params.encoding)
            read = partial(read_lines, file, params.encoding)
        if lines != corpus.lines:
            raise LabError(
                f"{aligned.describe_length(file, lines, blank)}, but {corpus.name!r} has "
                f"{counted(corpus.lines, 'line')}. Nothing was stored."
            )
        return read

    def compute(self, job: Job) -> Computed:
        params, corpus, read = self.params, self.inputs["corpus"], self._lines(job)
        leftovers = Leftovers(params.undo_bpe, params.unescape)
        leftovers.warn_of_others(params.file, list(islice(read(), SAMPLE_LINES)))
        outputs = (Output(leftovers.undo(text)) for text in read())
        tokenizer = Tokenizer(corpus.target_language or corpus.source_language, params.tokenized)
        return store_outputs(job, corpus, outputs, tokenizer, "Importing")

    def describe(self, summary: Summary) -> Summary:
        return summary | {"links": ALIGNER}
