from collections import Counter

import pytest

from copylab.model.pairs import Segment
from copylab.systems.marian.pipeline import Pipeline
from copylab.systems.marian.setup import Setup, SideSetup
from copylab.text.casing import Truecaser
from support import column, rows

ON = {"system": "tiny", "train": "train", "test": "test", "pos": "PROPN", "min_types": 4}


@pytest.mark.slow
def test_a_real_system_copies_a_translated_word_where_the_context_is_copy_prone(trained_copy, cli):
    lab = trained_copy
    dry = lab.probe.contexts("p", budget=600, dry_run=True, **ON).summary
    assert dry["seconds"] > 0
    summary = lab.probe.contexts("p", budget=600, **ON).summary
    assert (summary["links"], summary["trained_on"], summary["translated"]) == (
        "guided attention",
        True,
        dry["to_translate"],
    )
    groups = {group["category"]: group for group in summary["categories"]}
    assert groups["novel-copy"]["share"] > groups["observed-non-copy"]["share"]
    assert groups["observed-non-copy"]["slope"] > 0
    assert "translation" in column(lab, "SELECT detail FROM probe_outcomes")
    assert "novel-copy" in cli("probe show p").out

    larger = lab.probe.contexts("larger", budget=700, **ON).summary
    assert 0 < larger["translated"] <= 100
    differing = """FROM probe_outcomes a JOIN probe_outcomes b USING (line) WHERE a.probe < b.probe
                   AND (a.output, a.outcome, a.aligned_to, a.subwords) IS DISTINCT FROM
                       (b.output, b.outcome, b.aligned_to, b.subwords)"""
    assert lab.sql(differing) == []

    lower, natural, upper = lab.probe.casing("c", budget=150, **ON).summary["casings"]
    assert natural["share"] > lower["share"]
    assert sum(row["sentences"] for row in upper["by_subwords"]) == 50


@pytest.mark.slow
def test_an_audit_keeps_the_outcomes_that_attention_gave(trained_copy):
    query = (
        "SELECT outcome, aligned_to FROM output_tokens WHERE should_copy ORDER BY line, position"
    )
    before = rows(trained_copy, query)
    summary = trained_copy.copies.audit("out").summary
    assert (summary["links"], summary["aligner_trained_on"]) == ("guided attention", None)
    assert sum(row["expected"] for row in summary["slices"]["subwords"]) == len(before)
    assert rows(trained_copy, query) == before


def test_a_moses_truecaser_does_not_undo_a_probes_casing(tmp_path):
    Truecaser(Counter({"baker": 5, "the": 5}), "en").save(tmp_path / "model")
    side = SideSetup("en", "unused", "model")
    pipeline = Pipeline(tmp_path, Setup(side, side, [], None, foreign=True), side)
    assert pipeline.words(Segment("The BAKER", ["The", "BAKER"])) == ["the", "baker"]
    assert pipeline.words(Segment("The BAKER", ["The", "BAKER"], "BAKER")) == ["the", "BAKER"]
    assert pipeline.join(["baker", "kam"], True, "baker") == ["baker", "kam"]
