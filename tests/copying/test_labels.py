from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from copylab.arrays.ragged import Ragged
from copylab.copying.labels import Labeller
from copylab.copying.statistics import Tally
from copylab.text.owners import NO_OWNER, find_owners

sentences = st.lists(st.sampled_from(["in", "Rom", "rom", "Union", "2016", "was", "."]), max_size=8)


def numbered(pairs):
    vocabulary = sorted({token for pair in pairs for side in pair for token in side})
    return vocabulary, tuple(
        Ragged.from_rows([[vocabulary.index(token) for token in line] for line in side])
        for side in zip(*pairs, strict=True)
    )


def label(pairs, languages=("en", "de"), **options):
    vocabulary, sides = numbered(pairs)
    sides[0].values.flags.writeable = False  # as Arrow gives a side, unless it is empty
    source, target = Labeller(vocabulary, languages, **options)(*sides)
    return [[s.tolist(), t.tolist()] for s, t in zip(source, target, strict=True)]


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6))
def test_labels_equal_their_plain_twin(pairs):
    assert label(pairs) == [plain.copy_labels(*pair) for pair in pairs]


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6))
def test_the_tally_counts_what_plain_counters_do(pairs):
    vocabulary, sides = numbered(pairs)
    labeller, labels = Labeller(vocabulary, ("en", "de")), [plain.copy_labels(*p) for p in pairs]
    tally = Tally(labeller.eligible, 2)
    tally.add(sides, labeller(*sides), np.arange(len(pairs), dtype=np.int32) % 2)
    for side, name in enumerate(("source", "target")):
        tokens = [
            (line % 2, token, is_copied)
            for line, pair in enumerate(pairs)
            for token, is_copied in zip(pair[side], labels[line][side], strict=True)
        ]
        seen, copied = Counter(t for _, t, _ in tokens), Counter(t for _, t, c in tokens if c)
        assert tally.seen[side].tolist() == [seen[token] for token in vocabulary]
        assert tally.copied[side].tolist() == [copied[token] for token in vocabulary]
        for origin, rates in enumerate(tally.origins(["even", "odd"])):
            own = [(len(token) >= 3, c) for o, token, c in tokens if o == origin]
            expected = [len(own), sum(e for e, _ in own), sum(c for _, c in own)]
            assert [rates[name][key] for key in ("tokens", "eligible", "copied")] == expected
    by_copies = np.bincount([sum(source) for source, _ in labels])
    assert tally.pairs_by_copies.tolist() == by_copies.tolist()


@pytest.mark.parametrize(
    ("source", "target", "options", "copied"),
    [
        ("Obama in Rome", "Obama in Rom", {}, ["Obama"]),
        ("June in June", "June im Juni", {}, []),
        ("Hotel", "hotel", {}, []),
        ("it was Bonn", "was Bonn", {"homographs": {"was"}}, ["Bonn"]),
        ("in EU", "in EU", {"min_characters": 2}, ["in", "EU"]),
        ("in İzmir", "İzmir'de", {"languages": ("en", "tr")}, ["İzmir"]),
        ("in 2019", "2019’da", {"languages": ("en", "tr")}, ["2019"]),
        ("in İzmir", "İzmir'de", {}, []),
    ],
)
def test_the_definition(source, target, options, copied):
    [(labels, _)] = label([(source.split(), target.split())], **options)
    assert [token for token, flag in zip(source.split(), labels, strict=True) if flag] == copied


@pytest.mark.parametrize(
    ("surfaces", "tokens", "owners"),
    [
        (["the", "Bis", "hnu"], ["The", "Bishnu"], [0, 1, 1]),
        (["", "do", "n", "'", "t."], ["don", "'t", "."], [0, 0, 0, 1, 1]),
        (["a", "@-@", "b", "c"], ["a-b", "c"], [0, 0, 0, 1]),
        ([">>x<<", "a"], ["a"], [NO_OWNER, 0]),
        (["cro"], ["cropped", "text"], [0]),
    ],
)
def test_subwords_find_their_tokens(surfaces, tokens, owners):
    assert find_owners(surfaces, tokens) == owners
