import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from copylab.ragged import Ragged
from copylab.selection import coverage, fda, random
from copylab.selection.budget import Budget
from copylab.selection.ngrams import Ngrams
from copylab.text.tokenizing import Tokenizer

texts = st.lists(st.lists(st.sampled_from("abcdef"), max_size=7), min_size=1, max_size=12)


def side(text):
    return Tokenizer("en", tokenized=True).side([" ".join(line) for line in text])


def features(text, order):
    return Ngrams(side(text).ids, side(text).vocabulary, order)


def rank(pool, test, order=3, budget=None, **settings):
    pool, wanted = side(pool), features(test, order)
    found = wanted.occurrences(pool.ids.mapped(wanted.word_ids(pool.vocabulary)))
    return fda.rank(
        found, pool.ids.lengths, wanted.orders, budget or Budget(), fda.Settings(**settings)
    )


@given(
    pool=texts,
    test=texts,
    order=st.integers(1, 4),
    i=st.sampled_from([0, 1, 2]),
    length=st.sampled_from([-1, 0, 1]),
    d=st.sampled_from([1, 0.5]),
    c=st.sampled_from([0, 2]),
    s=st.sampled_from([0, 0.5, 1]),
)
def test_fda_ranks_as_its_plain_twin(pool, test, order, i, length, d, c, s):
    expected = plain.fda(pool, test, order, i, length, d, c, s)
    ranking = rank(
        pool,
        test,
        order,
        idf_exponent=i,
        length_exponent=length,
        decay=d,
        decay_exponent=c,
        sentence_exponent=s,
    )
    assert ranking.indexes.tolist() == [line for line, _ in expected]
    assert ranking.log_scores.tolist() == pytest.approx([score for _, score in expected], abs=1e-9)


def test_fda_by_hand():
    # W = 6. C(a) = 3, C(b) = 1, C(a b) = 1.
    ranking = rank(["ax", "ab", "a", "y"], ["ab"])
    first = (math.log(2) + math.log(6) + 2 * math.log(6)) / 2
    assert ranking.indexes.tolist() == [1, 2, 0]
    assert np.exp(ranking.log_scores) == pytest.approx([first, math.log(2) / 2, math.log(2) / 8])


def test_scores_below_the_smallest_double_keep_their_order():
    pool = ["a" * 3 + "x" * (line % 7) for line in range(40)]
    expected = plain.fda(pool, ["a"], 1, 1, 1, 1e-30, 0, 1)
    ranking = rank(pool, ["a"], 1, decay=1e-30)
    assert ranking.log_scores[-1] < -5000
    assert ranking.indexes.tolist() == [line for line, _ in expected]


def test_ties_go_to_the_lower_line():
    assert rank(["x", "ab", "ab", "ab"], ["ab"]).indexes.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("budget", "taken"), [(Budget(words=4), 2), (Budget(words=5), 3), (Budget(sentences=1), 1)]
)
def test_the_sentence_that_crosses_the_budget_is_included(budget, taken):
    assert len(rank(["ax"] * 5, ["a"], budget=budget).indexes) == taken
    assert len(random.rank(np.array([2] * 5), budget, seed=1).indexes) == taken


def test_a_random_sample_is_seeded_and_skips_empty_lines():
    lengths = np.array([0, 1] * 50)
    one, again, other = (random.rank(lengths, Budget(), seed).indexes for seed in (1, 1, 2))
    assert one.tolist() == again.tolist() != other.tolist()
    assert sorted(one) == list(range(1, 100, 2))


@given(train=texts, test=texts)
def test_coverage_equals_its_plain_twin(train, test):
    measured = coverage.measure(features(test, 5), [side(train).ids], side(train).vocabulary)
    assert measured.shares == [plain.coverage(train, test, n) for n in range(1, 6)]


@given(st.lists(st.tuples(st.lists(st.integers(0, 9)), st.booleans()), min_size=1))
def test_ragged_rows_behave_as_lists(lines):
    ragged = Ragged.from_rows([row for row, _ in lines])
    kept = ragged.where(np.array([keep for _, keep in lines]))
    assert [row.tolist() for row in kept] == [row for row, keep in lines if keep]
    assert ragged.sums().tolist() == [sum(row) for row, _ in lines]
