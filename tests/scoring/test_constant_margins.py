"""The paired test where samples hardly differ, and where rounding could decide."""

import numpy as np
import pytest

from copylab.runtime.work import no_progress
from copylab.scoring import ranking
from support import write_lines

SAMPLES = 1000
LEAST = 1 / (SAMPLES + 1)


def ranked(*scores):
    measured = {"m": ranking.averaged([np.array(one, float) for one in scores], False)}
    systems, pairs = ranking.test(len(scores), measured, None, SAMPLES, 1, no_progress)
    return ranking.ranked(systems, pairs, "m", False, True), pairs


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1, 1e9, 1e98])
@pytest.mark.parametrize("noise", [0, 1e-13, 1e-10, 1e-6])
def test_winning_every_line_by_one_margin_is_significant(scale, noise):
    worse, wobble = np.random.default_rng(1).random((2, 21))
    systems, [pair] = ranked(worse * scale, (worse + 0.1 + noise * wobble) * scale)
    assert pair["p"] == pair["p_corrected"] == LEAST
    assert [end / scale for end in pair["interval"]] == pytest.approx([-0.1, -0.1], abs=1e-5)
    assert [(one["place"], one["rank_range"]) for one in systems] == [(1, [1, 1]), (0, [2, 2])]


def test_a_constant_margin_leaves_the_other_tests_as_they_are():
    one, other = np.random.default_rng(2).random((2, 50))
    _, [alone] = ranked(one, other)
    _, [beside, *_] = ranked(one, other, one + 0.3)
    assert beside["p_corrected"] == alone["p"] > 0.05


def test_scores_that_differ_only_by_rounding_tie():
    systems, [pair] = ranked([0.1 + 0.2] * 20, [0.3] * 20)
    assert (pair["difference"], pair["p"]) == (0, 1)
    assert [(one["rank"], one["rank_range"]) for one in systems] == [(1, [1, 2])] * 2


@pytest.mark.parametrize("lines", [30, 70, 100, 110])
def test_an_error_as_large_as_the_difference_always_counts(lines):
    """Four lines are better. The expected p is worked out in whole numbers."""
    worse = np.arange(lines) % 3 == 0
    better = worse + (np.arange(lines) < 4) * 1
    drawn = (np.random.default_rng(1).integers(lines, size=(SAMPLES, lines)) < 4).sum(axis=1)
    _, [pair] = ranked(better, worse)
    assert pair["p"] == pair["p_corrected"] == (1 + (abs(drawn - 4) >= 4).sum()) / (SAMPLES + 1)
    assert (pair["interval"][0] > 0) == (pair["p"] <= 0.05)


def test_one_line_shows_nothing():
    systems, [pair] = ranked([100], [0])
    assert (pair["difference"], pair["p"], pair["p_corrected"]) == (100, 1, 1)
    assert [one["rank_range"] for one in systems] == [[1, 2]] * 2


@pytest.mark.slow
def test_bleu_100_beats_bleu_0(lab):
    right = write_lines("right", [f"a b c d {n}" for n in range(21)])
    wrong = write_lines("wrong", ["z z z z z"] * 21)
    found = lab.compare(
        [wrong, right], langs="en-de", source=wrong, reference=right, scores_only=True
    ).summary
    assert [pair["p_corrected"] for pair in found["pairs"]] == [LEAST] * 4
    ranks = [(one["translation"], one["rank_range"]) for one in found["systems"]]
    assert ranks == [("right", [1, 1]), ("wrong", [2, 2])]
