"""Writing a corpus as aligned files, or as one file of any format."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from copylab.corpus.formats import (
    DEFAULT_FOR_PAIRS,
    FORMATS,
    WRITABLE,
    ending_of,
    format_of,
    installed,
)
from copylab.corpus.records import Record
from copylab.errors import LabError, UsageError, counted
from copylab.runtime.saving import text_output

log = logging.getLogger(__name__)


def write_aligned(paths: Sequence[Path], rows: Iterable[Sequence[str | None]]) -> None:
    """Column i of each row goes to file i. Columns without a file are left out."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise LabError("The same file is named twice. Give each side a file of its own.")
    missing = 0
    with ExitStack() as stack:
        files = [stack.enter_context(text_output(path)) for path in paths]
        for row in rows:
            for file, text in zip(files, row, strict=False):
                file.write((text or "") + "\n")
            missing += None in row[: len(files)]
    if missing:
        log.warning(
            "A reference is missing in %s, where its file now has a blank line. copylab and "
            "sacrebleu read that as an empty reference, which can change a score. Export JSON "
            "Lines or Parquet to keep it missing.",
            counted(missing, "line"),
        )


def write_outputs(path: Path, texts: Iterable[str]) -> None:
    """Outputs are written as plain text, whatever the file is called."""
    write_aligned([path], ([text] for text in texts))
    named = (format for format in installed().values() if ending_of(path) in format.endings)
    if format := next(named, None):
        log.warning(
            "%s is plain text, with one output a line, but its ending means %s. To import it "
            "again, rename it or give --format text.",
            *(path, format.title),
        )


def write_file(
    path: Path, format: str | None, records: Iterable[Record], languages: Sequence[str]
) -> None:
    """`languages` has one entry for each side that the corpus has."""
    name = format or format_of(path) or DEFAULT_FOR_PAIRS
    write = FORMATS[name].write if name in FORMATS else None
    if write is None:
        raise UsageError(
            f"A corpus is exported as {', '.join(WRITABLE)} or aligned text. "
            "`copylab sql --output` writes CSV."
        )
    write(path, records, languages)
