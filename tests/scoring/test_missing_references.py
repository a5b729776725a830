"""A reference that a line lacks is scored as sacrebleu scores `None`."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER

from copylab.corpus.grammar import Grammar
from copylab.scoring import Batch
from copylab.scoring.chrf import sentence_chrf
from copylab.scoring.registry import METRICS
from copylab_schemas.summaries.scores import signature_key
from support import column, import_pairs, write_lines

CASE = Path(__file__).parents[1] / "cases" / "second-reference-missing"
TEXTS = st.lists(st.sampled_from([*"abA.ü   "]), max_size=20).map("".join)
MAYBE = st.none() | TEXTS


def sacrebleus(lowercase=False):
    return {
        "bleu": BLEU(lowercase),
        "chrf": CHRF(lowercase=lowercase),
        "chrfpp": CHRF(word_order=2, lowercase=lowercase),
        "ter": TER(),
    }


def import_rows(lab, name, rows):
    lines = (json.dumps({"en": source, "de": references}) for source, *references in rows)
    return lab.corpus.import_(name, write_lines(f"{name}.jsonl", lines), langs="en-de", workers=1)


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.tuples(TEXTS, TEXTS, MAYBE, MAYBE), min_size=1, max_size=4), st.booleans())
def test_every_score_is_sacrebleus_with_none(lines, lowercase):
    outputs, *references = zip(*lines, strict=True)
    batch = Batch(outputs, outputs, references)
    for name, theirs in sacrebleus(lowercase).items():
        ours = METRICS[name]("en", "de", 3, lowercase=lowercase)
        statistics = ours.statistics(batch)
        expected = theirs.corpus_score(outputs, references).score
        assert ours.score(statistics.sum(axis=0)) == pytest.approx(expected)
        theirs.effective_order = True
        each = [theirs.sentence_score(output, held).score for output, *held in lines]
        assert ours.sentence_scores(statistics).tolist() == pytest.approx(each)
    each = [CHRF().sentence_score(output, held).score for output, *held in lines]
    assert sentence_chrf(outputs, references).tolist() == pytest.approx(each)


def test_ter_with_many_references_fits_the_store():
    draw = random.Random(1)
    outputs = ["a b c"] * 5
    references = [["a " * draw.randrange(1, 9) for _ in outputs] for _ in range(30)]
    for line, held in enumerate([1, 11, 13, 29, 30]):
        for texts in references[held:]:
            texts[line] = None
    ter = METRICS["ter"]("en", "de", 30)
    statistics = ter.statistics(Batch(outputs, outputs, references))
    expected = TER().corpus_score(outputs, references).score
    assert ter.score(statistics.sum(axis=0)) == pytest.approx(expected, abs=1e-3)
    longest = Batch([""], [""], [["a " * 50_000]] * 30)
    assert 2 * ter.statistics(longest).max() < np.iinfo(np.int32).max


def test_a_plug_in_gets_the_references_that_a_line_has():
    batch = Batch(["", ""], ["", ""], [["a", "b"], [None, ""], ["c", None]])
    assert [batch.references_of(line) for line in (0, 1)] == [["a", "c"], ["b", ""]]


@pytest.mark.slow
def test_it_stays_missing_in_every_corpus_made_from_it(lab):
    test = lab.corpus.import_("test", CASE.with_suffix(".jsonl"), langs="en-de", workers=1)
    rows = map(json.loads, CASE.with_suffix(".jsonl").read_text().splitlines())
    blank = import_pairs(lab, "blank", [(r["en"], *(t or "" for t in r["de"])) for r in rows])
    assert blank.digest != test.digest
    lab.corpus.clean("clean", "test")
    lab.select("chosen", pool="clean", method="random", sentences=2)
    lab.corpus.merge("merged", ["chosen", "blank"])
    query = """SELECT other_references FROM pairs
               WHERE corpus = 'merged' AND source LIKE 'The committee%' ORDER BY line"""
    assert column(lab, query) == [[None], [""]]
    for corpus, bleu, count in (("test", 67.03, "var"), ("blank", 100, "2")):
        lab.translation.import_(corpus, CASE.with_suffix(".out"), name=corpus)
        found = lab.score(corpus).summary
        assert round(found["bleu"], 2) == bleu
        assert found["signature"].startswith(f"nrefs:{count}|")


@pytest.mark.slow
def test_signatures_and_intervals_are_sacrebleus(lab):
    draw, rows, outputs = random.Random(2), [], []
    for source, target in Grammar(seed=3).pairs("news", 30):
        others = [" ".join(target.split()[cut:]) if draw.random() < 0.5 else None for cut in (1, 2)]
        rows.append((source, target, *others))
        outputs.append(" ".join(target.split()[: draw.randrange(2, 9)]))
    import_rows(lab, "test", rows)
    lab.translation.import_("test", write_lines("out", outputs))
    found = lab.rank(["out"], samples=200).summary
    [system], (_, *references) = found["systems"], zip(*rows, strict=True)
    for name, metric in sacrebleus().items():
        theirs = metric.corpus_score(outputs, references)
        assert found[signature_key(name)] == str(metric.get_signature())
        assert system[name] == pytest.approx(theirs.score)
        low, high = system[f"{name}_interval"]
        half = metric.corpus_score(outputs, references, n_bootstrap=200)._ci
        assert (high - low) / 2 == pytest.approx(half, abs=1e-3)


@pytest.mark.slow
def test_the_signature_counts_what_lines_have_and_a_line_without_any_is_told(lab, caplog):
    import_rows(lab, "test", [("x", "a b c d", None), ("y", None, "e f g h"), ("z", None, None)])
    outputs = ["a b c d", "e f g h", "i"]
    lab.translation.import_("test", write_lines("out", outputs))
    found = lab.score("out").summary
    assert found["signature"].startswith("nrefs:1|")
    expected = BLEU().corpus_score(outputs, [["a b c d", "e f g h", ""]]).score
    assert found["bleu"] == pytest.approx(expected)
    assert "'test' has 1 line without any reference text" in caplog.text
