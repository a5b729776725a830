import json
import subprocess
import sys
from pathlib import Path

import pytest

from copylab import LabError
from support import PAIRS, import_pairs, write_lines

OUTPUTS = ["Frau June traf Obama im Mai.", "", "Es war in Berlin, wo sonst.", "Vielen Dank."]
SECOND_REFERENCES = ["Frau June sah Obama im Mai.", "Es sind 2016.", "In Berlin.", "Vielen Dank!"]


@pytest.mark.parametrize("langs", ["en-de", "en-zh"])
def test_scores_and_signatures_are_those_of_the_sacrebleu_command(lab, langs):
    pairs = [(*pair, second) for pair, second in zip(PAIRS, SECOND_REFERENCES, strict=True)]
    import_pairs(lab, "c", pairs, langs)
    lab.translation.import_("c", write_lines("out", OUTPUTS))
    lab.corpus.export("c", target=["first", "second"])
    arguments = f"first second -i out -l {langs} -m bleu chrf -w 8".split()
    bleu, chrf = json.loads(
        subprocess.check_output([sys.executable, "-m", "sacrebleu", *arguments])
    )
    ours = lab.score("out").summary
    assert (ours["bleu"], ours["chrf"]) == pytest.approx((bleu["score"], chrf["score"]))
    assert (ours["signature"], ours["chrf_signature"]) == (bleu["signature"], chrf["signature"])


def test_an_output_of_the_wrong_length_is_refused(lab):
    import_pairs(lab, "c")
    with pytest.raises(LabError, match="out has 3 lines, but 'c' has 4 lines"):
        lab.translation.import_("c", write_lines("out", OUTPUTS[:3]))
    assert lab.translation.list() == []


def test_the_same_output_scores_differently_against_another_reference(lab):
    import_pairs(lab, "c")
    import_pairs(lab, "perfect", [(pair[0], out) for pair, out in zip(PAIRS, OUTPUTS, strict=True)])
    file = write_lines("out", OUTPUTS)
    for corpus in ("c", "perfect"):
        lab.translation.import_(corpus, file, name=corpus)
    assert (
        lab.score("c").summary["bleu"] < lab.score("perfect").summary["bleu"] == pytest.approx(100)
    )


def test_a_translation_is_exported_as_it_was_read(lab):
    import_pairs(lab, "c")
    lab.translation.import_("c", write_lines("out", OUTPUTS))
    lab.translation.export("out", "again")
    assert Path("again").read_bytes() == Path("out").read_bytes()


def test_the_view_has_each_translations_current_score(lab):
    import_pairs(lab, "c")
    for outputs in (OUTPUTS, [text.replace(".", " .") for text in OUTPUTS]):
        lab.translation.import_("c", write_lines("out", outputs), replace=True)
        summary = lab.score("out").summary
        [row] = lab.sql("SELECT * EXCLUDE run FROM scores")
        assert row.items() <= summary.items()
        assert row["tokenized"] is (outputs != OUTPUTS)
