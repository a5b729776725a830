"""The options that `compare` passes to its imports, and the limit on an imported score."""

import json
from pathlib import Path

import pytest

from copylab import LabError
from copylab.scoring import imported
from support import write_lines

CASE = Path(__file__).parents[2] / "cases" / "references-with-tabs"


@pytest.mark.slow
def test_tabbed_references_and_a_table_beside_plain_outputs(lab):
    plain = CASE.with_suffix(".out")
    rows = (json.dumps({"a": "no", "b": text}) for text in plain.read_text().splitlines())
    found = lab.compare(
        [plain, write_lines("table.jsonl", rows)],
        langs="en-de",
        source=CASE.with_suffix(".en"),
        reference=CASE.with_suffix(".de"),
        num_refs=2,
        column="b",
        scores_only=True,
    ).summary
    assert [system["bleu"] for system in found["systems"]] == pytest.approx([100, 100])
    assert found["signature"].startswith("nrefs:2|")


@pytest.mark.parametrize("text", ["1e101", "-1e100", "1e999"])
def test_a_score_that_is_too_large_is_refused_with_the_limit(text):
    with pytest.raises(LabError, match=r"line 2: .* above -1e100 and below 1e100"):
        imported.read(["9e99", text], Path("file"), None, "a.de")
