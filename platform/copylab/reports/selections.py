"""Reports on selections: Tables 1, 2 and 9 of Biçici, and why a sentence was taken."""

from collections.abc import Iterator, Sequence

from copylab.errors import counted
from copylab.model.records import COVERAGE_ORDER
from copylab.reports.document import Column, Figure, Point, Report, Series, Table, columns
from copylab.reports.wording import Summary

_MEASURES = ("scov", "tcov")
_CURVE_ORDER = 2  # as in the paper's Table 1
_CAVEAT = (
    "These are a heuristic, and no true bounds: the paper's apply a coverage of types to tokens, "
    "and subword systems write words that they never saw. A system above one need not have had "
    "more data."
)


def _label(summary: Summary, summaries: Sequence[Summary]) -> str:
    several_tests = len({other["test"] for other in summaries}) > 1
    return f"{summary['train']} on {summary['test']}" if several_tests else summary["train"]


def _shares(summaries: Sequence[Summary], name: str, title: str, suffix: str) -> Table:
    orders = [Column(f"n = {n}", "coverage") for n in range(1, COVERAGE_ORDER + 1)]
    rows = [
        [_label(summary, summaries), measure.upper(), *summary[measure + suffix]]
        for measure in _MEASURES
        for summary in summaries
        if summary[measure]
    ]
    headings = [*columns(data="text", side="text"), *orders]
    return Table(name, title, headings, rows, in_terminal=not suffix)


def _curves(summaries: Sequence[Summary]) -> Iterator[Figure]:
    for measure in _MEASURES:
        series = [
            Series(
                _label(s, summaries),
                [
                    Point(0, 0),
                    *map(Point, s["curve"]["words"], s["curve"][measure][_CURVE_ORDER - 1]),
                ],
            )
            for s in summaries
            if s[measure]
        ]
        sizes = [one.points[-1].x for one in series]
        if series:
            # Beside a whole pool, a selection's curve would be a sliver.
            shown = [size for size in sizes if size <= 3 * min(sizes)]
            yield Figure(
                f"{measure}-by-budget",
                f"{measure.upper()} of {_CURVE_ORDER}-grams, as lines are taken in their order",
                "Words taken",
                measure.upper(),
                series,
                x_axis="count",
                x_limit=max(shown),
                in_terminal=False,
            )


def _bounds(summary: Summary, summaries: Sequence[Summary]) -> Iterator[Table | Figure]:
    found = {(row["basis"], row["orders"], row["n"]): row for row in summary["bounds"]}
    kinds = list(dict.fromkeys((basis, orders) for basis, orders, _ in found))
    orders = sorted({n for *_, n in found})
    name = "bounds" if len(summaries) == 1 else f"bounds-{summaries.index(summary) + 1}"
    title = f"BLEU bounds from the lowercased TCOV of {_label(summary, summaries)}"
    labels = {kind: f"by {kind[0]}, {kind[1]} n" for kind in kinds}
    rows = [
        [labels[kind], figure, *(found[*kind, n][key] * scale for n in orders)]
        for kind in kinds
        for figure, key, scale in (("TCOV, %", "tcov", 100), ("BLEU", "bleu", 1))
    ]
    headings = [
        Column("coverage"),
        Column("figure"),
        *(Column(f"n = {n}", "score") for n in orders),
    ]
    yield Table(name, title, headings, rows, _CAVEAT)
    yield Figure(
        name,
        title,
        "n",
        "BLEU of lowercased tokens",
        [
            Series(
                labels[kind],
                [Point(n, found[*kind, n]["bleu"], found[*kind, n]["range"]) for n in orders],
            )
            for kind in kinds
        ],
        f"Bars span the repeats, and each grey line is a system. {_CAVEAT}",
        "count",
        y_is_share=False,
        levels=[(row["translation"], row["bleu"]) for row in summary["systems"]],
        in_terminal=False,
    )


def coverage(summaries: Sequence[Summary]) -> Report:
    sizes = Table(
        "training-data",
        "Training data",
        [
            *columns(data="text", lines="count", source_words="count", target_words="count"),
            Column("TCOV 2", "coverage"),
        ],
        [
            [
                _label(s, summaries),
                s["train_lines"],
                s["source_words"],
                s["target_words"],
                s["tcov"] and s["tcov"][1],
            ]
            for s in summaries
        ],
    )
    parts: list[Table | Figure] = [
        sizes,
        _shares(summaries, "coverage", "Distinct n-grams that are covered", ""),
        _shares(
            summaries, "coverage-by-tokens", "Occurrences of n-grams that are covered", "_by_tokens"
        ),
        *_curves(summaries),
    ]
    bounded = [summary for summary in summaries if "bounds" in summary]
    parts += [part for summary in bounded for part in _bounds(summary, summaries)]
    systems = {row["translation"]: row["bleu"] for summary in bounded for row in summary["systems"]}
    parts.append(
        Table(
            "systems",
            "The test set's translations",
            columns(translation="text", BLEU="score"),
            sorted(systems.items(), key=lambda row: -row[1]),
            "As in the bounds, this BLEU is of lowercased tokens, against the first reference.",
        )
    )
    steered = [_label(summary, summaries) for summary in summaries if summary["transductive"]]
    notes = [f"Transductive, as selected for this text: {', '.join(steered)}."] if steered else []
    tests, trains = (
        ", ".join(dict.fromkeys(s[key] for s in summaries)) for key in ("test", "train")
    )
    return Report(f"Coverage of {tests} by {trains}", notes, parts)


def overlap(summary: Summary) -> Iterator[str]:
    for row in summary["overlap"]:
        if row["in_pool"]:
            verb = "is" if row["selected"] == 1 else "are"
            fate = f"{row['selected']:,} of those {verb} selected; --exclude-overlap prevents that."
            if summary["excluded"]:
                fate = "They are left out."
            elif not row["selected"]:
                fate = "None is selected."
            yield (
                f"The pool holds {counted(row['sentences'], 'sentence')} of {row['corpus']}, in "
                f"{counted(row['in_pool'], 'line')}. {fate}"
            )


def why(found: Summary, top: int | None = None) -> Report:
    place = f"line {found['line']:,} of the pool"
    place += f", in shard {found['shard']} of {found['shards']}" if found["shards"] > 1 else ""
    score = f"Log score {found['log_score']:.4f}"
    if found["log_target_factor"] is not None:
        score += f": {found['log_source_score']:.4f} from the source"
        score += f", {found['log_target_factor']:+z.4f} from target decay"
    features = found["features"]
    rest = features[top:] if top else []
    table = Table(
        "features",
        "The features that paid for it",
        columns(
            feature="text",
            share="share",
            occurrences="count",
            in_pool="count",
            taken_before="count",
        ),
        [
            [row[key] for key in ("feature", "share", "occurrences", "in_pool", "taken_before")]
            for row in features[:top]
        ],
        f"{len(rest):,} more have {sum(row['share'] or 0 for row in rest):.1%}." if rest else "",
    )
    notes = [text for text in (found["source"], found["target"], f"{score}.") if text]
    return Report(f"Rank {found['rank']:,} of {found['selection']}: {place}", notes, [table])
