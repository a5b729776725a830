"""The phrase-based engine, on the real Thot."""

import math
import os
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from copylab import Lab, LabError, UsageError
from copylab.corpus.grammar import Grammar
from copylab.systems.phrase import decoder, language_model, program, setup
from copylab.systems.phrase.parts import cut
from copylab.systems.phrase.system import PhraseSystem
from copylab.text.tokenizing import Tokenizer, unescape
from piloting import browsing, run_of
from support import column, import_pairs, interrupted_at, rows, write_lines

PAIRS = list(Grammar(seed=2).pairs("news", 1_560))
MARKUP = (
    "NULL UNKNOWN_WORD <UNUSED_WORD> ||| ({ }) <s> </s> <unk> <phr_ann> x@@ &amp; [c] %41 <digit>"
)
TRAIN = [*PAIRS[:1_500], *[(f"see {word}", f"sieh {word}") for word in MARKUP.split()] * 3]
DEV, TEST = PAIRS[1_500:1_530], PAIRS[1_530:]
MORE = ["Der Zoo schläft .", "Der Zoo wacht ."]


def tokenized(pairs):
    english, german = Tokenizer("en"), Tokenizer("de")
    return [(" ".join(english(one)), " ".join(german(other))) for one, other in pairs]


@pytest.fixture(scope="module")
def _phrased(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root := tmp_path_factory.mktemp("phrased"))
        with Lab("lab") as lab:
            import_pairs(
                lab, "train", [*tokenized(TRAIN[:1_500]), *TRAIN[1_500:], ("", "x")], tokenized=True
            )
            import_pairs(lab, "dev", DEV)
            import_pairs(lab, "test", TEST)
            lab.corpus.import_("more", write_lines("more", MORE), langs="de", workers=1)
            lab.system.train(
                "pb", engine="phrase", train="train", dev="dev", lm="more", max_jump=3, iterations=3
            )
            lab.translate("pb", "test", name="out", nbest=5, workers=2)
    return root


@pytest.fixture
def phrased(_phrased, tmp_path):
    shutil.copytree(_phrased, tmp_path, dirs_exist_ok=True)
    with Lab("lab") as lab:
        yield lab


def artifact(lab, translation, name):
    path = lab.path / lab.translation.show(translation).summary["files"] / name
    return path.read_text().splitlines()


@pytest.mark.slow
def test_it_learns_to_translate_and_keeps_its_best_weights(phrased):
    found = phrased.system.show("pb").summary
    assert phrased.score("out").summary["bleu"] > 60
    assert (found["pairs_used"], found["pairs_empty"]) == (len(TRAIN), 1)
    curve = column(phrased, "SELECT value FROM metrics WHERE name = 'valid_bleu' ORDER BY step")
    assert (curve, max(curve)) == (found["tuning_bleu"], found["best_valid_bleu"])
    assert PhraseSystem(phrased.system.folder("pb")).setup.weights == found["weights"]
    lexicon = (phrased.system.folder("pb") / "lexicon.tsv").read_text().splitlines()
    assert next(line for line in lexicon if line.startswith("see\t")).split("\t")[1] == "sieh"


@pytest.mark.slow
def test_a_training_that_is_stopped_in_every_stage_repeats_none_and_ends_the_same(phrased):
    options = {"engine": "phrase", "train": "test", "dev": "dev", "lm": "more", "iterations": 3}
    options |= {"tune_lines": 10, "workers": 1}
    stages = ["Writing the training text", "Aligning", "Writing the language model"]
    stages += ["Extracting phrases", ("Tuning", 15), ("Tuning", 25)]
    whole = Lab(shutil.copytree("lab", "other")).system.train("s", **options)
    attempts = interrupted_at(stages, lambda lab: lab.system.train("s", **options))
    for stage, later in zip(stages[:4], attempts[2:], strict=False):
        assert stage not in {task for task, _ in later}
    assert min(done for task, done in attempts[-1] if task == "Tuning") == 20
    resumed = phrased.system.show("s")
    assert (resumed.digest, resumed.summary) == (whole.digest, whole.summary)
    assert [*phrased.path.glob("work/*")] == []


@pytest.mark.slow
def test_the_lists_features_are_those_of_a_kneser_ney_model(phrased):
    folder = phrased.system.folder("pb")
    system = PhraseSystem(folder)
    texts = [*(target for _, target in tokenized(TRAIN[:1_500]) + TRAIN[1_500:]), *MORE]
    sentences = [system.target.truecaser(text.split()) for text in texts]
    known = {word for sentence in sentences for word in sentence}
    p = plain.kneser_ney(sentences, 4, language_model.PRUNED_FROM, len(known) + 4)
    entries = [line.split(" ||| ") for line in artifact(phrased, "out", "nbest.txt")]
    first = [entry for entry in entries if entry[0] == "0"]
    assert len({entry[1] for entry in first}) == len(first) > 1
    scores = [float(entry[3]) for entry in first]
    assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-3)
    for _, text, features, _, links in entries[:15]:
        words = ("<s>", *unescape(text).split(), "</s>")
        expected = sum(
            math.log(p(word, words[max(at - 3, 0) : at])) for at, word in enumerate(words) if at
        )
        assert float(features.split("language_model= ")[1].split()[0]) == pytest.approx(
            expected, rel=0.01
        )
        assert len(links.split()) == len(words) - 2


