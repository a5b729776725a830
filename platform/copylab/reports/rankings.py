"""The report on a ranking: one table, and then the tests and where the systems differ."""

from collections.abc import Iterator
from typing import Any

from copylab.errors import counted
from copylab.reports import scores
from copylab.reports.document import Column, Figure, Form, Point, Report, Series, Table, columns
from copylab.reports.wording import Summary

_DRAWN = 6  # systems in a figure
_FEW_LINES = 100
_BANDS: dict[str, tuple[str, str, str, Form]] = {
    "frequency": (
        "f1_by_frequency",
        "Word F1 by frequency",
        "Occurrences in {frequent_in}",
        "share",
    ),
    "tag": ("recall_by_tag", "Word recall by tag", "Tag in the reference", "share"),
    "length": ("bleu_by_length", "BLEU by sentence length", "Tokens in the reference", "score"),
}


def _column(metric: str, heading: str | None = None) -> Column:
    form: Form = "score" if metric in scores.METRICS else "number"
    return Column(heading or scores.METRICS.get(metric, metric), form)


def _rank(system: Summary) -> str:
    first, last = system["rank_range"] or [system["rank"]] * 2
    return f"{first}" if first == last else f"{first}-{last}"


def table(summary: Summary) -> Table:
    systems, ranking = summary["systems"], summary["metric"]
    cells: list[tuple[Column, list[Any]]] = [
        (Column("translation"), [scores.marked(system) for system in systems])
    ]
    if summary["metrics"]:
        cells.insert(0, (Column("rank"), [_rank(system) for system in systems]))
    for metric in sorted(summary["metrics"], key=lambda metric: metric != ranking):
        cells.append((_column(metric), [system[metric] for system in systems]))
        if metric == ranking:
            ends = (system[f"{metric}_interval"] for system in systems)
            cells.append((_column(metric, "±"), [(high - low) / 2 for low, high in ends]))
        if metric == ranking and summary["baseline"]:
            tests = {p["translation"]: p for p in summary["pairs"] if p["metric"] == metric}
            tested = [tests.get(system["translation"], {}) for system in systems]
            heading = "change" if metric in summary["lower_is_better"] else "gain"
            cells.append((_column(metric, heading), [test.get("difference") for test in tested]))
            cells.append((Column("p", "p"), [test.get("p_corrected") for test in tested]))
    if "copy_ratio" in systems[0]:
        shown = (
            {"copies": "copy_ratio"} if summary["unreferenced"] else {"wrong": "copy_error_rate"}
        )
        for heading, key in (shown | {"recall": "copy_recall"}).items():
            cells.append((Column(heading, "share"), [system[key] for system in systems]))
        if summary["unreferenced"]:
            copied = [system["sentence_copies"] for system in systems]
            cells.append((Column("untranslated lines", "count"), copied))
    headings, values = zip(*cells, strict=True)
    rows = list(zip(*values, strict=True))
    title = f"{counted(len(systems), 'translation')} of {summary['corpus']}"
    return Table(
        "ranking",
        title,
        headings,
        rows,
        " ".join(_explanations(summary)),
        small_print=_notes(summary),
    )


def _notes(summary: Summary) -> list[str]:
    return [*scores.signatures([summary]), *scores.caveats(summary["systems"])]


def _explanations(summary: Summary) -> Iterator[str]:
    if summary["metrics"]:
        yield f"± is half the 95% interval of {summary['samples']:,} bootstrap samples."
    if pairs := len(summary["pairs"]) // max(len(summary["metrics"]), 1):
        corrected = f", corrected for {pairs} comparisons" * (pairs > 1)
        if summary["baseline"]:
            yield f"p is two-sided, against {summary['baseline']}{corrected}."
        else:
            yield f"A range has the ranks that paired tests leave open at p ≤ 0.05{corrected}."
    if summary["metrics"] and summary["lines"] < _FEW_LINES:
        yield f"With {counted(summary['lines'], 'line')}, the bootstrap is too sure of itself."
    if not summary["metrics"]:
        yield "The order is by recall, and says nothing of quality: the source itself would lead."
    if "copy_ratio" in summary["systems"][0]:
        yield (
            "Copies is the share of output tokens that are in the source."
            if summary["unreferenced"]
            else "Wrong is the share of copies that the reference lacks, and recall the share of "
            "the reference's copies that are made."
        )
    if summary["estimate"]:
        yield "Without a reference, recall is an estimate, which expects the source's proper nouns."


