from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from copylab.reports.tuning import iterations_needed
from copylab.runtime.work import no_progress
from copylab.systems.interface import Hypothesis
from copylab.tuning import loop, mert, pro
from copylab.tuning.lists import Accumulator, normalized

PLANTED = normalized(np.array([2, -1, 0.5, 0, 1]))
REFERENCE = list("abcdefghijklmnopqrstuvwxyzABCD")


def made_up(random, count):
    """The better that the planted weights like a hypothesis, the more of its words are right."""
    features = random.normal(size=(count, len(PLANTED)))
    right = np.rint(15 + 10 * features @ PLANTED).clip(0, 30).astype(int)
    return [
        Hypothesis(REFERENCE[:n] + ["?"] * (30 - n), row, [], [])
        for n, row in zip(right, features.tolist(), strict=True)
    ]


def accumulated(lists):
    seen = Accumulator([REFERENCE] * len(lists))
    for at, found in enumerate(lists):
        seen.add(at, found)
    return seen


@pytest.mark.parametrize("tuner", ["pro", "mert"])
def test_planted_weights_are_recovered(tuner):
    random, sizes = np.random.default_rng(1), []
    space = [made_up(random, 120) for _ in range(50)]

    def decode(sentences, weights, size):
        sizes.append(size)
        for at in sentences:
            yield sorted(space[at], key=lambda h: -np.dot(h.features, weights))[:size]

    pairs = [(at, REFERENCE) for at in range(50)]
    options = {"tuner": tuner, "iterations": 5, "seed": 1, "progress": no_progress}
    tune = partial(loop.tune, decode, pairs, [0, 1, 1, 1, 0], **options)
    first, *_, last = whole = [*tune(checkpoint=Path("whole.npz"))]
    assert last.weights == pytest.approx(PLANTED, abs=0.04)
    assert last.bleu > first.bleu + 20
    assert sizes == [50, 100, 150, 200, 1]
    sizes.clear()
    for stop in (2, 3, 5, 5):
        assert [*islice(tune(checkpoint=Path("stopped.npz")), stop)] == whole[:stop]
    assert sizes == [50, 100, 150, 200, 1]  # no iteration was decoded twice


def test_the_sizes_of_the_lists_are_the_papers():
    sizes = [loop.nbest_size(iteration) for iteration in (1, 8, 9, 10, 11, 20)]
    assert sizes == [50, 400, 150, 350, 150, 350]
    assert [iterations_needed([5, 9.95, 9, 10], percent) for percent in (0, 1, 50)] == [4, 2, 1]


@given(st.integers(0, 10**6))
def test_a_line_search_finds_what_trying_every_step_does(seed):
    random = np.random.default_rng(seed)
    lists = accumulated([made_up(random, 4) for _ in range(3)]).lists()
    lists.features[:, 0] = lists.features[:, 0].round()  # so that some lines are parallel
    weights, axis = random.normal(size=5), np.eye(5)[0]
    scores, slopes = lists.features @ weights, lists.features[:, 0]
    rises, runs = scores[:, None] - scores, slopes - slopes[:, None]
    crossings = rises[runs != 0] / runs[runs != 0]
    best = max(
        lists.bleu(weights + (step + side) * axis) for step in crossings for side in (-1e-5, 1e-5)
    )
    bleu, step = mert.Search(lists).along(0, scores)
    assert (bleu, lists.bleu(weights + step * axis)) == pytest.approx((best, best))


def test_pro_takes_the_widest_pairs_of_those_that_differ_enough():
    def scored(right, feature):
        return Hypothesis(REFERENCE[:right] + ["?"] * (30 - right), [feature], [], [])

    wide, narrow = [scored(30, 7), scored(20, 3), scored(5, 1)], [scored(30, 1), scored(29, 2)]
    seen = accumulated([wide, narrow])
    seen.add(0, wide)
    lists = seen.lists()
    assert lists.offsets.tolist() == [0, 3, 5]
    assert pro.sample(lists, np.random.default_rng(1)).tolist() == [[6]] * 50
    theirs = BLEU(smooth_method="add-k", effective_order=True).sentence_score(
        " ".join(wide[1].words), [" ".join(REFERENCE)]
    )
    assert pro.sentence_bleu(lists.statistics)[1] == pytest.approx(
        theirs.score / 100 * np.exp(-1 / 30)
    )
