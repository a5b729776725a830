"""`corpus import`."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from copylab.corpus import aligned, tsv
from copylab.errors import LabError, counted
from copylab.steps.base import Computed, Job, Step
from copylab.store import corpus_writer
from copylab.store.journal import Draft
from copylab.text.leftovers import SAMPLE_LINES, Leftovers
from copylab.text.pairing import PairMaker
from copylab.text.tokenizing import Tokenizer
from copylab.work import batched, tracked
from copylab_schemas.params import ImportCorpus

log = logging.getLogger(__name__)

Columns = Callable[[int], Iterator[list[list[str]]]]  # of so many lines at a time

_BATCH_LINES, _TOKENIZED_BATCH_LINES = 20_480, 61_440  # each a whole part of a row group
_COMPRESSED = {".gz", ".xz", ".bz2", ".zst"}
_OTHER_FORMATS = {".csv", ".tmx", ".xml", ".sgm", ".sgml", ".xlf", ".xliff", ".json", ".jsonl"}
_OTHER_FORMATS |= {".parquet", ".xls", ".xlsx", ".ods", ".docx", ".pdf", ".zip", ".tar", ".tgz"}


def _ending(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


class ImportStep(Step[ImportCorpus]):
    libraries = ("sacremoses",)
    starts_a_lab = True

    def prepare(self) -> Draft:
        params = self.params
        self._languages = params.langs.split("-")
        self._tabular = params.file is not None and (
            len(self._languages) == 2
            or params.columns is not None
            or params.header is not None
            or _ending(params.file) == ".tsv"
        )
        paths = {"file": params.file, "source": params.source}
        paths |= {f"target-{number}": path for number, path in enumerate(params.target, 1)}
        for role, path in paths.items():
            if path and _ending(path) in _OTHER_FORMATS:
                raise LabError(
                    f"{path}: copylab does not read {_ending(path)} files. Give text with one "
                    "segment a line, or tab-separated pairs in a .tsv file."
                )
            if path:
                self.open(role, path)
        source, target = (*self._languages, None)[:2]
        assert source is not None
        return Draft("corpus", params.name, source, target, origins=[params.origin or params.name])

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"tabular": self._tabular}

    def compute(self, job: Job) -> Computed:
        params = self.params
        job.progress("Checking the files", 0, None)
        columns, lines = self._table() if self._tabular else self._aligned()
        if not lines:
            raise LabError(f"{next(iter(self.files.values())).path} has no lines to import.")
        leftovers = Leftovers(params.undo_bpe, params.unescape)
        sample = [text for column in next(columns(SAMPLE_LINES)) for text in column]
        leftovers.warn_of_others(repr(params.name), sample)
        tokenizers = [Tokenizer(language, params.tokenized) for language in self._languages]
        make = PairMaker(tokenizers, leftovers)
        if params.tokenized:  # which needs no GIL, and so no processes
            batches = job.threads.map(make, columns(_TOKENIZED_BATCH_LINES))
        else:
            batches = job.executor.map(make, columns(_BATCH_LINES))
        written = corpus_writer.write_corpus(
            self.db,
            job.run,
            tracked(batches, job.progress, "Tokenising", lines),
            tokenized=params.tokenized,
        )
        if written.empty_lines:
            log.warning(
                "%s of %r: empty on a side. They keep their numbers, and training leaves them out.",
                counted(written.empty_lines, "line"),
                params.name,
            )
        return Computed(written.digest, written.lines, written.summary)

    def _aligned(self) -> tuple[Columns, int]:
        source, *targets = self.files.values()
        if any(target.digest == source.digest for target in targets):
            log.warning("The source and the target are the same text.")
        encoding = self.params.target_encoding or self.params.encoding
        files = [(source, self.params.encoding), *((target, encoding) for target in targets)]
        return partial(aligned.read_columns, files), aligned.common_length(files)

    def _table(self) -> tuple[Columns, int]:
        params, file = self.params, self.files["file"]
        layout = tsv.find_layout(
            file, params.encoding, self._languages, params.columns, params.header
        )

        def columns(lines: int) -> Iterator[list[list[str]]]:
            for rows in batched(tsv.read_rows(file, params.encoding, layout), lines):
                yield list(map(list, zip(*rows, strict=True)))

        return columns, sum(1 for _ in tsv.read_rows(file, params.encoding, layout))
