import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.lib_ter import translation_edit_rate
from scipy import stats

from copylab.arrays.ragged import Ragged
from copylab.runtime.work import no_progress
from copylab.scoring import Batch, differences, phrases, sacre, significance, ter
from copylab.scoring.chrf import sentence_chrf
from copylab.scoring.registry import DEFAULTS, METRICS
from copylab.scoring.untranslated import Finder
from copylab.text import terminology
from copylab.text.lexicon import Entries

TEXTS = st.lists(
    st.sampled_from([*"abA5.,-(ü😀", "&amp;", " ", " ", " ", " ", "\u00a0"]), max_size=24
).map("".join)


@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS, TEXTS), min_size=1, max_size=4), st.integers(1, 3))
def test_every_score_is_sacrebleus(lines, count):
    outputs, *references = zip(*(line[: count + 1] for line in lines), strict=True)
    batch, whole, each = Batch(outputs, outputs, references), {}, {}
    for name in DEFAULTS:
        ours = METRICS[name]("en", "de", count)
        statistics = ours.statistics(batch)
        assert statistics.shape[1] == DEFAULTS[name].stop - DEFAULTS[name].start
        whole[name] = ours.score(statistics.sum(axis=0))
        each[name] = ours.sentence_scores(statistics)
    metrics = {"bleu": BLEU(), "chrf": CHRF(), "chrfpp": CHRF(word_order=2), "ter": TER()}
    for name, metric in metrics.items():
        assert whole[name] == pytest.approx(metric.corpus_score(outputs, references).score)
    for name, metric in (metrics | {"bleu": BLEU(effective_order=True)}).items():
        theirs = [metric.sentence_score(line[0], line[1 : count + 1]).score for line in lines]
        assert each[name].tolist() == pytest.approx(theirs)
    assert sentence_chrf(outputs, references).tolist() == pytest.approx(each["chrf"].tolist())


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4), st.integers(1, 4))
def test_f1_pools_the_orders(lines, order):
    def ngrams(text):
        words = text.split()
        return Counter(
            tuple(words[at : at + n])
            for n in range(1, order + 1)
            for at in range(len(words) - n + 1)
        )

    matched = sum((ngrams(a) & ngrams(b)).total() for a, b in lines)
    written, wanted = (sum(ngrams(line[side]).total() for line in lines) for side in (0, 1))
    scorer, (outputs, references) = sacre.Scorer("de", "none"), zip(*lines, strict=True)
    totals = scorer.order_totals(Batch(outputs, outputs, [references]))
    found = scorer.details(totals)["f1_orders"][order - 1]
    expected = stats.hmean([matched / written, matched / wanted]) if matched else 0
    assert found == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    ("words", "wanted", "kinds"),
    [(12, 12, 4), (30, 28, 3), (70, 20, 40), (20, 90, 40), (1, 70, 9), (2, 130, 50), (65, 65, 200)],
)
def test_ter_is_sacrebleus_at_its_limits(words, wanted, kinds):
    """Few kinds of word use up the tries, and unequal lengths leave or widen the beam."""
    draw = random.Random(words)
    for _ in range(4):
        reference = draw.choices(range(kinds), k=wanted)
        cut = draw.randrange(wanted)
        output = (reference[cut:] + reference[:cut] + draw.choices(range(kinds), k=words))[:words]
        ours = ter.edits(Ragged.from_rows([output]), Ragged.from_rows([reference]))
        assert ours[0] == translation_edit_rate(output, reference)[0]


def compared(scores, pairs, samples=1000, seed=1):
    means = significance.resampled_sums(scores, samples, seed, no_progress) / len(scores)
    return significance.compare(scores.mean(axis=0), means, pairs)


def test_one_comparison_agrees_with_the_t_test():
    scores = np.random.default_rng(3).normal([0.1, 0], size=(500, 2))
    [found], theirs = compared(scores, [(0, 1)], 10_000), stats.ttest_rel(*scores.T)
    assert found["p"] == found["p_corrected"] == pytest.approx(theirs.pvalue, abs=0.01)
    assert found["interval"] == pytest.approx(theirs.confidence_interval(), abs=0.005)


