"""Writing text files whole or not at all."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from copylab.errors import LabError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device
        return
    final = path.resolve()
    if not final.parent.is_dir():
        raise LabError(f"Cannot write {path}: there is no folder {path.parent}.")
    draft = final.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _text_output(path: Path) -> Iterator[IO[str]]:
    """Compressed according to the file's ending; `-` is standard output."""
    if str(path) == "-":
        yield sys.stdout
        return
    with replacing(path) as draft, xopen(draft, "wb", threads=0) as stream:
        with io.TextIOWrapper(stream, encoding="utf-8", newline="\n") as text:
            yield text


def write_aligned(paths: Sequence[Path], rows: Iterable[Sequence[str]]) -> None:
    """Column i of each row goes to file i. Columns without a file are left out."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise LabError("The same file is named twice. Give each side a file of its own.")
    with ExitStack() as stack:
        files = [stack.enter_context(_text_output(path)) for path in paths]
        for row in rows:
            for file, text in zip(files, row, strict=False):
                file.write(text + "\n")


def write_tsv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with _text_output(path) as file:
        for number, row in enumerate(rows, 1):
            if len(row) > 1 and any("\t" in text for text in row):
                raise LabError(
                    f"Line {number} holds a tab, which TSV cannot keep. "
                    "Export aligned files with --source and --target."
                )
            file.write("\t".join(row) + "\n")
