import tracemalloc
from collections import Counter, deque
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from copylab.arrays.ragged import Ragged
from copylab.copying import contexts
from copylab.copying.bootstrap import Bootstrap, Table, estimate
from copylab.copying.categories import Categorizer, Counts
from copylab.copying.grid import CASINGS, Grid
from copylab.copying.templates import Context, Draw, Template
from copylab.copying.thresholds import thresholds
from copylab.text.tagging import tagset
from copylab.text.tokenizing import Tokenizer

VOCABULARY = [",", "Mr", "the", "June", "Obama"]
tokens = st.tuples(st.sampled_from(VOCABULARY), st.sampled_from(["PROPN", "NOUN"]), st.booleans())
batches = st.lists(
    st.lists(st.lists(tokens, max_size=9), min_size=1, max_size=5), min_size=1, max_size=3
)


def as_text(sentences):
    ids = Ragged.from_rows([[VOCABULARY.index(token) for token, *_ in line] for line in sentences])
    flat = [token for line in sentences for token in line]
    tags = np.array([tagset.ALL.index(tag) for _, tag, _ in flat], int)
    return contexts.Text(ids, np.array([copied for *_, copied in flat], bool), tags)


@given(batches, st.integers(1, 3), st.integers(1, 2))
def test_frequent_contexts_equal_their_plain_twin(batches, min_seen, min_types):
    texts = [as_text(batch) for batch in batches]
    bigrams = contexts.frequent_bigrams(lambda: [text.ids for text in texts], min_seen, min_types)
    studied = contexts.Contexts(bigrams, np.array([len(token) >= 3 for token in VOCABULARY]))
    seen, copied, types = studied.count(texts)
    found = {}
    for number in np.flatnonzero((seen >= min_seen) & (types >= min_types)):
        first, second, tag = studied.describe(number)
        found[f"{VOCABULARY[first]} {VOCABULARY[second]}", tag] = (
            seen[number],
            types[number],
            copied[number],
        )
    twin = plain.contexts(line for batch in batches for line in batch)
    assert found == {key: n for key, n in twin.items() if n[0] >= min_seen and n[1] >= min_types}


@pytest.mark.parametrize(
    ("preset", "pairs", "expected"),
    [
        ("paper", 100, (1000, 500, 150, 1000)),
        ("scaled", 16_000_000, (1000, 500, 150, 1000)),
        ("scaled", 2_000_000, (250, 125, 75, 250)),
        ("scaled", 1_000, (20, 20, 10, 10)),
    ],
)
def test_thresholds(preset, pairs, expected):
    assert thresholds(preset, pairs) == expected


@pytest.mark.parametrize(
    ("in_training", "in_test", "category"),
    [
        ((10, 7), (1, 0), "observed-copy"),
        ((10, 3), (1, 1), "observed-non-copy"),
        ((10, 5), (1, 1), None),
        ((9, 9), (1, 1), None),
        ((0, 0), (10, 7), "novel-copy"),
        ((0, 0), (1, 0), "novel-non-copy"),
        ((0, 0), (2, 1), None),
    ],
)
def test_categories(in_training, in_test, category):
    assert Categorizer(10)(Counts(*in_training), Counts(*in_test)) == category


def drawn(sentences, size, seed=1):
    draw = Draw(size, 100, seed)
    for sentence in sentences:
        draw.add(np.array(sentence, np.int32), 2)
    return draw


def test_templates_are_distinct_and_do_not_depend_on_the_order_of_the_corpus():
    words = [f"w{n}" for n in range(100)]
    sentences = [[0, 1, name, end] for end in range(60) for name in (70, 71)]
    one, reordered, reseeded = (
        drawn(*given).templates(words, "NUM", "en")
        for given in ((sentences, 50), (sentences[::-1], 50), (sentences, 50, 2))
    )
    assert len(set(one)) == 50
    assert one == reordered != reseeded
    assert all(template.text.startswith("w0 w1 [NUM] w") for template in one)


def test_boilerplate_is_measured():
    boilerplate = [[0, 1, 2, *range(10, 20), end] for end in (30, 31)] + [[0, 1, 3, 10, 40]] * 2
    draw = drawn([*boilerplate, [0, 1, 2]], 50)
    assert draw.near_duplicates(0.7) == 3 / 4
    assert draw.neighbours([str(n) for n in range(50)]) == {"10": 0.8, "</s>": 0.2}


