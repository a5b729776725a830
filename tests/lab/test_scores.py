import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF

from copylab import LabError
from copylab.scoring.chrf import sentence_chrf
from support import PAIRS, column, import_pairs, write_lines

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


TEXTS = st.text("ab c\t\u00a0ü😀", max_size=14)


@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=5), st.integers(1, 2))
def test_sentence_chrf_is_sacrebleus(lines, references):
    outputs, *wanted = zip(*(line[: references + 1] for line in lines), strict=True)
    theirs = [CHRF().sentence_score(line[0], line[1 : references + 1]).score for line in lines]
    assert sentence_chrf(outputs, wanted).tolist() == pytest.approx(theirs, abs=1e-9)


def test_each_output_has_its_chrf_against_all_references(lab):
    pairs = [(*pair, second) for pair, second in zip(PAIRS, SECOND_REFERENCES, strict=True)]
    import_pairs(lab, "c", pairs)
    lab.translation.import_("c", write_lines("out", OUTPUTS))
    theirs = [CHRF().sentence_score(o, p[1:]).score for o, p in zip(OUTPUTS, pairs, strict=True)]
    assert column(lab, "SELECT chrf FROM outputs ORDER BY line") == pytest.approx(theirs)