def _seeds(summary: Summary) -> Table:
    metrics = summary["metrics"]
    return Table(
        "seeds",
        "Mean and standard deviation over seeds",
        [
            *columns(system="text", seeds="count"),
            *(
                c
                for m in metrics
                for c in (
                    _column(m),
                    Column("sd", "fine score" if m in scores.METRICS else "number"),
                )
            ),
        ],
        [
            [
                group["group"],
                len(group["translations"]),
                *(group[m][key] for m in metrics for key in ("mean", "sd")),
            ]
            for group in summary["groups"]
        ],
    )


def _tests(summary: Summary) -> Table:
    keys = ("translation", "other", "difference", "interval", "p", "p_corrected")
    return Table(
        "tests",
        "Every paired test",
        columns(
            metric="text",
            translation="text",
            other="text",
            difference="signed",
            interval="signeds",
            p="p",
            corrected_p="p",
        ),
        [
            [_column(pair["metric"]).heading, *(pair[key] for key in keys)]
            for pair in summary["pairs"]
        ],
        "The 95% intervals are corrected too, for the comparisons in one metric.",
        in_terminal=False,
    )


def _bands(summary: Summary, baseline: str) -> Iterator[Table | Figure]:
    systems = summary["systems"]
    drawn = sorted(systems, key=lambda system: system["translation"] != baseline)[:_DRAWN]
    for name, (key, title, axis, form) in _BANDS.items():
        axis = axis.format(frequent_in=summary["train"] or "the reference")
        bands = [(at, label, n) for at, (label, n) in enumerate(summary["bands"][name]) if n]
        if not bands:
            continue
        yield Figure(
            f"by-{name}",
            title,
            axis,
            title.partition(" by ")[0],
            [
                Series(
                    s["translation"], [Point(x, s[key][band[0]]) for x, band in enumerate(bands)]
                )
                for s in drawn
            ],
            f"The table has all {len(systems)} translations." * (len(systems) > _DRAWN),
            "category",
            form == "share",
            [label for _, label, _ in bands],
            in_terminal=False,
            bars=True,
        )
        sizes = ", ".join(f"{label}: {count:,}" for _, label, count in bands)
        yield Table(
            f"by-{name}",
            title,
            [Column("translation"), *(Column(label, form) for _, label, _ in bands)],
            [[s["translation"], *(s[key][at] for at, _, _ in bands)] for s in systems],
            f"{axis}. The reference's {'sentences' if name == 'length' else 'tokens'} are {sizes}.",
            in_terminal=False,
        )


def _ngrams(summary: Summary, baseline: str) -> Iterator[Table]:
    for number, system in enumerate(summary["systems"], 1):
        name = system["translation"]
        rows = [[name, *row.values()] for row in system["better_ngrams"]]
        rows += [[baseline, *row.values()] for row in system["worse_ngrams"]]
        yield Table(
            f"ngrams-{number}",
            f"N-grams that {name} or {baseline} gets right more often",
            [Column("better"), Column("n-gram"), *columns(its_matches="count", the_others="count")],
            rows,
            in_terminal=False,
        )


def ranking(_: str, summary: Summary) -> Report:
    parts: list[Table | Figure] = [table(summary), _seeds(summary), _tests(summary)]
    if "bands" in summary:
        baseline = summary["baseline"] or summary["systems"][0]["translation"]
        parts += [*_bands(summary, baseline), *_ngrams(summary, baseline)]
    title = f"Ranking by {_column(summary['metric']).heading.replace('_', ' ')}"
    return Report(title, _notes(summary), parts)


def tested(summary: Summary, name: str) -> dict[str, Any]:
    """What a ranking adds to a translation's scores."""
    [system] = (s for s in summary["systems"] if s["translation"] == name)
    against = {
        pair["metric"]: {key: pair[key] for key in ("difference", "interval", "p", "p_corrected")}
        for pair in summary["pairs"]
        if pair["translation"] == name
    }
    intervals = {key: value for key, value in system.items() if key.endswith("_interval")}
    return intervals | {
        "baseline": summary["baseline"],
        "against_baseline": against or None,
    }