@pytest.mark.slow
def test_any_text_stays_text_and_unknown_words_are_copied(phrased):
    sources = [f"see {MARKUP}", "", "see Qqq", " ".join(["see Qqq ,"] * 90), "a\x01b"]
    import_pairs(phrased, "odd", [(source, "x") for source in sources], tokenized=True)
    found = phrased.translate("pb", "odd", name="odd")
    outputs = column(phrased, "SELECT output FROM outputs WHERE translation = 'odd' ORDER BY line")
    assert sorted(outputs[0].replace(" ", "")) == sorted(f"sieh{MARKUP}".replace(" ", ""))
    assert (outputs[1:3], outputs[4]) == (["", "sieh Qqq"], "a\x01b")
    assert outputs[3].count("sieh Qqq") == 90
    unknown = artifact(phrased, "odd", "unknown.tsv")
    assert unknown[1] == "3\t2\tQqq" and "4\t269\tQqq" in unknown
    assert found.summary["unknown_words"] == len(unknown) - 1


@pytest.mark.slow
def test_the_output_depends_not_on_the_cores(phrased):
    alone = phrased.translate("pb", "test", name="alone", nbest=6, workers=1)
    assert not alone.reused and alone.digest == phrased.translation.show("out").digest


@pytest.mark.slow
async def test_its_links_serve_the_audit_casing_and_the_browser(phrased):
    assert phrased.copies.audit("out").summary["links"] == "phrase pairs"
    wrong = """SELECT count(*), count(*) FILTER (aligned_to IS DISTINCT FROM token)
               FROM output_tokens WHERE copied AND token SIMILAR TO '[0-9]{3,}'"""
    [(numbers, mislinked)] = rows(phrased, wrong)
    assert numbers > 0 == mislinked
    grid = phrased.casing("pb", "test").summary["bleu"]
    assert grid["lc"] >= grid["0"] > grid["0 align"]
    async with browsing(phrased, run_of(phrased, "out")) as user:
        await user.sees("out on test")
        await user.presses("enter", "a")
        await user.sees("links from phrase pairs", "Gakupaner  linked")


@pytest.mark.slow
def test_seeds_of_a_tuner_are_grouped_and_drawn_together(phrased):
    runs = [phrased.system.show("pb").run]
    for seed in (1, 2):
        tuned = phrased.system.tune(
            f"m{seed}", system="pb", dev="dev", tuner="mert", iterations=2, seed=seed
        )
        assert (
            tuned.summary["tuning_bleu"][0] == phrased.system.show("pb").summary["best_valid_bleu"]
        )
        runs.append(tuned.run)
        phrased.translate(f"m{seed}", "test", name=f"t{seed}")
    [group] = phrased.rank(["out", "t1", "t2"]).summary["groups"]
    assert group["translations"] == ["t1", "t2"]
    assert phrased.copies.audit("t1", train="train").summary["trained_on"]
    phrased.report(*runs, output="report")
    assert f"m2, run {runs[2]} (MERT)" in Path("report/tuning.md").read_text()
    assert Path("report/tuning-iterations.png").exists()


@pytest.mark.slow
def test_a_crash_of_the_decoder_is_a_failed_run(phrased, monkeypatch):
    def crashing(process, request, ask=program.ask):
        os.kill(process.pid, signal.SIGSEGV)
        return ask(process, request)

    before = set(psutil.Process().children())
    monkeypatch.setattr(program, "ask", crashing)
    with pytest.raises(LabError, match=r"Thot failed with signal SIGSEGV.* Its log is"):
        phrased.translate("pb", "dev", workers=1)
    assert phrased.runs.list()[-1].status == "failed"
    assert set(psutil.Process().children()) <= before


@pytest.mark.slow
def test_what_does_not_apply_is_refused(phrased):
    given = {"train": "train", "dev": "dev"}
    with pytest.raises(UsageError, match="--preset goes with --engine marian"):
        phrased.system.train("x", engine="phrase", preset="tiny", **given)
    with pytest.raises(UsageError, match="--tuner goes with --engine phrase"):
        phrased.system.train("x", tuner="mert", **given)
    with pytest.raises(LabError, match="--lm must not be the development set"):
        phrased.system.train("x", engine="phrase", lm="dev", **given)
    with pytest.raises(UsageError, match="--normalize does not apply"):
        phrased.translate("pb", "dev", normalize=1)
    phrased.system.add("cat", langs="en-de", command="cat")
    with pytest.raises(UsageError, match="--nbest does not apply to a --command system"):
        phrased.translate("cat", "dev", nbest=2)
    with pytest.raises(LabError, match="no weights to tune"):
        phrased.system.tune("x", system="cat", dev="dev")


@pytest.mark.slow
@given(st.text(min_size=1) | st.sampled_from(MARKUP.split()))
def test_a_shielded_word_comes_back(word):
    assert setup.unshield(setup.shield(word)) == word


@given(st.lists(st.sampled_from("aaaaaaaaaaaa.,"), max_size=30), st.integers(1, 20))
def test_a_long_sentence_is_cut_without_loss(words, times):
    parts = cut(words * times, decoder.MAX_TOKENS)
    assert [word for part in parts for word in part] == words * times
    assert all(0 < len(part) <= decoder.MAX_TOKENS for part in parts)
