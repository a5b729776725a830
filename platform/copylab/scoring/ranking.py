"""Ranking systems, with intervals and tests, from their sentences' statistics."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.work import Progress
from copylab.scoring import formulas, significance
from copylab.scoring.formulas import Metric

Row = dict[str, Any]


class Measured(NamedTuple):
    metric: Metric
    statistics: Sequence[Array]  # for each system, a row a sentence


def averaged(scores: Sequence[Array], lower_is_better: bool) -> Measured:
    """For a metric that is the mean of its sentence scores."""
    statistics = [np.column_stack([values, np.ones(len(values))]) for values in scores]
    return Measured(Metric(formulas.mean, slice(None), lower_is_better), statistics)


def test(
    systems: Sequence[Row],
    measured: Mapping[str, Measured],
    baseline: int | None,
    samples: int,
    seed: int,
    progress: Progress,
) -> list[Row]:
    """Give each system its scores and intervals, and compare it with the baseline or all others."""
    if not measured:
        return []
    places = range(len(systems))
    pairs = (
        [*combinations(places, 2)]
        if baseline is None
        else [(at, baseline) for at in places if at != baseline]
    )
    joined = np.hstack([rows for one in measured.values() for rows in one.statistics], dtype=float)
    sums = np.vstack(
        [joined.sum(axis=0), significance.resampled_sums(joined, samples, seed, progress)]
    )
    compared, start = [], 0
    for name, (metric, statistics) in measured.items():
        end = start + len(systems) * statistics[0].shape[1]
        scores, start = metric.formula(sums[:, start:end].reshape(len(sums), len(systems), -1)), end
        for at, system in enumerate(systems):
            system[name] = float(scores[0, at])
            system[f"{name}_interval"] = significance.interval(scores[1:, at])
        tests = significance.compare(scores[0], scores[1:], pairs)
        compared += [{"metric": name, "places": p} | t for p, t in zip(pairs, tests, strict=True)]
    return compared


def ranked(
    systems: Sequence[Row],
    pairs: Sequence[Row],
    metric: str,
    lower_is_better: bool,
    all_pairs: bool,
) -> list[Row]:
    """Best first. Where all pairs were tested, each gets the ranks that the tests leave it."""
    sign = -1 if lower_is_better else 1
    merits = [sign * (system[metric] or 0) for system in systems]
    tests = [pair for pair in pairs if pair["metric"] == metric]
    ranges = [[1, len(systems)] for _ in systems]
    for pair in tests:
        if pair["p_corrected"] <= significance.LEVEL:
            worse, better = sorted(pair["places"], key=merits.__getitem__)
            ranges[worse][0] += 1
            ranges[better][1] -= 1
    rows = [
        system
        | {"rank": 1 + sum(other > merit for other in merits)}
        | {"rank_range": between if tests and all_pairs else None}
        for system, merit, between in zip(systems, merits, ranges, strict=True)
    ]
    return sorted(rows, key=lambda row: row["rank"])
