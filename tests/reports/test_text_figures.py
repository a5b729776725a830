import math

import pytest

from copylab.reports import curves
from copylab.reports.document import Figure, Point, Series
from copylab.reports.text_figures import figure_lines


def drawn(figure, width=80, height=12, chosen=None):
    lines = figure_lines(figure, width, height, chosen)
    return ["".join(part for part, _ in line).rstrip() for line in lines]


def curve(*series, **options):
    named = [Series(f"s{n}", [Point(*xy) for xy in points]) for n, points in enumerate(series)]
    return Figure("f", "F", "x", "y", named, x_axis="count", y_is_share=False, **options)


def test_shares_are_bars_with_their_values_and_intervals():
    points = [Point(1, 1.0, [0.8, 1.0]), Point(2, 0.25, [0.1, 0.4])]
    figure = Figure("f", "F", "subwords", "copied", [Series("upper", points)], x_axis="count")
    assert drawn(figure, chosen=points[1]) == [
        f"subwords  {' ' * 40}  copied   95% interval",
        f"  1       {'#' * 40}  100.0%  80.0 to 100.0",
        f"@ 2       {'#' * 10}{'.' * 30}   25.0%   10.0 to 40.0",
    ]


def test_a_scatter_is_binned_and_a_bar_is_a_weighted_mean():
    points = [Point(0, 0.1, weight=30), Point(0.24, 0.5, weight=10), Point(1, 0.9)]
    series = [Series("names", points, line=[]), Series("nouns", [Point(0.25, 0)], line=[])]
    lines = drawn(Figure("f", "F", "rate", "copied", series, points_are="contexts"))
    assert [[word for word in line.split() if word.strip("#.")] for line in lines] == [
        ["rate", "copied", "range", "contexts"],
        ["names"],
        ["0-25%", "20.0%", "10.0", "to", "50.0", "2"],
        ["75-100%", "90.0%", "-", "1"],
        ["nouns"],
        ["25-50%", "0.0%", "-", "1"],
    ]


def test_a_line_chart_puts_points_at_their_ticks():
    assert drawn(curve([(0, 0), (20, 0)], [(0, 4), (10, 2)]), 24, 9) == [
        "y   - s0   o s1",
        "4 +ooo",
        "  |   ooooo",
        "2 +        ooo",
        "  |",
        "0 +---------------------",
        "  ++---------+---------+",
        "   0        10        20",
        "                       x",
    ]


@pytest.mark.parametrize("width", [1, 24, 40, 80])
@pytest.mark.parametrize(
    "points",
    [[], [(1, 5)], [(1, 0), (2, 0)], [(1, math.nan), (2, 1e-7), (3e9, -1e12)], [(1, math.inf)]],
)
def test_any_curve_stays_in_its_box(points, width):
    lines = drawn(curve(points, points[:1]), width)
    assert len(lines) <= 12
    assert all(len(line) <= width and line.isascii() for line in lines)


def test_a_curve_is_cut_at_the_limit_of_x():
    lines = drawn(curve([(0, 0), (10, 1), (1_000, 50)], x_limit=10))
    assert (lines[1].split()[0], lines[-2].split()[-1]) == ("1", "10")


def test_the_losses_of_two_runs_share_the_first_figure():
    one = {"speed": [(1, 9)], "valid_bleu": [(2, 7)], "valid_loss": [(2, 4)], "loss": [(1, 5)]}
    figures = curves.training({3: one, 4: {"loss": [(1, 6)]}})
    assert [figure.name for figure in figures] == ["loss", "bleu", "speed"]
    assert [(series.label, series.points[0].y) for series in figures[0].series] == [
        ("run 3 loss", 5),
        ("run 3 valid_loss", 4),
        ("run 4 loss", 6),
    ]
