import pytest
from sacrebleu import corpus_bleu

from copylab import LabError
from copylab.text.tokenizing import Tokenizer
from support import column, import_pairs, pairs_of, scripted


def outputs(lab, name):
    return column(lab, "SELECT output FROM outputs WHERE translation = ? ORDER BY line", name)


@pytest.mark.slow
def test_the_grid_has_the_score_of_each_variant(trained_copy, cli):
    lab, tokenize = trained_copy, Tokenizer("de")
    [found] = cli("casing tiny test --json").json
    lab.translate("tiny", "test", name="one", output_casing=1)
    lab.translate("tiny", "test", name="aligned", output_casing=2, align_casing=True)
    references = [" ".join(tokenize(target)) for _, target in pairs_of(lab, "test")]
    for variant, name in (("0", "out"), ("lc", "out"), ("1", "one"), ("2 align", "aligned")):
        texts = [" ".join(tokenize(text)) for text in outputs(lab, name)]
        theirs = corpus_bleu(
            texts, [references], tokenize="none", force=True, lowercase=variant == "lc"
        )
        assert found["bleu"][variant] == pytest.approx(theirs.score)
    assert found["bleu"]["0"] > max(found["bleu"]["1"], found["bleu"]["0 align"])
    assert "tiny (tc)" in cli("casing tiny test").out


@pytest.mark.slow
def test_input_in_capitals_is_recased(trained_copy):
    lab = trained_copy
    sources = [source for source, _ in pairs_of(lab, "test")[:20]]
    import_pairs(lab, "loud", [(source.replace(" the ", " THE "),) for source in sources])
    assert any(" the " in source for source in sources)
    lab.translate("tiny", "loud", name="recased", recase_input=True)
    assert outputs(lab, "recased") == outputs(lab, "out")[:20]


@pytest.mark.slow
def test_lctc_reads_any_casing_alike_and_seeds_are_grouped(trained_copy):
    lab = trained_copy
    import_pairs(lab, "two", [("The minister met Xylo.", "a"), ("THE MINISTER MET XYLO.", "b")])
    for seed in (1, 2):
        options = {"preset": "tiny", "updates": 5, "guided_alignment": False, "casing": "lctc"}
        lab.system.train(f"lc{seed}", train="dev", dev="two", seed=seed, workers=1, **options)
        lab.translate(f"lc{seed}", "two", beam=1)
    query = """SELECT list(source_subword ORDER BY source_position) FROM attention
               WHERE translation = 'lc1.two' AND output_position = 1 GROUP BY line"""
    first, second = column(lab, query)
    assert first == second
    lab.translate("tiny", "two", beam=1)
    [group] = lab.rank(["lc1.two", "tiny.two", "lc2.two"]).summary["groups"]
    assert group["translations"] == ["lc1.two", "lc2.two"]


@pytest.mark.slow
def test_a_system_without_truecasers_is_refused(lab):
    import_pairs(lab, "c")
    lab.system.add("s", langs="en-de", command=scripted())
    with pytest.raises(LabError, match="'s' has no truecasers"):
        lab.translate("s", "c", recase_input=True)
