"""Summaries have types. conftest.py checks each summary that any test makes."""

import re
from pathlib import Path

import pytest

from copylab import Lab
from copylab.store import runs
from promises.surface import unpack_lab
from summary_types import assert_has_its_type

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("version", [1, 2])
def test_the_summaries_of_released_labs_have_their_types(version):
    unpack_lab(version)
    contents = runs.contents(Lab()._core.db)
    assert len(contents.results) > 20
    for result in contents.results:
        assert_has_its_type(contents.run(result.run).step, result.summary)


def test_a_wrong_or_unknown_key_is_noticed():
    assert_has_its_type("corpus align", {"pairs_used": 1, "entries": 2})
    with pytest.raises(AssertionError):
        assert_has_its_type("corpus align", {"pairs_used": 1, "entries": 2, "other": 3})
    with pytest.raises(ValueError, match="entries"):
        assert_has_its_type("corpus align", {"pairs_used": 1, "entries": "2"})


def test_the_source_reads_summaries_only_through_their_types():
    unchecked = re.compile(r"\.summary(\[|\.get\()")
    files = [file for root in ("platform", "cli", "tui") for file in (ROOT / root).rglob("*.py")]
    assert len(files) > 100
    assert [file.name for file in files if unchecked.search(file.read_text())] == []