def test_the_correction_keeps_false_alarms_to_one_study_in_twenty():
    draw, pairs = np.random.default_rng(1), [(a, b) for a in range(6) for b in range(a)]
    studies = [compared(draw.normal(size=(150, 6)), pairs, seed=seed) for seed in range(300)]
    plain, corrected = (
        np.mean([any(test[p] <= 0.05 for test in study) for study in studies])
        for p in ("p", "p_corrected")
    )
    assert 0.02 < corrected < 0.09 < 0.25 < plain
    for test in (test for study in studies for test in study):
        low, high = test["interval"]
        assert (test["p_corrected"] <= 0.05) == (low > 0 or high < 0)


def test_equal_systems_do_not_differ():
    [found] = compared(np.repeat(np.arange(50.0)[:, None], 2, axis=1), [(0, 1)])
    assert (found["p"], found["p_corrected"], found["difference"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("counts", "each", "total", "clipped"),
    [  # two systems of Biçici's Table 11
        ([(6, 6), (3, 4), (3, 3), (3, 7), (4, 4)], [1.0, 0.86, 1.0, 0.6, 1.0], 0.88, 0.88),
        ([(2, 6), (8, 6), (2, 4), (3, 3), (1, 4)], [0.5, 0.86, 0.67, 1.0, 0.4], 0.82, 0.72),
    ],
)
def test_key_phrase_f1_is_the_papers(counts, each, total, clipped):
    assert [round(phrases.f1(*count), 2) for count in counts] == each
    found = phrases.totals(counts)
    assert (round(found["f1"], 2), round(found["clipped_f1"], 2)) == (total, clipped)


def test_a_term_is_expected_where_the_source_has_it():
    listed = terminology.read(["light*\tIŞIK", "", "light*\tlamba ", "a.b"], "list")
    lines = [
        ("Light, lights", "a.b", "ışıklar ve lamba"),
        ("slight", "", "ışık"),
        ("light", "", "a-b"),
    ]
    found = phrases.count(listed, lines, ("en", "tr"), ignore_case=True)["phrases"]
    assert [(row["output"], row["expected"], row["missing_in"]) for row in found] == [
        (2, 3, [3]),
        (0, 1, [1]),
    ]


def test_by_line_a_surplus_hides_no_miss_elsewhere():
    lines = [("engine", "", "Motor Motor"), ("engine", "", "x"), ("engineer", "", "Ingenieur")]
    found = phrases.count(terminology.read(["engine\tMotor"], "list"), lines, ("en", "de"), False)
    assert (found["expected"], found["clipped_f1"], found["line_f1"]) == (2, 1, 0.5)


def test_a_non_translation_is_a_copy_that_the_table_translates():
    sources, targets = (
        ["house", "house", "obama", "obama", "", "3rd"],
        ["haus", "house", "obama", "er", "ja", "3."],
    )
    links = np.array([9, 1, 4, 4, 7, 2])
    finder = Finder(Entries(sources, targets, links, links), {"house", "obama", "rare"})
    source = "House Obama rare Xylo 3rd , house".split()
    assert finder.find(source, "Das House , Obama Xylo 3rd HOUSE".split()) == [(2, "House", "haus")]
    assert finder.find(["house"], ["Haus"]) == []
    found = finder.summary()
    assert (found["clean_share"], found["non_translation_share"]) == (1 / 2, 1 / 8)
    assert (found["not_in_table"], found["oov"], found["oov_share"]) == (1, 1, 1 / 8)
    assert (found["table_entries"], found["self_entry_share"]) == (5, 2 / 5)


def test_words_are_matched_at_most_as_often_as_the_reference_has_them():
    reference = differences.Reference([["a", "b", "a", "c"]], [["X", "Y", "Z", "Y"]])
    one, other = reference.matched([["a", "b", "b", "d"]]), reference.matched([["c", "a"]])
    assert reference.recall_by_tag(one) == [1 / 2, 1, 0]
    frequency = {"a": 1000, "b": 5, "c": 9}
    assert reference.f1_by_frequency(one, frequency) == [*[None] * 5, 1 / 2, None, None, 2 / 3]
    assert differences.better_ngrams(one.ngrams, other.ngrams) == []
    ahead = differences.better_ngrams(one.ngrams + one.ngrams, other.ngrams)
    assert [row["ngram"] for row in ahead] == ["a b", "b"]
