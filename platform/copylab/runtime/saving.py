"""Writing files whole or not at all."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from copylab.errors import LabError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device
        return
    final = path.resolve()
    if final.name.startswith("lab.duckdb"):
        raise LabError(f"{path} is the name of a lab's own database. Choose another file.")
    if not final.parent.is_dir():
        raise LabError(f"Cannot write {path}: there is no folder {path.parent}.")
    draft = final.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def text_output(path: Path) -> Iterator[IO[str]]:
    """Compressed according to the file's ending; `-` is standard output."""
    if str(path) == "-":
        yield sys.stdout
        return
    from xopen import xopen

    with (
        replacing(path) as draft,
        xopen(draft, "wb", threads=0) as stream,
        io.TextIOWrapper(stream, encoding="utf-8", newline="\n") as text,
    ):
        yield text
