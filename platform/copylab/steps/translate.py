"""`translate`."""

import logging
from contextlib import closing

from copylab.errors import counted
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import default_name, require_fit
from copylab.steps.outputs import sources, store_outputs
from copylab.store.journal import Draft
from copylab.systems import engines
from copylab.systems.interface import Decoding, Resources
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params import Translate

log = logging.getLogger(__name__)


class TranslateStep(Step[Translate]):
    libraries = ("sacremoses", "subword-nmt", "sentencepiece")

    def prepare(self) -> Draft:
        params = self.params
        system = self.read("system", "system", params.system)
        corpus = self.read("corpus", "corpus", params.corpus)
        require_fit(corpus, system)
        self._system = engines.load(system.summary["engine"], self.db.folder.system(system.data_id))
        self.programs |= self._system.versions()
        self._decoding = Decoding(
            params.beam, params.normalize, params.max_length, params.marian_options
        )
        for role, path in self._system.files_read(self._decoding).items():
            self.open(role, path)
        self.needs_labels = corpus
        name = params.name or default_name(f"{system.name}.{corpus.name}")
        return Draft("translation", name, system.source_language, system.target_language, corpus.id)

    def compute(self, job: Job) -> Computed:
        params, system, corpus = self.params, self.inputs["system"], self.inputs["corpus"]
        assert system.target_language is not None
        outputs = self._system.translate(
            sources(job, corpus),
            self._decoding,
            Resources(
                job.scratch,
                job.artifacts / f"{system.summary['engine']}.log",
                job.workers,
                params.devices,
            ),
        )
        with closing(outputs):
            stored = store_outputs(
                job, corpus, outputs, Tokenizer(system.target_language), "Translating"
            )
        if cropped := stored.summary["cropped_lines"]:
            log.warning(
                "%s had over %d subwords; the rest was cropped. --max-length raises the limit.",
                counted(cropped, "line"),
                params.max_length,
            )
        return stored

    def describe(self, summary: Summary) -> Summary:
        return summary | {"links": self.inputs["system"].summary["links"]}
