"""Reading text files. They may be compressed or piped, and have CRLF and byte order marks."""

import codecs
import hashlib
import io
import lzma
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import BinaryIO

import webencodings
from xopen import xopen

from copylab.errors import LabError, counted
from copylab.text.capacity import MAX_SEGMENT_CHARACTERS

_CHUNK_BYTES = 1 << 18


class CrLineEnds(LabError):
    """A file has no LF, and its lines end in CR."""


@dataclass(frozen=True)
class InputFile:
    """An open file that can be read more than once."""

    path: Path
    handle: BinaryIO
    digest: str

    def reopen(self) -> BinaryIO:
        """Return a new handle at the start of the file. The caller may close it."""
        os.lseek(self.handle.fileno(), 0, os.SEEK_SET)
        return os.fdopen(os.dup(self.handle.fileno()), "rb")


@contextmanager
def opened(path: Path, spool_folder: Path) -> Iterator[InputFile]:
    """Open and digest a file, or standard input for `-`. A pipe is spooled to disk first."""
    with (
        Path("/dev/stdin" if str(path) == "-" else path).open("rb") as given,
        tempfile.TemporaryFile(dir=spool_folder) as spool,
    ):
        handle = given if given.seekable() else spool
        if handle is spool:
            shutil.copyfileobj(given, spool)
            spool.seek(0)
        digest = hashlib.file_digest(handle, "sha256").hexdigest()
        yield InputFile(path, handle, digest)


def _decompression_errors() -> tuple[type[Exception], ...]:
    """The errors of xopen's optional back ends have no common base class."""
    names = {"isal.isal_zlib": "error", "zlib_ng.zlib_ng": "error"}
    names |= {"backports.zstd": "ZstdError", "compression.zstd": "ZstdError"}
    loaded = [getattr(sys.modules[module], names[module]) for module in names.keys() & sys.modules]
    return (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, *loaded)


@contextmanager
def decompressed(file: InputFile) -> Iterator[BinaryIO]:
    try:
        with file.reopen() as raw, xopen(raw, "rb", threads=0) as stream:
            yield stream
    except UnicodeDecodeError:
        raise
    except _decompression_errors() as error:
        raise LabError(f"{file.path} is damaged or cut short: {error}") from None


def read_lines(
    file: InputFile, encoding: str, limit: int = MAX_SEGMENT_CHARACTERS, cr_ends_lines: bool = False
) -> Iterator[str]:
    """Give the lines without line ends and byte order marks. By default, only LF ends a line."""
    return chain.from_iterable(read_blocks(file, encoding, limit, cr_ends_lines))


def read_blocks(
    file: InputFile, encoding: str, limit: int = MAX_SEGMENT_CHARACTERS, cr_ends_lines: bool = False
) -> Iterator[list[str]]:
    """Give the same lines as `read_lines`, in lists of a few thousand."""
    return (text.split("\n")[:-1] for text, _ in read_texts(file, encoding, limit, cr_ends_lines))


def read_texts(
    file: InputFile, encoding: str, limit: int = MAX_SEGMENT_CHARACTERS, cr_ends_lines: bool = False
) -> Iterator[tuple[str, int]]:
    """Give the same lines in blocks of text, where each ends in LF, and the number in each."""
    fallback = webencodings.Encoding(encoding, codecs.lookup(encoding))
    number, rest = 0, ""
    try:
        with decompressed(file) as stream:
            chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
            texts = webencodings.iter_decode(chunks, fallback, errors="strict")[0]
            for text in _with_lf(texts) if cr_ends_lines else texts:
                if number == 0:
                    _refuse_binary(file, text)
                ended, line_end, begun = text.replace("\ufeff", "").rpartition("\n")
                if line_end:
                    block, rest = _without_cr(f"{rest}{ended}\n"), ""
                    if (start := _long_line(block, limit)) is not None:
                        raise too_long(file, number + block.count("\n", 0, start) + 1, limit)
                    lines = block.count("\n")
                    number += lines
                    yield block, lines
                rest += begun
                if number == 0 and len(rest) > limit:
                    _refuse_cr_line_ends(file, rest)
                checked_length(rest.removesuffix("\r"), file, number + 1, limit)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "ignore")
        ends = "".join(_with_lf([before]) if cr_ends_lines else before).count("\n")
        raise LabError(
            f"{file.path}, line {number + ends + 1}: this is not {encoding} text. Name the "
            "file's encoding with --encoding, as in --encoding cp1252. If the files' encodings "
            "differ, save this one as UTF-8."
        ) from None
    if number == 0:
        _refuse_cr_line_ends(file, rest)
    if rest:
        yield _without_cr(f"{rest}\n"), 1


def _without_cr(block: str) -> str:
    if "\r" not in block:
        return block
    return "\n".join([line.rstrip("\r") for line in block.split("\n")])


def _long_line(block: str, limit: int) -> int | None:
    """Where the first line over the limit starts."""
    start = 0
    while len(block) - start > limit:
        if (end := block.rfind("\n", start, start + limit + 1)) < 0:
            return start
        start = end + 1
    return None


def _with_lf(texts: Iterable[str]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(newlines.decode, texts)
    yield newlines.decode("", final=True)


def count_lines(blocks: Iterable[list[str]]) -> tuple[int, int]:
    """Count all lines, and the blank lines at the end."""
    lines = blank = 0
    for block in blocks:
        at_end = sum(1 for _ in takewhile(lambda line: not line.strip(), reversed(block)))
        lines, blank = lines + len(block), at_end + (blank if at_end == len(block) else 0)
    return lines, blank


def describe_length(file: InputFile, lines: int, blank: int) -> str:
    ending = f" (the last {blank:,} empty)" if blank else ""
    return f"{file.path} has {counted(lines, 'line')}{ending}"


def checked_length(
    text: str, file: InputFile, line: int, limit: int = MAX_SEGMENT_CHARACTERS
) -> str:
    if len(text) > limit:
        raise too_long(file, line, limit)
    return text


def too_long(file: InputFile, line: int, limit: int) -> LabError:
    what = "a segment" if limit == MAX_SEGMENT_CHARACTERS else "this row"
    return LabError(
        f"{file.path}, line {line}: {what} is over the limit of {limit:,} characters. "
        "Split it or leave it out."
    )


def _refuse_cr_line_ends(file: InputFile, text: str) -> None:
    if "\r" in text.rstrip("\r"):
        raise CrLineEnds(
            f"{file.path} has CR (carriage return) as its only line end. "
            "Convert it to LF, as with `tr '\\r' '\\n'`."
        )


def _refuse_binary(file: InputFile, text: str) -> None:
    # UTF-16 without a BOM is often valid UTF-8, with a NUL for every other character.
    if text.count("\0") > max(len(text) // 10, 1):
        raise LabError(
            f"{file.path}, line 1: this is full of NUL bytes. Save it as UTF-8 or, if it is "
            "UTF-16 without a byte order mark, give --encoding utf-16-le or utf-16-be."
        )
