"""`translate`."""

import logging
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import starmap

from copylab.errors import LabError, UsageError
from copylab.runtime.sites import Needs
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared import engine, word_breaks
from copylab.steps.shared.answers import AnswerTally, with_nothing_spent
from copylab.steps.shared.outputs import sources, store_outputs
from copylab.steps.shared.requirements import default_name, require_fit
from copylab.steps.translations.translate.resuming import ByLine, ByPrompt, Resuming
from copylab.steps.translations.translate.sources import require_documents, with_earlier
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.systems.interface import LineError, Output
from copylab.systems.output_casing import recased, require_truecasing
from copylab.systems.phrase import nbest
from copylab.systems.phrase.system import PhraseSystem
from copylab.systems.token_estimate import TokenEstimate
from copylab.text.recasing import Variant
from copylab_schemas.params.translations import Translate
from copylab_schemas.summaries.systems import SystemSummary
from copylab_schemas.summaries.translations import (
    OutputCounts,
    TranslationDryRun,
    TranslationSummary,
)

log = logging.getLogger(__name__)


class TranslateStep(Step[Translate, TranslationSummary, OutputCounts]):
    libraries = engine.LIBRARIES

    @classmethod
    def needs(cls, db: Database, params: Translate) -> Needs:
        return engine.needs(db, params.system)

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
        if self._engine.system.earlier_lines:
            require_documents(self.db, corpus, system)
        self._resuming = self._way_to_resume()
        if corpus.references and not params.dry_run:
            self.supplier.labels(corpus)
        return Draft("translation", name, system.source_language, system.target_language, corpus.id)

    def _way_to_resume(self) -> Resuming:
        params, corpus, system = self.params, self.inputs["corpus"], self._engine.system
        segments = partial(with_earlier, self.db, corpus, system.earlier_lines)
        if not system.paid:
            work = engine.short_hash([corpus.digest, params.without_defaults(self.settings())])
            return ByLine(self.db, self._engine, segments, corpus.lines, work, params.restart)
        if params.restart:
            raise UsageError(
                f"--restart does not apply to {system.noun}, whose answers are kept. To ask it "
                f"again, give --sample {params.sample + 1}."
            )
        return ByPrompt(self._engine, segments, corpus.lines)

    def preview(self, workers: int) -> TranslationDryRun:
        system, corpus = self.inputs["system"], self.inputs["corpus"]
        assert system.target_language is not None
        estimate = TokenEstimate(
            self._engine.system, (system.source_language, system.target_language)
        )
        lines = words = 0
        for segment in () if self.is_stored else self._resuming.unsent():
            if segment.tokens:
                lines, words = lines + 1, words + len(segment.tokens)
                estimate.add([segment])
        pace = self._engine.cache().seconds_a_token() if lines else 0
        return {
            "system": system.name,
            "corpus": corpus.name,
            "lines": corpus.lines,
            "to_translate": lines,
            "seconds": None if pace is None else pace * words,
            **estimate.preview(),
        }

    def compute(self, job: Job) -> Computed[OutputCounts]:
        try:
            with AnswerTally(job.record) as answers:
                stored = self._translate(job, answers)
        except (KeyboardInterrupt, LabError) as error:
            if self._resuming.has_saved():
                command = (
                    "same command without --restart" if self.params.restart else "same command"
                )
                log.info("The outputs so far are saved. The %s will resume from there.", command)
            if isinstance(error, LineError):
                raise LabError(f"{error}\nTo finish the other lines, give --skip-failed.") from None
            raise
        summary = stored.summary
        self._engine.warn_of_cropping(summary["cropped_lines"], "line")
        answers.warn("line", " The view `answers` has each line's status.")
        return Computed(stored.digest, stored.lines, {**summary, **answers.summary()})

    def _translate(self, job: Job, answers: AnswerTally) -> Computed[OutputCounts]:
        corpus, recorder = self.inputs["corpus"], None
        with closing(self._resuming.outputs(job, answers)) as outputs:
            cased: Iterable[Output] = outputs
            if isinstance(model := self._engine.system, PhraseSystem):
                recorder = nbest.Recorder(
                    job.artifacts, model.setup.weights, bool(self.params.nbest)
                )
                cased = recorder.passing(cased)
            if self._truecasing and self._variant != Variant():
                lines = zip(sources(job, corpus), cased, strict=True)
                cased = starmap(partial(recased, self._truecasing, self._variant), lines)
            stored = store_outputs(job, corpus, cased, self._tokenizer, None)
        if recorder:
            # A later run that reuses this one has no files of its own.
            files = str(job.artifacts.relative_to(self.db.folder.root))
            stored.summary.update({"unknown_words": recorder.unknown_words, "files": files})
        return stored

    def resumes(self) -> bool:
        return self._resuming.has_saved()

    def tidy(self, job: Job) -> None:
        self._resuming.tidy()

    def describe(self, summary: OutputCounts) -> TranslationSummary:
        counts = with_nothing_spent(summary) if self.is_stored else summary
        return {**counts, "links": self.inputs["system"].summary_as(SystemSummary)["links"]}
