"""Figures from other programs, and from the papers."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from copylab import Lab
from copylab.store import lexicons
from copylab.store.database import Database
from copylab.text.tagging.taggers import Tagger
from support import rows

pytestmark = pytest.mark.slow

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
RANKINGS = {
    "fda-default": {"words": 200_000},
    "fda-polynomial": {
        "words": 200_000,
        "order": 2,
        "idf_exponent": 0,
        "length_exponent": 0,
        "decay": 1,
        "decay_exponent": 2,
        "sentence_exponent": 0.5,
    },
    "fda-steep": {"all": True, "order": 2, "decay": 0.001},
}


@pytest.fixture(scope="module")
def figures(data):
    return json.loads((data / "expected/figures.json").read_text())


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("real"))
    for name, ending in (("pool", ".gz"), ("seed", "")):
        source, target = (data / "expected" / f"{name}.{side}{ending}" for side in ("en", "de"))
        lab.corpus.import_(name, langs="en-de", source=source, target=target, tokenized=True)
    return lab


def test_copy_counts(real, figures):
    expected, summary = figures["copies"], real.copies.stats("pool").summary
    assert summary["pairs"] == figures["pairs"]
    for side in ("source", "target"):
        assert summary[side]["tokens"] == expected[f"{side}_tokens"]
        assert summary[side]["eligible"] == expected[f"{side}_tokens_of_3_or_more"]
        assert summary[side]["copied"] == expected["copied_tokens_per_side"]
    none, one, *more = summary["pairs_by_copies"]
    assert [none, one, sum(more)] == expected["pairs_with_0_1_and_more_copies"]
    words = real.copies.words("pool", list(expected["source_words_seen_copied"]))
    counts = {row["token"]: [row["seen"], row["copied"]] for row in words}
    assert counts == expected["source_words_seen_copied"]
    stored = rows(real, "SELECT count(*) FROM tokens WHERE corpus = 'pool' AND copied")
    assert stored == [(2 * expected["copied_tokens_per_side"],)]


def test_coverage(real, figures):
    summary = real.coverage("pool", "seed").summary
    for name in ("scov", "tcov"):
        assert summary[name] == pytest.approx(figures[name], abs=1e-6)


@pytest.mark.parametrize("name", RANKINGS)
def test_rankings_agree_with_the_authors_program(real, data, figures, name):
    """It keeps 32-bit scores and breaks ties by heap order, hence the tolerances."""
    theirs = np.genfromtxt(data / "expected" / f"{name}.tsv", names=True)
    real.select(name, pool="pool", for_="seed", method="fda", **RANKINGS[name])
    query = "SELECT line, log_score FROM selected WHERE selection = ? ORDER BY rank"
    lines, scores = np.array(rows(real, query, name)).T
    assert scores[:100] == pytest.approx(theirs["log_score"][:100], abs=1e-5, rel=1e-5)
    tenths = np.linspace(0, min(len(lines), len(theirs)) - 1, 11).astype(int)
    assert scores[tenths] == pytest.approx(theirs["log_score"][tenths], abs=1e-3, rel=1e-3)
    assert len(np.intersect1d(lines, theirs["line"])) >= 0.999 * max(len(lines), len(theirs))
    summary = real.coverage(name, "seed").summary
    for side in ("source", "target"):
        covered, total = figures[name][f"{side}_bigrams"]
        assert summary[f"{side}_ngrams"]["total"][1] == total
        assert summary[f"{side}_ngrams"]["covered"][1] == pytest.approx(covered, rel=1e-3)


@pytest.mark.parametrize(
    ("pair", "langs", "system", "bleu"),
    [
        ("en-de", "en-de", "Microsoft-Marian.5691", 48.3),
        ("en-de", "de-en", "RWTH.5636", 48.4),
        ("en-tr", "en-tr", "alibaba-ensemble-model.5744", 20.0),
    ],
)
def test_the_best_wmt18_systems_score_as_in_bicicis_table_7(lab, data, pair, langs, system, bleu):
    source, target = (data / pair / "test" / f"newstest2018.{side}" for side in langs.split("-"))
    lab.corpus.import_("test", langs=langs, source=source, target=target)
    output = data / pair / "outputs" / f"newstest2018.{system}.{langs}"
    lab.translation.import_("test", output, name="best")
    assert round(lab.score("best").summary["bleu"], 1) == bleu


def test_news_commentary_copy_rates(lab, data):
    source, target = (data / f"en-de/train/news-commentary.{side}.gz" for side in ("en", "de"))
    lab.corpus.import_("c", langs="en-de", source=source, target=target)
    summary = lab.copies.stats("c").summary
    assert [round(100 * summary[side]["rate"], 1) for side in ("source", "target")] == [3.8, 3.2]


def test_audits_of_wmt18_and_the_aligner_that_they_train(lab, data):
    source, target = (data / f"en-de/test/newstest2018.{side}" for side in ("en", "de"))
    lab.corpus.import_("test", langs="en-de", source=source, target=target)
    published = {
        "Microsoft-Marian.5691": [0.0982, 0.0922, 0.9462],
        "LMU-unsup.5651": [0.1140, 0.3031, 0.8108],
    }
    for system, expected in published.items():
        lab.translation.import_(
            "test", data / f"en-de/outputs/newstest2018.{system}.en-de", name=system
        )
        summary = lab.copies.audit(system).summary
        assert [
            round(summary[f"copy_{m}"], 4) for m in ("ratio", "error_rate", "recall")
        ] == expected
    missed = lab.copies.list("Microsoft-Marian.5691", "missed")
    assert len(missed) == pytest.approx(217, abs=1)
    assert sum(row["detail"] == "embedded" for row in missed) == pytest.approx(99, abs=5)

    lexicon = lexicons.read(Database(lab.path), lab.corpus.align("test"))
    gold = [
        (data / f"gold/align-rwth.{part}").read_text().splitlines() for part in ("en", "de", "talp")
    ]
    error_rate = runpy.run_path(BENCHMARKS / "aligner.py")["error_rate"]
    assert error_rate(lexicon, *gold, reverse=True)[0] < 0.45


@pytest.mark.parametrize(
    ("language", "treebank", "f1"),
    [("en", "en_ewt", [0.73, 0.87, 0.79]), ("de", "de_gsd", [0.84, 0.95, 0.98])],
)
def test_hantas_f1_survives_the_mapping_of_its_tags(data, language, treebank, f1):
    benchmark = runpy.run_path(BENCHMARKS / "taggers.py")
    sentences = benchmark["read_treebank"](data / f"gold/{treebank}-ud-test.conllu.gz")
    scores = benchmark["f1_scores"](Tagger("hanta", language), sentences)
    assert all(ours > own - 0.01 for ours, own in zip(scores.values(), f1, strict=True))
