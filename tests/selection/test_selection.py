import math
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

import plain
from copylab.arrays.ragged import Ragged
from copylab.runtime.threads import Threads
from copylab.runtime.work import SERIAL, no_progress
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


def rank(pool, test, order=3, budget=None, targets=None, shards=1, workers=1, **given):
    whole, wanted = sentences(pool, test, order, targets)
    dealt = parfda.deal(len(pool), shards, seed=1)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Threads(workers)) as threads,
        patch.multiple(greedy, _AT_LEAST=2, _IN_SAMPLE=2, _PART_LINES=5),  # as in a large pool
    ):
        spooled = parfda.Shards(Path(folder), dealt, shards, len(wanted))
        spooled.add(parfda.split(whole, dealt, shards, len(wanted)))
        budget = budget or Budget()
        return spooled.rank(wanted.orders, budget, fda.Settings(**given), threads, no_progress)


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
def test_threads_and_growing_tables_change_nothing(shards):
    chance = Random(1)
    pool, targets, test = (
        [chance.choices("abcdefghijklmnop", k=chance.randint(0, 9)) for _ in range(size)]
        for size in (120, 120, 12)
    )
    given = {"targets": targets, "shards": shards, "target_decay": 1}
    alone = rank(pool, test, **given)
    together = rank(pool, test, workers=3, **given)
    assert together.indexes.tolist() == alone.indexes.tolist()
    assert together.log_scores.tolist() == alone.log_scores.tolist()
    if shards == 1:
        expected = plain.fda(pool, test, 3, 1, 1, 0.5, 0, 1, 1, targets)
        assert alone.indexes.tolist() == [line for line, _ in expected]


@settings(max_examples=25)
@given(
    seed=st.integers(0, 99),
    most_features=st.sampled_from([400, 400, 400, 0]),  # above which there are floors but no sieve
    given=st.builds(
        fda.Settings,
        idf_exponent=st.floats(0, 6),
        length_exponent=st.floats(-2, 3),
        decay=st.floats(0.05, 1) | st.just(1e-30),
        decay_exponent=st.floats(0, 4),
        sentence_exponent=st.floats(0, 1.6) | st.just(9),
        target_decay=st.sampled_from([0, 0, 1, 3]),
    ),
)
def test_the_sieve_stops_no_sentence_that_a_heap_of_them_all_would_take(seed, most_features, given):
    chance = np.random.default_rng(seed)
    occurrences, targets = (
        Ragged.from_lengths(chance.zipf(1.3, sizes.sum()).astype(np.int32) % 400, sizes)
        for sizes in chance.integers(0, 30, (2, 600))
    )
    pool = fda.Sentences(occurrences, chance.integers(1, 40, 600, np.int32), targets)
    counts = np.bincount(occurrences.values, minlength=400)
    initial = given.log_initial(counts, chance.integers(1, 4, 400), 12_000)
    whole = fda.rank(pool, initial, Budget(), given)  # so small a pool has no floor
    with patch.multiple(
        greedy, _AT_LEAST=16, _IN_SAMPLE=4, _PART_LINES=400, _SIEVE_FEATURES=most_features
    ):
        sifted = fda.rank(pool, initial, Budget(), given)
    assert sifted.indexes.tolist() == whole.indexes.tolist()
    assert sifted.log_scores.tolist() == whole.log_scores.tolist()


def test_a_lone_shard_grows_when_later_sentences_are_longer():
    pool = [["a"]] * 40 + [list("abcdef")] * 40
    whole, wanted = sentences(pool, [list("abc")], 3)
    dealt = parfda.deal(len(pool), 1, seed=1)
    shards = parfda.Shards(Path("unused"), dealt, 1, len(wanted))
    for line in pool:
        shards.add(parfda.split(sentences([line], [list("abc")], 3)[0], dealt, 1, len(wanted)))
    ranking = shards.rank(wanted.orders, Budget(), fda.Settings(), SERIAL, no_progress)
    assert shards.words == whole.lengths.sum()
    assert ranking.indexes.tolist() == rank(pool, [list("abc")]).indexes.tolist()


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
