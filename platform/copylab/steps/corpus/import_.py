import logging
from collections.abc import Sequence
from itertools import starmap, zip_longest
from operator import eq

from copylab.corpus import reading
from copylab.corpus.formats import DEFAULT_FOR_ONE_SIDE, FORMATS, format_of
from copylab.errors import LabError, counted
from copylab.model.records import Result
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import word_breaks
from copylab.steps.shared.requirements import system_name
from copylab.store import corpora
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab.text.leftovers import SAMPLE_LINES, Leftovers
from copylab.text.pairing import PairMaker
from copylab_schemas.params.base import Params
from copylab_schemas.params.corpus import ImportCorpus
from copylab_schemas.params.translations import ImportTranslation
from copylab_schemas.summaries.corpus import ImportSummary

log = logging.getLogger(__name__)

_BATCH_LINES, _TOKENIZED_BATCH_LINES = 20_480, 61_440  # both divide DuckDB's row group size


class ImportStep(Step[ImportCorpus, ImportSummary]):
    version = 2
    libraries = ("sacremoses",)
    starts_a_lab = True

    @classmethod
    def check(cls, params: ImportCorpus) -> None:
        reading.corpus_format(params)

    def prepare(self) -> Draft:
        params = self.params
        self._format = reading.corpus_format(params)
        paths = {"file": params.file, "source": params.source}
        paths |= {f"target-{number}": path for number, path in enumerate(params.target, 1)}
        for role, path in (paths | {"documents": params.documents}).items():
            if path:
                self.open(role, path)
        self._first = next(iter(self.files.values()))
        source, _, target = params.langs.partition("-")
        self._tokenizers = [
            word_breaks.tokenizer(self, tag, tokenized=params.tokenized)
            for tag in params.langs.split("-")
        ]
        origins = [params.origin or params.name]
        return Draft("corpus", params.name, source, target or None, origins=origins)

    def settings(self) -> Settings:
        return super().settings() | {"format": self._format}

    def still_holds(self, earlier: Result, version: int) -> bool:
        """Version 1 misread some tables and XML files, so its text is compared with the file's."""
        if version == self.version:  # then only the user has changed the languages
            return False
        if self._format != DEFAULT_FOR_ONE_SIDE and not self._reads_the_same(earlier):
            log.warning(
                "An earlier copylab read %s differently, so %r is not what the file holds.",
                *(self._first.path, earlier.name),
            )
            return False
        word_breaks.warn_if_unsplit(self.db, earlier)
        return True

    def _reads_the_same(self, stored: Result) -> bool:
        undo = Leftovers(self.params.undo_bpe, self.params.unescape).undo
        batches = reading.read_corpus(self.params, self.files).batches(_BATCH_LINES)
        now = (
            tuple(text and undo(text) for text in row)
            for batch in batches
            for row in zip(*batch.columns, strict=True)
        )
        pairs = corpora.pairs(self.db, stored)
        then = (row for batch in pairs for row in zip(*batch.columns, strict=True))
        return all(starmap(eq, zip_longest(now, then)))

    def compute(self, job: Job) -> Computed[ImportSummary]:
        params = self.params
        job.progress("Checking the files", 0, None)
        rows = reading.read_corpus(params, self.files)
        if not (lines := rows.count(self._first, job.progress)):
            raise LabError(f"{self._first.path} has no lines to import.")
        leftovers = Leftovers(params.undo_bpe, params.unescape)
        first = next(rows.batches(SAMPLE_LINES))
        sample = [text for column in first.columns for text in column if text is not None]
        leftovers.warn_of_others(repr(params.name), sample)
        make = PairMaker(self._tokenizers, leftovers)
        if params.tokenized:  # splitting at spaces releases the GIL, so threads are enough
            batches = job.threads.map(make, rows.batches(_TOKENIZED_BATCH_LINES))
        else:
            batches = job.executor.map(make, rows.batches(_BATCH_LINES))
        shown = tracked(batches, job.progress, "Tokenising", lines)
        digest, _, written = write_corpus(self.db, job.run, shown, params.tokenized)
        if written["empty_lines"]:
            log.warning(
                "%r has %s with an empty side. Such lines keep their numbers, and training skips "
                "them.",
                params.name,
                counted(written["empty_lines"], "line"),
            )
        summary: ImportSummary = {**written, "systems": rows.systems or []}
        if rows.systems is None:
            del summary["systems"]
        return Computed(digest, lines, summary)

    def sequels(self, result: Result) -> Sequence[Params]:
        """Import each system's outputs in the file as a translation."""
        params, path = self.params, self._first.path
        systems = result.summary_as(ImportSummary).get("systems", [])
        if systems and not (path.is_file() and format_of(path) == self._format):
            log.warning(
                "The systems' outputs are left out. To import them, give a file that ends in %s.",
                FORMATS[self._format].endings[0],
            )
            return []
        return [
            ImportTranslation(
                result.name,
                path,
                name=system_name(result.name, system),
                system=system,
                encoding=params.encoding,
                replace=params.replace,
            )
            for system in systems
        ]
