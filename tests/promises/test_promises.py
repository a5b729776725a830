"""A program that was written against a release keeps working."""

from pathlib import Path

import pytest
import surface

RELEASES = sorted(Path(__file__).parent.glob("*.txt"))


def promised(part):
    lines = (line.split("\t") for path in RELEASES for line in path.read_text().splitlines())
    return {promise for own, promise in lines if own == part}


@pytest.mark.parametrize("part", ["commands", "python", "views"])
def test_every_released_name_is_still_there(part):
    assert len(promised(part)) > 200
    assert sorted(promised(part) - {*surface.PARTS[part]()}) == []


@pytest.mark.slow
def test_every_released_json_key_is_still_printed(marian):
    assert len(promised("json")) > 1000
    assert sorted(promised("json") - {*surface.json_keys()}) == []
