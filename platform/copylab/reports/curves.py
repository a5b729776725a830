"""The curves that both reports and the browser show: those of training, and those of coverage."""

from collections.abc import Mapping, Sequence

from copylab.reports.document import Figure, Point, Series

Curves = Mapping[str, Sequence[tuple[int, float]]]  # for each metric, its steps and values

_LOSSES = ("loss", "valid_loss")
_NAMES = {"loss": ("loss", "Loss"), "valid_bleu": ("bleu", "Validation BLEU")}  # file and title


def training(runs: Mapping[int, Curves]) -> list[Figure]:
    """One figure for each metric of the runs. The two losses share the first."""
    metrics = {"loss" if name in _LOSSES else name for curves in runs.values() for name in curves}
    figures = []
    for metric in sorted(metrics, key=lambda name: (name != "loss", "valid" not in name, name)):
        series = [
            Series(
                f"run {run} {name}" if len(runs) > 1 else name, [Point(*p) for p in curves[name]]
            )
            for run, curves in runs.items()
            for name in (_LOSSES if metric == "loss" else [metric])
            if name in curves
        ]
        name, title = _NAMES.get(metric, (metric, metric))
        steps = "updates" if "loss" in metrics else "iterations"
        figures.append(Figure(name, title, steps, title, series, x_axis="count", y_is_share=False))
    return figures


def coverage(
    measure: str, order: int, curves: Sequence[tuple[str, Sequence[int], Sequence[float]]]
) -> Figure:
    """`measure` is "scov" or "tcov". A curve is a label, numbers of words, and their shares."""
    return Figure(
        f"{measure.lower()}-by-budget",
        f"{measure.upper()} of {order}-grams, as lines are taken in their order",
        "source words taken",
        f"{measure.upper()}, n = {order}",
        [
            Series(label, [Point(0, 0), *map(Point, words, shares)])
            for label, words, shares in curves
        ],
        x_axis="count",
        in_terminal=False,
    )
