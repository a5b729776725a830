"""The rows that every format gives, and the limits on them."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from copylab.corpus.files import InputFile, checked_length
from copylab.errors import LabError, counted
from copylab.model.pairs import Fields
from copylab.runtime.work import Progress, batched_by_size, tracked
from copylab.text.capacity import MAX_SEGMENT_CHARACTERS
from copylab.text.pairing import Lines

log = logging.getLogger(__name__)


MAX_LINE_CHARACTERS = 10 * MAX_SEGMENT_CHARACTERS
MAX_RECORD_BYTES = 4 * MAX_LINE_CHARACTERS  # for formats that are parsed before they are decoded
BATCH_CHARACTERS = 32_000_000  # so that a batch of long segments cannot fill the memory

_CHECKED_LINES = 20_480
_BREAK = re.compile(r"[\t\r\n][ \t\r\n]*")


class Record(NamedTuple):
    texts: Sequence[str | None]  # the source, then each reference; None if that one is missing
    document: str | None = None
    metadata: Fields | None = None


class Rows:
    """The records of an import. They are read several times, so `records` must start afresh.

    `systems` names the systems whose outputs the file also holds.
    """

    systems: list[str] | None = None

    def __init__(
        self, records: Callable[[], Iterator[Record]], systems: list[str] | None = None
    ) -> None:
        self._records, self.systems = records, systems

    def count(self, file: InputFile, progress: Progress) -> int:
        """Read and check every record, so that a fault is found before the slow work begins."""
        row = width = unreferenced = empty = 0
        for batch in tracked(self._batched(_CHECKED_LINES), progress, "Checking the file", None):
            for texts, _, _ in batch:
                row, width = row + 1, width or len(texts)
                if len(texts) != width:
                    found = counted(len(texts), "segment")
                    raise LabError(f"{file.path}, line {row}: {found}, but the first has {width}.")
                for text in filter(None, texts):
                    if "\n" in checked_length(text, file, row):
                        raise LabError(f"{file.path}, line {row}: a segment has a line break.")
                unreferenced += texts.count(None) >= width - 1 > 0
                empty += width > 2 and has_empty_reference(texts[1:])
        warn_of_empty_references(file, empty)
        if unreferenced:
            log.warning(
                "%s has %s with no reference at all. A score counts the output of such a line as "
                "wrong, so remove these lines from a test set.",
                *(file.path, counted(unreferenced, "line")),
            )
        return row

    def batches(self, size: int) -> Iterator[Lines]:
        """Give `size` lines at a time, or fewer if they are long."""
        for batch in self._batched(size):
            rows, documents, fields = zip(*batch, strict=True)
            columns = [list(column) for column in zip(*map(_present_first, rows), strict=True)]
            metadata = [one or {} for one in fields] if any(fields) else []
            yield Lines(columns, documents if any(documents) else (), metadata)

    def _batched(self, size: int) -> Iterator[list[Record]]:
        def length(record: Record) -> int:
            return characters_in(record.texts) + len(record.document or "")

        return batched_by_size(self._records(), size, BATCH_CHARACTERS, length)


def has_empty_reference(references: Sequence[str | None]) -> bool:
    """Whether one is empty, and not missing, beside one that has text."""
    return len({bool(text.strip()) for text in references if text is not None}) == 2


def warn_of_empty_references(file: InputFile, lines: int) -> None:
    if lines:
        log.warning(
            "%s: one of the references is empty in %s. As in sacrebleu, it counts as a reference "
            "of no words, which can hide BLEU's brevity penalty. If it is missing, import a table "
            "with null or an empty cell in its place.",
            *(file.path, counted(lines, "line")),
        )


def _present_first(texts: Sequence[str | None]) -> Sequence[str | None]:
    """Copy labels and training read only the first reference, so it is never a missing one."""
    if None not in texts[:2]:
        return texts
    present = [text for text in texts[1:] if text is not None] or [""]
    return [texts[0] or "", *present, *[None] * len(texts)][: len(texts)]


def characters_in(texts: Sequence[str | None]) -> int:
    return sum(map(len, filter(None, texts))) + len(texts)


def one_line(text: str, file: InputFile, line: int) -> str:
    """Replace the line breaks and tabs in a segment with spaces."""
    return without_breaks(checked_length(text, file, line))


def without_breaks(text: str) -> str:
    parts = _BREAK.split(text.replace("\ufeff", ""))
    return " ".join(filter(None, [*(part.rstrip(" ") for part in parts[:-1]), parts[-1]]))
