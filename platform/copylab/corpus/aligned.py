"""Files that are aligned line by line."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from copylab.corpus.batches import BATCH_CHARACTERS
from copylab.corpus.files import InputFile, read_blocks, read_lines
from copylab.errors import LabError, counted

_STEP_LINES = 64  # that are read before a batch's size is looked at again


def count_lines(file: InputFile, encoding: str) -> tuple[int, int]:
    """The number of lines, and how many of them are blank ones at the end."""
    lines = blank = 0
    for block in read_blocks(file, encoding):
        at_end = sum(1 for _ in takewhile(lambda line: not line.strip(), reversed(block)))
        lines, blank = lines + len(block), at_end + (blank if at_end == len(block) else 0)
    return lines, blank


def describe_length(file: InputFile, lines: int, blank: int) -> str:
    ending = f" (the last {blank:,} empty)" if blank else ""
    return f"{file.path} has {counted(lines, 'line')}{ending}"


def common_length(files: Sequence[tuple[InputFile, str]]) -> int:
    """Read each file through, so that any fault is found before the slow work begins."""
    counts = [count_lines(file, encoding) for file, encoding in files]
    if len({lines for lines, _ in counts}) > 1:
        described = [
            describe_length(file, *count) for (file, _), count in zip(files, counts, strict=True)
        ]
        raise LabError(f"The files are not aligned: {', '.join(described)}. Nothing was stored.")
    return counts[0][0]


def read_columns(files: Sequence[tuple[InputFile, str]], lines: int) -> Iterator[list[list[str]]]:
    """So many lines of each file at a time, or fewer if they are long."""
    readers = [read_lines(*file) for file in files]
    while True:
        columns, characters = [list[str]() for _ in files], 0
        for done in range(0, lines, _STEP_LINES):
            for column, reader in zip(columns, readers, strict=True):
                step = list(islice(reader, min(_STEP_LINES, lines - done)))
                column += step
                characters += sum(map(len, step))
            if characters >= BATCH_CHARACTERS:
                break
        if not any(columns):
            return
        if len(set(map(len, columns))) > 1:
            raise LabError("A file changed while it was being read. Nothing was stored.")
        yield columns
