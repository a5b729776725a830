"""Reports on selections: Tables 1, 2 and 9 of Biçici, and why a sentence was selected."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from copylab.errors import counted
from copylab.model.records import COVERAGE_ORDER
from copylab.reports import curves
from copylab.reports.document import Column, Figure, Point, Report, Series, Table, columns
from copylab_schemas.summaries import selection
from copylab_schemas.summaries.selection import MEASURES, CoverageSummary

_SharesKey = Literal["scov", "tcov", "scov_by_tokens", "tcov_by_tokens"]

_CURVE_ORDER = 2  # as in the paper's Table 1
_CAVEAT = (
    "These bounds are a heuristic. The paper applies a coverage of types to tokens, and subword "
    "systems can write words that they never saw. So a system that scores above a bound may not "
    "have had more data."
)


def _label(summary: CoverageSummary, summaries: Sequence[CoverageSummary]) -> str:
    several_tests = len({other["test"] for other in summaries}) > 1
    return f"{summary['train']} on {summary['test']}" if several_tests else summary["train"]


def _shares(summaries: Sequence[CoverageSummary], name: str, title: str, by_tokens: bool) -> Table:
    orders = [Column(f"n = {n}", "coverage") for n in range(1, COVERAGE_ORDER + 1)]
    keys: Sequence[_SharesKey] = ("scov_by_tokens", "tcov_by_tokens") if by_tokens else MEASURES
    rows = [
        [_label(summary, summaries), key.removesuffix("_by_tokens").upper(), *shares]
        for key in keys
        for summary in summaries
        if (shares := summary[key])
    ]
    headings = [*columns(data="text", side="text"), *orders]
    return Table(name, title, headings, rows, in_terminal=not by_tokens)


def _curves(summaries: Sequence[CoverageSummary]) -> Iterator[Figure]:
    for measure in MEASURES:
        lines = [
            (_label(s, summaries), s["curve"]["words"], s["curve"][measure][_CURVE_ORDER - 1])
            for s in summaries
            if s[measure]
        ]
        if sizes := [words[-1] for _, words, _ in lines]:
            # Cut the axis, or a whole pool's curve would make a selection's too small to see.
            limit = max(size for size in sizes if size <= 3 * min(sizes))
            yield replace(curves.coverage(measure, _CURVE_ORDER, lines), x_limit=limit)


def _bounds(
    summary: CoverageSummary, summaries: Sequence[CoverageSummary]
) -> Iterator[Table | Figure]:
    found = {(row["basis"], row["orders"], row["n"]): row for row in summary["bounds"]}
    kinds = list(dict.fromkeys((basis, orders) for basis, orders, _ in found))
    orders = sorted({n for *_, n in found})
    name = "bounds" if len(summaries) == 1 else f"bounds-{summaries.index(summary) + 1}"
    title = f"BLEU bounds from the lowercased TCOV of {_label(summary, summaries)}"
    labels = {kind: f"by {kind[0]}, {kind[1]} n" for kind in kinds}
    rows = []
    for kind in kinds:
        rows.append([labels[kind], "TCOV, %", *(found[*kind, n]["tcov"] * 100 for n in orders)])
        rows.append([labels[kind], "BLEU", *(found[*kind, n]["bleu"] for n in orders)])
    by_order = [Column(f"n = {n}", "score") for n in orders]
    headings = [*columns(coverage="text", figure="text"), *by_order]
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
        f"A bar is the range over the repeats. Each grey line is a system. {_CAVEAT}",
        "count",
        y_is_share=False,
        levels=[(row["translation"], row["bleu"]) for row in summary["systems"]],
        in_terminal=False,
    )


def _sizes(summaries: Sequence[CoverageSummary]) -> Table:
    headings = columns(data="text", lines="count", source_words="count", target_words="count")
    headings.append(Column("TCOV 2", "coverage"))
    rows = []
    for s in summaries:
        sizes = s["train_lines"], s["source_words"], s["target_words"]
        rows.append([_label(s, summaries), *sizes, s["tcov"] and s["tcov"][1]])
    return Table("training-data", "Training data", headings, rows)


def coverage(summaries: Sequence[CoverageSummary]) -> Report:
    bounded = [summary for summary in summaries if "bounds" in summary]
    systems = {row["translation"]: row["bleu"] for summary in bounded for row in summary["systems"]}
    parts: list[Table | Figure] = [
        _sizes(summaries),
        _shares(summaries, "coverage", "Distinct n-grams that are covered", False),
        _shares(summaries, "coverage-by-tokens", "Occurrences of n-grams that are covered", True),
        *_curves(summaries),
        *(part for summary in bounded for part in _bounds(summary, summaries)),
        Table(
            "systems",
            "The test set's translations",
            columns(translation="text", BLEU="score"),
            sorted(systems.items(), key=lambda row: -row[1]),
            "Like the bounds, this BLEU uses lowercased tokens and the first reference.",
        ),
    ]
    selected = ", ".join(_label(s, summaries) for s in summaries if s["transductive"])
    notes = [f"Transductive (selected for this test set): {selected}."] if selected else []
    tests = ", ".join(dict.fromkeys(s["test"] for s in summaries))
    trains = ", ".join(dict.fromkeys(s["train"] for s in summaries))
    return Report(f"Coverage of {tests} by {trains}", notes, parts)


def overlap(summary: selection.SelectionSummary) -> Iterator[str]:
    for row in summary["overlap"]:
        if row["in_pool"]:
            verb = "is" if row["selected"] == 1 else "are"
            fate = f"{row['selected']:,} of those {verb} selected; --exclude-overlap prevents that."
            if summary["excluded"]:
                fate = "They are left out."
            elif not row["selected"]:
                fate = "None is selected."
            yield (
                f"The pool contains {counted(row['sentences'], 'sentence')} of {row['corpus']}, in "
                f"{counted(row['in_pool'], 'line')}. {fate}"
            )


def why(found: selection.Explanation, top: int | None = None) -> Report:
    place = f"line {found['line']:,} of the pool"
    place += f", in shard {found['shard']} of {found['shards']}" if found["shards"] > 1 else ""
    score = f"Log score {found['log_score']:.4f}"
    if found["log_target_factor"] is not None:
        score += f": {found['log_source_score']:.4f} from the source"
        score += f", {found['log_target_factor']:+z.4f} from target decay"
    features = found["features"]
    rest = features[top:] if top else []
    rest_share = sum(row["share"] or 0 for row in rest)
    counts = columns(occurrences="count", in_pool="count", taken_before="count")
    table = Table(
        "features",
        "The features that gave it its score",
        [*columns(feature="text", share="share"), *counts],
        [
            [row["feature"], row["share"], row["occurrences"], row["in_pool"], row["taken_before"]]
            for row in features[:top]
        ],
        f"The other {len(rest):,} give {rest_share:.1%} of the score." if rest else "",
    )
    notes = [text for text in (found["source"], found["target"], f"{score}.") if text]
    return Report(f"Rank {found['rank']:,} of {found['selection']}: {place}", notes, [table])
