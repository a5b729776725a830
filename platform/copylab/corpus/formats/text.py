"""Plain text with one segment a line. The files of a corpus are aligned line by line."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from statistics import median_high

import pyarrow as pa

from copylab.arrays import arrow
from copylab.arrays.encoded import Encoded
from copylab.corpus import metadata
from copylab.corpus.files import (
    InputFile,
    count_lines,
    describe_length,
    read_blocks,
    read_lines,
    read_texts,
)
from copylab.corpus.formats.interface import Format, OutputRequest, Outputs, Request
from copylab.corpus.records import (
    BATCH_CHARACTERS,
    Record,
    Rows,
    has_empty_reference,
    warn_of_empty_references,
)
from copylab.errors import LabError, counted
from copylab.runtime.work import Progress
from copylab.text.pairing import Lines

log = logging.getLogger(__name__)

_SAMPLE_LINES = 200
_STEP_LINES = 64  # the size of a batch is checked after this many lines


class _Column:
    """A file's lines. They can be taken once their lengths in characters have been read."""

    def __init__(self, file: InputFile, encoding: str) -> None:
        self._held = [arrow.texts([])]
        self.lengths = chain.from_iterable(self._hold(t) for t, _ in read_texts(file, encoding))

    def _hold(self, text: str) -> list[int]:
        lines = Encoded.from_lines(text)
        self._held.append(lines.array)
        lengths: list[int] = lines.lengths.tolist()
        return lengths

    def take(self, lines: int) -> Encoded:
        held = pa.chunked_array(self._held)
        self._held = [arrow.texts([]), *held[lines:].chunks]
        return Encoded(pa.concat_arrays(held[:lines].chunks))


class _AlignedRows(Rows):
    """Reads each file as a column. On a large corpus, this is much faster than making records."""

    def __init__(self, request: Request) -> None:
        self._files = [(file, encoding) for file, encoding, _ in request.inputs]
        self._documents = self._files.pop() if request.options.documents else None
        if any(file.digest == request.file.digest for file, _ in self._files[1:]):
            log.warning("The source and the target are the same text.")

    def count(self, file: InputFile, progress: Progress) -> int:
        counts = [sum(lines for _, lines in read_texts(*file)) for file in self._files]
        if self._documents:
            counts.append(sum(1 for _ in metadata.read(*self._documents)))
        if len(set(counts)) > 1:
            lengths = [
                describe_length(one, *count_lines(read_blocks(one, code)))
                for one, code in self._files
            ]
            if self._documents:
                lengths.append(describe_length(self._documents[0], counts[-1], 0))
            raise LabError(f"The files are not aligned: {', '.join(lengths)}. Nothing was stored.")
        references = self._files[1:]
        if len(references) > 1:
            rows = zip(*(read_lines(*one) for one in references), strict=False)
            warn_of_empty_references(file, sum(map(has_empty_reference, rows)))
        return counts[0]

    def batches(self, size: int) -> Iterator[Lines]:
        columns = [_Column(*file) for file in self._files]
        described = metadata.read(*self._documents) if self._documents else iter(())
        while True:
            lines = characters = 0
            while lines < size and characters < BATCH_CHARACTERS:
                steps = [[*islice(one.lengths, min(_STEP_LINES, size - lines))] for one in columns]
                if len(set(map(len, steps))) > 1:
                    raise LabError("A file changed while it was being read. Nothing was stored.")
                if not steps[0]:
                    break
                lines, characters = lines + len(steps[0]), characters + sum(map(sum, steps))
            if not lines:
                return
            texts = [column.take(lines) for column in columns]
            yield Lines(texts, *metadata.split(islice(described, lines)))


def _read(request: Request) -> Rows:
    options, aligned = request.options, _AlignedRows(request)
    if options.num_refs is None:
        for file, encoding, _ in request.inputs[1 : 1 + len(options.target)]:
            if tabs := _usual_tabs(_top(file, encoding)):
                log.warning(
                    "%s has a tab in most lines, and each whole line is taken as one reference. "
                    "If tabs divide several references, give --num-refs %d. If they are text, "
                    "--num-refs 1 turns this warning off.",
                    *(file.path, tabs + 1),
                )
    if (options.num_refs or 1) == 1:
        return aligned
    return _TabbedRows(aligned, request.inputs[1].file, options.num_refs or 1)


class _TabbedRows(Rows):
    """Each line of the target has several references. An empty one is missing, as in TSV."""

    def __init__(self, aligned: _AlignedRows, target: InputFile, references: int) -> None:
        super().__init__(self._split)
        self._aligned, self._target, self._references = aligned, target, references

    def count(self, file: InputFile, progress: Progress) -> int:
        self._aligned.count(file, progress)
        return super().count(self._target, progress)

    def _split(self) -> Iterator[Record]:
        batches = self._aligned.batches(_SAMPLE_LINES)
        rows = (
            row
            for lines in batches
            for row in zip_longest(
                lines.columns[0], lines.columns[1], lines.documents, lines.metadata
            )
        )
        for line, (source, target, document, fields) in enumerate(rows, 1):
            texts = (target or "").split("\t")
            if not any(map(str.strip, texts)):
                texts = [""] * self._references
            if len(texts) < self._references or any(map(str.strip, texts[self._references :])):
                raise LabError(
                    f"{self._target.path}, line {line}: {counted(len(texts), 'reference')} "
                    f"between tabs, but --num-refs is {self._references}. Nothing was stored."
                )
            references = [text if text.strip() else None for text in texts[: self._references]]
            yield Record([source, *references], document, fields)


def _top(file: InputFile, encoding: str) -> list[str]:
    return list(filter(str.strip, islice(read_lines(file, encoding), _SAMPLE_LINES)))


def _usual_tabs(lines: list[str]) -> int:
    """The number of tabs that at least half of the lines have between their words."""
    return median_high([line.strip().count("\t") for line in lines] or [0])


def _read_outputs(request: OutputRequest) -> Outputs:
    file, top = request.file, _top(request.file, request.encoding)
    if top and all(line.startswith('{"') and line.endswith("}") for line in top):
        log.warning("%s is taken as text. If it is JSON Lines, give --format jsonl.", file.path)
    elif _usual_tabs(top):
        log.warning(
            "%s has a tab in most lines, and each whole line is taken as an output. If it is a "
            "table, choose the outputs with --column.",
            file.path,
        )
    return partial(read_lines, file, request.encoding)


FORMAT = Format(
    "plain text",
    endings=[],
    options=["documents", "num_refs"],
    read=_read,
    read_outputs=_read_outputs,
    one_side=True,
)
