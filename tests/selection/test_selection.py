import math
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

import plain
from copylab.arrays.ragged import Ragged
from copylab.runtime.threads import Threads
from copylab.runtime.work import no_progress
from copylab.scoring.tokens import bleu
from copylab.selection import bounds, coverage, cross_entropy, fda, greedy, parfda, random
from copylab.selection.budget import Budget
from copylab.selection.ngrams import Ngrams
from copylab.selection.overlap import HeldOut
from copylab.text.tokenizing import Tokenizer

lines = st.lists(st.sampled_from("abcdef"), max_size=7)
texts = st.lists(lines, min_size=1, max_size=12)


def side(text):
    return Tokenizer("en", tokenized=True).side([" ".join(line) for line in text])


def features(text, order):
    return Ngrams(side(text).ids, side(text).vocabulary, order)


def sentences(pool, test, order, targets=None):
    pool, wanted = side(pool), features(test, order)
    found = wanted.occurrences(pool.ids.mapped(wanted.word_ids(pool.vocabulary)))
    return fda.Sentences(found, pool.ids.lengths, targets and side(targets).ids), wanted


def rank(pool, test, order=3, budget=None, targets=None, shards=1, workers=1, **settings):
    whole, wanted = sentences(pool, test, order, targets)
    dealt = parfda.deal(len(pool), shards, seed=1)
    with tempfile.TemporaryDirectory() as folder, closing(Threads(workers)) as threads:
        spooled = parfda.Shards(Path(folder), dealt, shards, len(wanted))
        spooled.add(parfda.split(whole, dealt, shards, len(wanted)))
        budget, settings = budget or Budget(), fda.Settings(**settings)
        return spooled.rank(wanted.orders, budget, settings, threads, no_progress)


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


@given(
    pairs=st.lists(st.tuples(lines, lines), min_size=3, max_size=14),
    test=texts,
    shards=st.integers(1, 3),
    beta=st.sampled_from([0, 0.5, 1, 2]),
    d=st.sampled_from([0.5, 1e-200]),
    size=st.integers(1, 9),
)
def test_parfda_ranks_as_its_plain_twin(pairs, test, shards, beta, d, size):
    pool, targets = map(list, zip(*pairs, strict=True))
    dealt, merged = parfda.deal(len(pool), shards, seed=1), []
    for shard in range(shards):
        own = np.flatnonzero(dealt == shard).tolist()
        ranked = plain.fda(pool, test, 2, 1, 1, d, 0, 1, beta, targets, own)
        merged += ranked[: math.ceil(size / shards)]
    expected = sorted(merged, key=lambda pair: (-round(pair[1], 9), pair[0]))[:size]
    found = rank(pool, test, 2, Budget(sentences=size), targets, shards, target_decay=beta, decay=d)
    assert found.indexes.tolist() == [line for line, _ in expected]
    assert found.log_scores.tolist() == pytest.approx([score for _, score in expected], abs=1e-9)


@pytest.mark.parametrize("shards", [1, 3])
def test_rounds_threads_and_growing_tables_change_nothing(monkeypatch, shards):
    chance = Random(1)
    pool, targets, test = (
        [chance.choices("abcdefghijklmnop", k=chance.randint(0, 9)) for _ in range(size)]
        for size in (120, 120, 12)
    )
    given = {"targets": targets, "shards": shards, "target_decay": 1}
    alone = rank(pool, test, **given)
    for name, value in (("_PART_LINES", 25), ("_AT_LEAST", 6), ("_IN_SAMPLE", 2)):
        monkeypatch.setattr(greedy, name, value)
    together = rank(pool, test, workers=3, **given)
    assert together.indexes.tolist() == alone.indexes.tolist()
    assert together.log_scores.tolist() == alone.log_scores.tolist()
    if shards == 1:
        expected = plain.fda(pool, test, 3, 1, 1, 0.5, 0, 1, 1, targets)
        assert alone.indexes.tolist() == [line for line, _ in expected]


def test_shards_are_even_seeded_and_set_by_the_pools_size():
    one, again, other = (parfda.deal(100, 3, seed).tolist() for seed in (1, 1, 2))
    assert one == again != other
    assert sorted(Counter(one).values()) == [33, 33, 34]
    assert [parfda.shards_for(n) for n in (1, 2_500_000, 2_500_001, 25_000_000)] == [1, 1, 2, 10]


@given(text=texts, other=texts, order=st.integers(1, 5))
def test_features_are_found_and_spelt_as_plain_ngrams(text, other, order):
    (found, *_), wanted = sentences(other, text, order)
    spelt = wanted.spelt(np.arange(len(wanted))).to_pylist()
    counts = Counter(" ".join(gram) for line in text for gram in plain.ngrams(line, order))
    assert dict(zip(spelt, wanted.counts.tolist(), strict=True)) == counts
    for line, own in zip(other, found, strict=True):
        grams = (" ".join(gram) for gram in plain.ngrams(line, order))
        assert sorted(spelt[feature] for feature in own) == sorted(g for g in grams if g in counts)


@given(wanted=texts, sample=texts, pool=texts, order=st.integers(1, 4))
def test_cross_entropy_difference_equals_its_plain_twin(wanted, sample, pool, order):
    known = {w for w, count in Counter(w for line in wanted for w in line).items() if count > 1}
    both = side(sample + pool)
    in_sample = np.arange(len(both.ids)) < len(sample)
    score = cross_entropy.Scorer(
        side(wanted).ids, side(wanted).vocabulary, both.ids.where(in_sample), both.vocabulary, order
    )
    expected = [
        plain.cross_entropy(line, sample, known, order)
        - plain.cross_entropy(line, wanted, known, order)
        for line in pool
    ]
    assert score(both.ids.where(~in_sample)).tolist() == pytest.approx(expected, abs=1e-9)


@given(pool=texts, held=st.lists(texts, max_size=2))
def test_overlap_is_equality_of_tokens(pool, held):
    held_out = HeldOut([(side(t).ids, side(t).vocabulary) for t in held], side(pool).vocabulary)
    assert list(held_out.found_in(side(pool).ids)) == [
        (index, number, text.index(own) + 1)
        for index, own in enumerate(pool)
        for number, text in enumerate(held)
        if own and own in text
    ]


@given(st.lists(st.tuples(lines, lines), min_size=1, max_size=6))
def test_bleu_of_token_ids_is_sacrebleus(pairs):
    outputs, references = ([[ord(w) for w in line] for line in s] for s in zip(*pairs, strict=True))
    written, wanted = ([" ".join(line) for line in s] for s in zip(*pairs, strict=True))
    theirs = BLEU(tokenize="none").corpus_score(written, [wanted]).score
    assert bleu(Ragged.from_rows(outputs), Ragged.from_rows(references)) == pytest.approx(theirs)


def test_a_bound_is_the_bleu_of_references_with_so_many_tokens_lost():
    references = Ragged.from_rows([range(20)] * 600)
    none, fifth, whole = bounds.bounds(references, [1, 0.81, 0], bleu, seed=1)
    # 0.19 of 20 is rounded to 4, and an n-gram survives if they all fall outside it.
    surviving = [math.comb(20 - n, 4) / math.comb(20, 4) for n in range(1, 5)]
    assert fifth.mean == pytest.approx(100 * math.prod(surviving) ** 0.25, abs=0.2)
    assert fifth.least < fifth.mean < fifth.most
    assert (none.mean, whole.mean) == pytest.approx((100, 0))
    assert bounds.combined([0.9, 0.4]) == pytest.approx([0.9, 0.6])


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
