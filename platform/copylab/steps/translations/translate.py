"""`translate`."""

import time
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import starmap

from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared import engine, word_breaks
from copylab.steps.shared.outputs import sources, store_outputs
from copylab.steps.shared.requirements import default_name, require_fit
from copylab.store.journal import Draft
from copylab.systems.interface import Output
from copylab.systems.output_casing import recased, require_truecasing
from copylab.systems.phrase import nbest
from copylab.systems.phrase.system import PhraseSystem
from copylab.text.recasing import Variant
from copylab_schemas.params.translations import Translate
from copylab_schemas.summaries.corpus import CorpusSummary
from copylab_schemas.summaries.systems import SystemSummary
from copylab_schemas.summaries.translations import OutputCounts, TranslationSummary


class TranslateStep(Step[Translate, TranslationSummary, OutputCounts]):
    libraries = engine.LIBRARIES

    def prepare(self) -> Draft:
        params = self.params
        system = self.read("system", "system", params.system)
        corpus = self.read("corpus", "corpus", params.corpus)
        require_fit(corpus, system)
        assert system.target_language is not None
        self._tokenizer = word_breaks.tokenizer(self, system.target_language, like=corpus)
        word_breaks.warn_of_unsplit(self)
        self._engine = engine.Engine(self, system, params)
        self._variant = Variant(params.output_casing, params.align_casing)
        self._truecasing = None
        if self._variant != Variant() or params.recase_input:
            self._truecasing = require_truecasing(self._engine.system, system)
        name = params.name or default_name(f"{system.name}.{corpus.name}")
        if corpus.references:
            self.supplier.labels(corpus)
        return Draft("translation", name, system.source_language, system.target_language, corpus.id)

    def compute(self, job: Job) -> Computed[OutputCounts]:
        params, corpus = self.params, self.inputs["corpus"]
        started, outputs = time.monotonic(), self._engine.translator_for(job)(sources(job, corpus))
        recorder = None
        with closing(outputs):
            cased: Iterable[Output] = outputs
            if isinstance(model := self._engine.system, PhraseSystem):
                recorder = nbest.Recorder(job.artifacts, model.setup.weights, bool(params.nbest))
                cased = recorder.passing(cased)
            if self._truecasing and self._variant != Variant():
                lines = zip(sources(job, corpus), cased, strict=True)
                cased = starmap(partial(recased, self._truecasing, self._variant), lines)
            stored = store_outputs(job, corpus, cased, self._tokenizer, "Translating")
        counts = stored.summary
        if recorder:
            # A later run that reuses this one has no files of its own.
            files = str(job.artifacts.relative_to(self.db.folder.root))
            counts.update({"unknown_words": recorder.unknown_words, "files": files})
        tokens = corpus.summary_as(CorpusSummary)["source_tokens"]
        self._engine.cache().note_pace(tokens, time.monotonic() - started)
        self._engine.warn_of_cropping(counts["cropped_lines"], "line")
        return stored

    def describe(self, summary: OutputCounts) -> TranslationSummary:
        return {**summary, "links": self.inputs["system"].summary_as(SystemSummary)["links"]}
