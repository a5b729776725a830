"""Plain text with one segment a line. The files of a corpus are aligned line by line."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import islice

from copylab.corpus.files import InputFile, count_lines, describe_length, read_blocks, read_lines
from copylab.corpus.formats.interface import Format, Request
from copylab.corpus.records import BATCH_CHARACTERS, Rows
from copylab.errors import LabError
from copylab.runtime.work import Progress
from copylab.text.pairing import Lines

log = logging.getLogger(__name__)

_STEP_LINES = 64  # the size of a batch is checked after this many lines


class _AlignedRows(Rows):
    """Reads each file as a column. On a large corpus, this is much faster than making records."""

    def __init__(self, request: Request) -> None:
        self._files = [(file, encoding) for file, encoding, _ in request.inputs]
        self._has_documents = request.options.documents is not None
        if any(file.digest == request.file.digest for file, _ in self._files[1:]):
            log.warning("The source and the target are the same text.")

    def count(self, file: InputFile, progress: Progress) -> int:
        counts = [(file, *count_lines(read_blocks(file, code))) for file, code in self._files]
        if len({lines for _, lines, _ in counts}) > 1:
            lengths = ", ".join(describe_length(*count) for count in counts)
            raise LabError(f"The files are not aligned: {lengths}. Nothing was stored.")
        return counts[0][1]

    def batches(self, size: int) -> Iterator[Lines]:
        readers = [read_lines(*file) for file in self._files]
        while True:
            columns, characters = [list[str]() for _ in readers], 0
            for done in range(0, size, _STEP_LINES):
                for column, reader in zip(columns, readers, strict=True):
                    step = list(islice(reader, min(_STEP_LINES, size - done)))
                    column += step
                    characters += sum(map(len, step))
                if characters >= BATCH_CHARACTERS:
                    break
            if not any(columns):
                return
            if len(set(map(len, columns))) > 1:
                raise LabError("A file changed while it was being read. Nothing was stored.")
            documents = columns.pop() if self._has_documents else []
            yield Lines(columns, [document.strip() or None for document in documents])


FORMAT = Format(
    "plain text",
    endings=[],
    options=["documents"],
    read=_AlignedRows,
    read_outputs=lambda request: partial(read_lines, request.file, request.encoding),
    one_side=True,
)