def grid(templates, words, casings=("natural",), cells=2):
    made = [
        Context(
            f"c{n} Mr",
            "PROPN",
            1,
            1,
            1,
            [Template.of([f"c{n}", "Mr"], after.split(), "PROPN", "en") for after in templates],
        )
        for n in range(cells)
    ]
    return Grid(made, {"PROPN": words}, Tokenizer("en"), casings, seed=1)


@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 60))
def test_a_sample_is_balanced_and_is_the_start_of_any_larger_one(templates, words, budget):
    listed = {"a": [f"A{n}" for n in range(words)], "b": [f"B{n}" for n in range(words)]}
    probed = grid([f"t{n}" for n in range(templates)], listed)
    whole, sample = ([item.segment.text for item in islice(probed, n)] for n in (None, budget))
    assert len(set(whole)) == len(whole) == probed.size == 4 * templates * words
    assert sample == whole[:budget]
    cells = Counter(text[:7] for text in sample).values()
    assert max(cells) - min(cells) <= 1
    in_one_cell = [text.split() for text in sample if text.startswith("c0 Mr A")]
    for part, size in ((2, words), (3, templates)):
        assert len({tokens[part] for tokens in in_one_cell}) == min(size, len(in_one_cell))


def test_a_word_that_is_there_already_or_does_not_survive_is_skipped():
    probed = grid(["met Obama .", ". it"], {"a": ["Obama", "June"]}, cells=1)
    assert [item.segment.text for item in probed] == ["c0 Mr June met Obama."]
    assert probed.skipped == 3


def test_a_template_that_no_word_survives_is_tried_only_once():
    hopeless = Context(
        "long @-@", "PROPN", 1, 1, 1, [Template.of(["long", "@-@"], [], "PROPN", "en")]
    )
    probed = Grid([hopeless], {"PROPN": {"a": ["A", "B", "C"]}}, Tokenizer("en"), ["natural"], 1)
    assert list(probed) == []
    assert (probed.skipped, probed.unusable) == (3, 2)


def test_casings_come_together():
    probed = grid(["is here", "and BAKER"], {"a": ["Baker"]}, casings=list(CASINGS), cells=1)
    assert [(i.word, i.segment.keep_case) for i in probed] == [
        ("baker", "baker"),
        ("Baker", "Baker"),
        ("BAKER", "BAKER"),
    ]
    assert [cased("Işık", "tr") for cased in CASINGS.values()] == ["ışık", "Işık", "IŞIK"]
    assert [cased("İzmir", "tr") for cased in CASINGS.values()] == ["izmir", "İzmir", "İZMİR"]


def test_memory_does_not_grow_with_the_grid():
    probed = grid([f"t{n}" for n in range(2_000)], {"a": [f"A{n}" for n in range(5_000)]})
    deque(islice(probed, 10), 0)
    tracemalloc.start()
    deque(islice(probed, 500), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert probed.size == 20_000_000
    assert peak < 1_000_000


def simulated(seed, slope, contexts=30, words=30):
    """Words and contexts each have an effect of their own, so the sentences are not independent."""
    chance = np.random.default_rng(seed)
    rates = chance.uniform(size=contexts)
    own = chance.uniform(-0.1, 0.1, (contexts, 1)) + chance.uniform(-0.2, 0.2, words)
    sentences = np.full((contexts, words), 10)
    return Table(sentences, chance.binomial(sentences, 0.35 + slope * rates[:, None] + own)), rates


def test_the_line_is_that_of_least_squares():
    table, rates = simulated(1, 0.3)
    intercepts, slopes = Bootstrap(table.sentences, 100, 1).line(table, rates)
    expected = np.polyfit(rates, table.copied.sum(axis=1) / table.sentences.sum(axis=1), 1)
    assert [slopes[0], intercepts[0]] == pytest.approx(expected)


def test_intervals_hold_the_truth_about_19_times_in_20():
    held = Counter()
    for seed in range(200):
        table, rates = simulated(seed, 0.3)
        bootstrap = Bootstrap(table.sentences, 300, seed)
        for truth, values in (
            (0.5, bootstrap.share(table)),
            (0.3, bootstrap.line(table, rates)[1]),
        ):
            low, high = estimate(values)[1]
            held[truth] += low <= truth <= high
    assert all(180 <= count <= 199 for count in held.values()), held
