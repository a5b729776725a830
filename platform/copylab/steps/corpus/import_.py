"""`corpus import`."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from copylab.corpus import aligned, formats
from copylab.corpus.batches import of_records
from copylab.corpus.files import InputFile
from copylab.errors import LabError, UsageError, counted
from copylab.model.records import Result
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared.requirements import system_name
from copylab.store import corpus_writer
from copylab.store.journal import Draft
from copylab.text.leftovers import SAMPLE_LINES, Leftovers
from copylab.text.pairing import Lines, PairMaker
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.base import Params
from copylab_schemas.params.corpus import ImportCorpus
from copylab_schemas.params.translations import ImportTranslation

if TYPE_CHECKING:
    from copylab.corpus.records import Reader
    from copylab.corpus.wmt import Text

log = logging.getLogger(__name__)

Batches = Callable[[int], Iterator[Lines]]  # of so many lines at a time

_BATCH_LINES, _TOKENIZED_BATCH_LINES = 20_480, 61_440  # each a whole part of a row group
_OPTIONS = {
    "columns": ("tsv", "csv", "tmx", "jsonl", "parquet"),
    "header": ("tsv", "csv"),
    "delimiter": ("csv",),
    "translator": formats.WMT,
    "documents": ("text",),
}


class ImportStep(Step[ImportCorpus]):
    libraries = ("sacremoses",)
    starts_a_lab = True

    def prepare(self) -> Draft:
        params = self.params
        self._languages, self._format = params.langs.split("-"), self._find_format()
        for option, kinds in _OPTIONS.items():
            if getattr(params, option) not in (None, (), []) and self._format not in kinds:
                raise UsageError(f"--{option} does not apply to the format {self._format}.")
        paths = {"file": params.file, "source": params.source}
        paths |= {f"target-{number}": path for number, path in enumerate(params.target, 1)}
        for role, path in (paths | {"documents": params.documents}).items():
            if path:
                self.open(role, path)
        source, target = (*self._languages, None)[:2]
        assert source is not None
        return Draft("corpus", params.name, source, target, origins=[params.origin or params.name])

    def _find_format(self) -> str:
        params = self.params
        if params.file:
            tabular = "-" in params.langs or params.columns or params.header is not None
            return params.format or formats.format_of(params.file) or ("tsv" if tabular else "text")
        paths = list(filter(None, [params.source, *params.target]))
        for path in paths:
            formats.require_one_side(path)
        return next(filter(None, map(formats.format_of, paths)), "text")

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"format": self._format}

    def compute(self, job: Job) -> Computed:
        params = self.params
        job.progress("Checking the files", 0, None)
        read, lines = self._aligned() if self._format == "text" else _counted(job, self._reader())
        if not lines:
            raise LabError(f"{next(iter(self.files.values())).path} has no lines to import.")
        leftovers = Leftovers(params.undo_bpe, params.unescape)
        sample = [text for column in next(read(SAMPLE_LINES)).columns for text in column]
        leftovers.warn_of_others(repr(params.name), sample)
        tokenizers = [Tokenizer(language, params.tokenized) for language in self._languages]
        make = PairMaker(tokenizers, leftovers)
        if params.tokenized:  # which needs no GIL, and so no processes
            batches = job.threads.map(make, read(_TOKENIZED_BATCH_LINES))
        else:
            batches = job.executor.map(make, read(_BATCH_LINES))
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
        return Computed(written.digest, written.lines, written.summary | self._systems())

    def _encoded(self) -> list[tuple[InputFile, str]]:
        params = self.params
        return [
            (file, (role.startswith("target") and params.target_encoding) or params.encoding)
            for role, file in self.files.items()
        ]

    def _aligned(self) -> tuple[Batches, int]:
        source, *others = self.files.values()
        if any(other.digest == source.digest for other in others):
            log.warning("The source and the target are the same text.")
        files = self._encoded()

        def read(size: int) -> Iterator[Lines]:
            for columns in aligned.read_columns(files, size):
                documents = columns.pop() if self.params.documents else []
                yield Lines(columns, [document.strip() or None for document in documents])

        return read, aligned.common_length(files)

    @cached_property
    def _wmt(self) -> list[tuple[InputFile, list["Text"]]]:
        from copylab.corpus.lining_up import texts_of

        return [(file, texts_of(file, code, self.params.format)) for file, code in self._encoded()]

    def _reader(self) -> "Reader":
        from copylab.corpus import lining_up, objects, spreadsheet, tmx, tsv
        from copylab.corpus.columns import Choice

        params, (file, encoding) = self.params, self._encoded()[0]
        choice = Choice(self._languages, params.columns, params.header)
        match self._format:
            case "tsv":
                return tsv.reader(file, encoding, choice)
            case "csv":
                return spreadsheet.reader(file, encoding, choice, params.delimiter)
            case "tmx":
                return tmx.reader(file, encoding, self._languages, params.columns)
            case "xml" | "sgml":
                return partial(
                    iter, lining_up.records(self._wmt, self._languages, params.translator)
                )
            case "jsonl":
                rows = partial(objects.json_lines, file, encoding)
            case _:
                rows = partial(objects.parquet, file)
        return objects.reader(file, rows, self._languages, params.columns)

    def _systems(self) -> dict[str, list[str]]:
        if self._format not in formats.WMT or len(self._languages) == 1:
            return {}
        from copylab.corpus.lining_up import systems

        return {"systems": systems(self._wmt[0][1], self._languages[1])}

    def sequels(self, result: Result) -> Sequence[Params]:
        """The systems of a WMT file become translations."""
        params, path = self.params, next(iter(self.files.values())).path
        systems = result.summary.get("systems", [])
        if systems and not (path.is_file() and formats.format_of(path) == self._format):
            log.warning(
                "Its systems are left out, since it is no file that ends in .%s.", self._format
            )
            return []
        options: dict[str, Any] = {"encoding": params.encoding, "replace": params.replace}
        return [
            ImportTranslation(
                result.name, path, name=system_name(result.name, system), system=system, **options
            )
            for system in systems
        ]


def _counted(job: Job, reader: "Reader") -> tuple[Batches, int]:
    """Read it through, so that any fault is found before the slow work begins."""

    def read(size: int) -> Iterator[Lines]:
        for batch in of_records(reader(), size):
            rows, documents = zip(*batch, strict=True)
            yield Lines(
                list(map(list, zip(*rows, strict=True))), documents if any(documents) else ()
            )

    checked = tracked(of_records(reader(), _BATCH_LINES), job.progress, "Checking the file", None)
    return read, sum(map(len, checked))
