"""The report on tuning: Figures 2 and 3 of Biçici (2018), for any number of runs."""

from collections.abc import Mapping, Sequence

from copylab.reports.document import Column, Figure, Point, Report, Series, Table, columns
from copylab_schemas.summaries.systems import SystemSummary

_DISTANCES = (0, 0.5, 1, 2, 5)  # in percent of the best score


def iterations_needed(bleu: Sequence[float], percent: float) -> int:
    return next(at for at, score in enumerate(bleu, 1) if score >= max(bleu) * (1 - percent / 100))


def tuning(systems: Mapping[str, SystemSummary]) -> Report:
    curves = {f"{name} ({s['tuner'].upper()})": s["tuning_bleu"] for name, s in systems.items()}
    scores = Figure(
        "tuning",
        "Development BLEU in tuning",
        "Iteration",
        "Tokenised BLEU",
        [
            Series(label, [Point(*at) for at in enumerate(bleu, 1)])
            for label, bleu in curves.items()
        ],
        "Iteration 1 has the starting weights.",
        "count",
        y_is_share=False,
    )
    needed = Figure(
        "tuning-iterations",
        "Iterations needed to come near the best score",
        "Distance from the run's best score",
        "Iterations",
        [
            Series(label, [Point(x, iterations_needed(bleu, d)) for x, d in enumerate(_DISTANCES)])
            for label, bleu in curves.items()
        ],
        y_is_share=False,
        x_axis="category",
        categories=[f"{distance}%" for distance in _DISTANCES],
        bars=True,
    )
    table = Table(
        "tuning",
        "Tuning",
        [
            *columns(system="text", start="fine score", best="fine score"),
            Column("iterations to within 1%", "count"),
        ],
        [[label, b[0], max(b), iterations_needed(b, 1)] for label, b in curves.items()],
    )
    weights = Table(
        "weights",
        "The best weights",
        [Column("feature"), *(Column(name, "signed") for name in systems)],
        [
            [feature, *(s["weights"].get(feature) for s in systems.values())]
            for feature in dict.fromkeys(f for s in systems.values() for f in s["weights"])
        ],
    )
    return Report("Tuning", parts=[table, scores, needed, weights])
