"""Writing aligned files and TSV."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from copylab.errors import LabError
from copylab.saving import text_output


def write_aligned(paths: Sequence[Path], rows: Iterable[Sequence[str]]) -> None:
    """Column i of each row goes to file i. Columns without a file are left out."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise LabError("The same file is named twice. Give each side a file of its own.")
    with ExitStack() as stack:
        files = [stack.enter_context(text_output(path)) for path in paths]
        for row in rows:
            for file, text in zip(files, row, strict=False):
                file.write(text + "\n")


def write_tsv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with text_output(path) as file:
        for number, row in enumerate(rows, 1):
            if len(row) > 1 and any("\t" in text for text in row):
                raise LabError(
                    f"Line {number} holds a tab, which TSV cannot keep. "
                    "Export aligned files with --source and --target."
                )
            file.write("\t".join(row) + "\n")
