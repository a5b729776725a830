"""Reading a corpus or a system's outputs from files of any format."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import zip_longest
from pathlib import Path

from copylab.corpus import aligned, formats
from copylab.corpus.files import InputFile, read_lines
from copylab.errors import LabError, UsageError, counted
from copylab.model.pairs import Pairs
from copylab.model.records import Result


def outputs_format(path: Path, system: str | None) -> str:
    """Name the format of a file of outputs. Refuse a format that cannot hold them."""
    formats.require_one_side(path)
    if system is not None and not formats.format_of(path):
        raise UsageError("--system is for a WMT file, in SGML or XML.")
    return formats.format_of(path) or "text"


def read_outputs(
    file: InputFile, encoding: str, system: str | None, corpus: Result, pairs: Iterable[Pairs]
) -> Callable[[], Iterable[str]]:
    """Check that a file has one output for each line of a corpus, and return their reader."""
    if formats.format_of(file.path):
        from copylab.corpus import lining_up
        from copylab.corpus.records import Record

        sources = [
            Record([text], document)
            for batch in pairs
            for text, document in zip_longest(batch.source.texts, batch.documents)
        ]
        texts = lining_up.texts_of(file, encoding)
        found = lining_up.outputs(file, texts, system, corpus.target_language, sources)
        (lines, blank), read = (len(found), 0), partial(iter, found)
    else:
        lines, blank = aligned.count_lines(file, encoding)
        read = partial(read_lines, file, encoding)
    if lines != corpus.lines:
        raise LabError(
            f"{aligned.describe_length(file, lines, blank)}, but {corpus.name!r} has "
            f"{counted(corpus.lines, 'line')}. Nothing was stored."
        )
    return read
