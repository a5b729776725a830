"""Files that are aligned line by line."""

from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest

from copylab.corpus.files import InputFile, read_blocks, read_lines
from copylab.errors import LabError, counted
from copylab.work import batched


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
    """So many lines of each file at a time."""
    for columns in zip_longest(
        *(batched(read_lines(*file), lines) for file in files), fillvalue=[]
    ):
        if len(set(map(len, columns))) > 1:
            raise LabError("A file changed while it was being read. Nothing was stored.")
        yield list(columns)
