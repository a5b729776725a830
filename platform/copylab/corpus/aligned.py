"""Files that are aligned line by line."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from copylab.corpus.files import InputFile, read_lines
from copylab.errors import LabError, counted


def count_lines(file: InputFile, encoding: str) -> tuple[int, int]:
    """The number of lines, and how many of them are blank ones at the end."""
    lines = blank = 0
    for line in read_lines(file, encoding):
        lines += 1
        blank = 0 if line.strip() else blank + 1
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


def read_rows(files: Sequence[tuple[InputFile, str]]) -> Iterator[tuple[str, ...]]:
    for row in zip_longest(*(read_lines(file, encoding) for file, encoding in files)):
        if None in row:
            raise LabError("A file changed while it was being read. Nothing was stored.")
        yield row
