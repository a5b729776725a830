import math
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copylab.model.pairs import Pairs, Segment
from copylab.selection.examples import candidates, feature_decay, index
from copylab.text.tokenizing import Tokenizer

METHODS = list(index.METHODS)
sentences = st.lists(st.sampled_from("abcdeA"), max_size=7).map(" ".join)
cases = given(
    pool=st.lists(sentences, max_size=14).map(lambda lines: [*lines, "y z"]),
    sentence=st.lists(st.sampled_from("abcdeAx"), max_size=7).map(" ".join),
    count=st.integers(1, 8),
)


def indexed(pairs, method, language="en", seed=1):
    sides = (Tokenizer(language).side(list(texts)) for texts in zip(*pairs, strict=True))
    usable = candidates.among([Pairs(*sides, [], np.zeros(len(pairs)))])
    with tempfile.TemporaryDirectory() as scratch:  # mapped files outlast their folder
        index.build(Path(scratch, "index"), usable, language, method, seed)
        found = index.ExampleIndex(Path(scratch, "index"))
    return lambda text, count=10: found.examples(Segment(text, Tokenizer(language)(text)), count)


def of_sources(sources, method, **options):
    return indexed([(source, "Ziel") for source in sources], method, **options)


def usable_lines(pool):
    """The words of each line that is neither empty nor a repeat."""
    words = [line.lower().split() for line in pool]
    return {at + 1: one for at, one in enumerate(words) if one and one not in words[:at]}


def ngrams(words):
    return [tuple(words[at : at + n]) for n in (1, 2, 3) for at in range(len(words) - n + 1)]


def plain_fda(pool, sentence, count):
    lines, words = usable_lines(pool), sentence.lower().split()
    counts = Counter(ngram for line in lines.values() for ngram in ngrams(line))
    total = sum(map(len, lines.values()))
    values = {f: math.log(total / counts[f]) * len(f) for f in ngrams(words) if f in counts}
    left = {line: values.keys() & ngrams(one) for line, one in lines.items() if one != words}
    chosen = []
    while len(chosen) < count and any(left.values()):
        scores = {
            line: math.log(sum(map(values.get, shared)) / math.sqrt(len(lines[line])))
            for line, shared in left.items()
            if shared
        }
        best = min(line for line in scores if scores[line] > max(scores.values()) - 1e-12)
        chosen.append((best, pytest.approx(scores[best])))
        for feature in left.pop(best):
            values[feature] /= 2
    return chosen


def plain_bm25(pool, sentence):
    lines, words = usable_lines(pool), sentence.lower().split()
    mean = sum(map(len, lines.values())) / len(lines)

    def weight(word, line):
        having, times = sum(word in one for one in lines.values()), line.count(word)
        idf = math.log(1 + (len(lines) - having + 0.5) / (having + 0.5))
        return idf * times / (times + 1.5 * (0.25 + 0.75 * len(line) / mean))

    scores = {at: sum(weight(w, one) for w in words) for at, one in lines.items() if one != words}
    return {line: score for line, score in scores.items() if score}


@cases
def test_feature_decay_chooses_as_its_plain_twin(pool, sentence, count):
    choose = of_sources(pool, "fda")
    chosen = choose(sentence, count)
    assert [(one.line, one.score) for one in chosen] == plain_fda(pool, sentence, count)
    with patch.multiple(feature_decay, _SAMPLE_STEP=1, _IN_SAMPLE=1):  # a floor, as in a large pool
        assert choose(sentence, count) == chosen


@settings(max_examples=40)
@cases
def test_bm25_chooses_the_best_by_the_plain_formula(pool, sentence, count):
    chosen, scores = of_sources(pool, "bm25")(sentence, count), plain_bm25(pool, sentence)
    best = pytest.approx(sorted(scores.values(), reverse=True)[:count], rel=1e-5)
    assert [one.score for one in chosen] == best
    assert [scores[one.line] for one in chosen] == best
    assert list(chosen) == sorted(set(chosen), key=lambda one: (-one.score, one.line))


@settings(max_examples=40)
@cases
def test_random_examples_are_distinct_and_as_many_as_the_pool_allows(pool, sentence, count):
    lines = [one.line for one in of_sources(pool, "random")(sentence, count)]
    allowed = {line for line, one in usable_lines(pool).items() if one != sentence.lower().split()}
    assert len(allowed.intersection(lines)) == len(lines)
    assert len(lines) == (min(count, len(allowed)) if sentence else 0)


def test_random_examples_depend_only_on_the_seed_and_the_sentence():
    pool, texts = [f"line {n}" for n in range(20)], [f"text {n}" for n in range(400)]
    first, again, other = (of_sources(pool, "random", seed=seed) for seed in (1, 1, 2))
    chosen = [first(text, 2) for text in texts]
    assert chosen == [again(text, 2) for text in reversed(texts)][::-1]
    assert chosen != [other(text, 2) for text in texts]
    drawn = Counter(one.line for pair in chosen for one in pair)
    assert all(20 < drawn[line] < 60 for line in range(1, 21))  # 40 are expected


def test_feature_decay_turns_to_what_is_not_covered_yet():
    pool = [
        "red fox ran",
        "red fox sat",
        "old dog too is here with us",
        "just some filler words here",
    ]
    sentence = "red fox and old dog"
    assert [one.line for one in of_sources(pool, "fda")(sentence)] == [1, 3, 2]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("language", "sentence", "variant"),
    [
        ("de", "Die Straße ist schön.", "Die Straße ist schön."),
        ("de", "Die Straße ist schön.", "DIE STRASSE IST SCHÖN."),
        ("de", "Die Straße ist schön.", " Die\u00a0Stra\u00adße  ist schön .\r"),
        ("de", "Die Straße ist schön.", unicodedata.normalize("NFD", "Die Straße ist schön.")),
        ("en", "It's “fine” today.", 'It\'s "ﬁne" today'),
        ("tr", "İzmir çok ılık.", "izmir ÇOK ILIK."),
        ("zh", "我有3只猫。", "我 有 ３ 只 猫 。"),
    ],
)
def test_a_sentence_is_never_its_own_example(method, language, sentence, variant):
    choose = of_sources([variant, f"{sentence} 42", sentence], method, language=language)
    assert [one.line for one in choose(sentence)] == [2]


@pytest.mark.parametrize("method", METHODS)
def test_empty_long_and_repeated_pairs_are_never_examples(method):
    pairs = [
        ("the cat", " "),
        ("", "die Katze"),
        ("the cat " * 101, "die Katze"),
        ("the cat sat", "x" * 2_001),
        ("the cat ", "die Katze 🐈\r"),
        ("the cat", "die Katze 🐈"),
        ("The cat.", "Der Kater."),
    ]
    assert [one[:3] for one in indexed(pairs, method)("the cat ran")] == [
        (5, "the cat", "die Katze 🐈")
    ]


@pytest.mark.parametrize("method", ["fda", "bm25"])
@pytest.mark.parametrize(
    ("language", "pool", "sentence"),
    [
        ("zh", ["今天下雨了", "他喜欢音乐"], "她也喜欢音乐吗"),
        ("th", ["วันนี้ฝนตก", "เขาชอบดนตรี"], "ฉันชอบดนตรีมาก"),
        ("hi", ["आज बारिश", "काम"], "कम काम"),
        ("tr", ["yağmur var", "IŞIK yok"], "ışık geldi"),
    ],
)
def test_words_are_found_in_any_script(method, language, pool, sentence):
    assert [one.line for one in of_sources(pool, method, language=language)(sentence)] == [2]
