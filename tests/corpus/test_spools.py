"""The collections on disk, and matching by hashes, against plain dictionaries."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copylab import LabError
from copylab.corpus.formats.shared import matching
from copylab.corpus.formats.shared.matching import Found
from copylab.corpus.records import Record
from copylab.corpus.spools import Segments, Shelf, Spool

PLACES = st.tuples(
    st.sampled_from(["", "a", "1", "01"]), st.sampled_from([*"12x", "01", "10", "٣"])
)


@given(st.lists(st.tuples(PLACES, st.sampled_from(["", "a\0b", "7", "😀"]))))
def test_segments_are_a_dictionary_that_keeps_the_first(items):
    shelf, plain = Shelf(), {}
    other, segments = Segments(shelf, [(("a", "1"), "another's")]), Segments(shelf)
    for place, text in items:
        assert segments.add(place, text) == (place not in plain)
        plain.setdefault(place, text)
    assert [*segments.entries()] == [*segments.items()] == [*plain.items()]
    assert (len(segments), len(other)) == (len(plain), 1)
    documents = [document for document, _ in plain]
    by_number = sorted(plain, key=lambda p: (documents.index(p[0]), p[1] != "x" and int(p[1])))
    assert [place for place, _ in segments.by_number()] == by_number


@given(st.lists(st.sampled_from("abc"), min_size=1), st.lists(st.sampled_from("abcd"), min_size=1))
def test_each_line_gets_the_next_output_with_its_source(sources, given):
    corpus = matching.sources_of(Record([source]) for source in sources)
    found = Spool(Found, (Found(None, source, str(at)) for at, source in enumerate(given)))
    left, expected = [*given], []
    for line, source in enumerate(sources, 1):
        if source not in left:
            with pytest.raises(LabError, match=f"no output for line {line} "):
                matching.matched(Path("f"), corpus, found, by_document=False)
            return
        expected.append(str(at := left.index(source)))
        left[at] = None
    assert [*matching.matched(Path("f"), corpus, found, by_document=False)()] == expected
