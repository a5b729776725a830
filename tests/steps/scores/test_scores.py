import json
import subprocess
import sys
from pathlib import Path

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from copylab import LabError
from support import PAIRS, column, import_pairs, rows, write_lines

pytestmark = pytest.mark.slow

OUTPUTS = ["Frau June traf Obama im Mai.", "", "Es war in Berlin, wo sonst.", "Vielen Dank."]
SECOND_REFERENCES = ["Frau June sah Obama im Mai.", "Es sind 2016.", "In Berlin.", "Vielen Dank!"]


@pytest.mark.parametrize(
    ("langs", "options", "flags"),
    [
        ("en-de", {}, ""),
        (
            "en-de",
            {"lowercase": True, "cased_ter": True},
            "-lc --chrf-lowercase --ter-case-sensitive",
        ),
        ("en-de", {"tokenize": "char"}, "-tok char"),
        ("en-zh", {}, "--ter-normalized --ter-asian-support"),
        ("en-ja", {}, "--ter-normalized --ter-asian-support"),
        ("en-ko", {}, ""),
    ],
)
def test_scores_and_signatures_are_those_of_the_sacrebleu_command(lab, langs, options, flags):
    if extra := {"en-ja": "ipadic", "en-ko": "mecab_ko"}.get(langs):
        pytest.importorskip(extra, reason=f"needs the extra {langs[3:]}")
    pairs = [(*pair, second) for pair, second in zip(PAIRS, SECOND_REFERENCES, strict=True)]
    pairs.append(("x", "今日は東京で会議がある。 오늘은 회의가 있습니다", "今天在北京开会。"))
    import_pairs(lab, "c", pairs, langs)
    lab.translation.import_(
        "c", write_lines("out", [*OUTPUTS, "今日は北京で会議だ。 오늘은 회의다"])
    )
    lab.corpus.export("c", target=["first", "second"])
    ours = lab.score("out", **options).summary

    def theirs(metrics):
        arguments = f"first second -i out -l {langs} -w 8 {flags} -m {metrics}".split()
        return json.loads(subprocess.check_output([sys.executable, "-m", "sacrebleu", *arguments]))

    found = [*theirs("bleu chrf ter"), theirs("chrf --chrf-word-order 2")]
    for name, score in zip(["bleu", "chrf", "ter", "chrfpp"], found, strict=True):
        assert ours[name] == pytest.approx(score["score"])
        assert ours[f"{name}_signature".removeprefix("bleu_")] == score["signature"]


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


def test_each_output_has_its_chrf_against_all_references(lab):
    pairs = [(*pair, second) for pair, second in zip(PAIRS, SECOND_REFERENCES, strict=True)]
    import_pairs(lab, "c", pairs)
    lab.translation.import_("c", write_lines("out", OUTPUTS))
    theirs = [CHRF().sentence_score(o, p[1:]).score for o, p in zip(OUTPUTS, pairs, strict=True)]
    assert column(lab, "SELECT chrf FROM outputs ORDER BY line") == pytest.approx(theirs)


def test_sentence_scores_and_orders(lab, cli):
    import_pairs(lab, "c")
    lab.translation.import_("c", write_lines("out", [text.replace("Es", "es") for text in OUTPUTS]))
    [summary] = cli("score out --json").json
    outputs, references = zip(
        *rows(lab, "SELECT output, reference FROM outputs ORDER BY line"), strict=True
    )
    metrics = BLEU(effective_order=True), CHRF(), CHRF(word_order=2), TER()
    assert rows(lab, "SELECT bleu, chrf, chrfpp, ter FROM sentence_scores ORDER BY line") == [
        pytest.approx([metric.sentence_score(output, [reference]).score for metric in metrics])
        for output, reference in zip(outputs, references, strict=True)
    ]
    for key, lowercase in (("bleu_orders", False), ("bleu_orders_lc", True)):
        by_order = (BLEU(lowercase, max_ngram_order=n) for n in range(1, 5))
        assert summary[key] == pytest.approx(
            [m.corpus_score(outputs, [references]).score for m in by_order]
        )
    # 18 tokens against 23, of which 5 + 0 + 7 + 1 match, and "es" too in lower case.
    assert summary["f1_orders"][0] == pytest.approx(100 * 2 * 13 / (18 + 23))
    assert summary["f1_orders_lc"][0] == pytest.approx(100 * 2 * 14 / (18 + 23))
    assert "F1 by order" in cli("score out --orders").out
