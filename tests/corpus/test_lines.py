"""Text files are read in blocks, which stay in UTF-8. Here they are also read line by line."""

import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from copylab.arrays import arrow
from copylab.corpus import files, reading
from copylab.corpus.formats import text as text_format
from copylab.errors import LabError
from copylab_schemas.params.corpus import ImportCorpus


@contextmanager
def opened(*contents):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as held:
        paths = [Path(folder, str(number)) for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode())
        yield [held.enter_context(files.opened(path, Path(folder))) for path in paths]


@given(st.text("aaü語😀 \n\n\r\ufeff\u2028", max_size=40), st.integers(1, 9), st.integers(3, 12))
def test_lines_and_their_limit_do_not_depend_on_the_blocks(content, chunk_bytes, limit):
    content = "\n" + content.replace("\r\r", "\r")  # CR as the only line end is refused
    expected = plain.lines(content)
    too_long = [number for number, line in enumerate(expected, 1) if len(line) > limit]
    with opened(content) as [file], patch.object(files, "_CHUNK_BYTES", chunk_bytes):
        assert list(files.read_lines(file, "utf-8")) == expected
        assert sum(lines for _, lines in files.read_texts(file, "utf-8")) == len(expected)
        if too_long:
            with pytest.raises(LabError, match=f"line {too_long[0]}: .* over the limit"):
                list(files.read_lines(file, "utf-8", limit))
        elif "\r" not in content:
            assert list(files.read_lines(file, "utf-8", limit)) == expected


@given(
    pairs=st.lists(st.tuples(*[st.text("aü😀 ", max_size=6)] * 2), min_size=1, max_size=20),
    size=st.integers(1, 8),
    characters=st.integers(1, 40),
)
def test_a_batch_ends_at_a_count_of_lines_or_of_characters(pairs, size, characters):
    """A corpus's token ids, and so its digest, depend on where its batches end."""
    expected = [[]]
    for pair in pairs:
        last = expected[-1]
        is_full = len(last) % 2 == 0 and sum(len(a + b) for a, b in last) >= characters
        if len(last) == size or is_full:
            expected.append([])
        expected[-1].append(pair)
    sides = ["".join(f"{text}\n" for text in side) for side in zip(*pairs, strict=True)]
    with (
        opened(*sides) as (source, target),
        patch.object(files, "_CHUNK_BYTES", 16),
        patch.multiple(text_format, _STEP_LINES=2, BATCH_CHARACTERS=characters),
    ):
        params = ImportCorpus("c", langs="en-de", source=source.path, target=[target.path])
        rows = reading.read_corpus(params, {"source": source, "target-1": target})
        batches = [lines.columns for lines in rows.batches(size)]
    assert [list(zip(*columns, strict=True)) for columns in batches] == expected
    for column in (column for columns in batches for column in columns):  # these are digested
        stored, plainly = arrow.bytes_of(column.array), arrow.bytes_of(arrow.texts(list(column)))
        assert [part.tolist() for part in stored] == [part.tolist() for part in plainly]
