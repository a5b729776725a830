"""Reports on probes: Figures 1 to 4 and Table 3 of Knowles and Koehn."""

from collections.abc import Iterable, Iterator, Sequence

from copylab.errors import counted
from copylab.reports import wording
from copylab.reports.document import Column, Figure, Point, Report, Series, Table, columns
from copylab.reports.wording import Summary

_FEW_POINTS = 20
_INTERVAL = "95% interval"
_BOOTSTRAP = "Intervals come from a bootstrap over words and contexts."
_SHARE = [Column("sentences", "count"), Column("copied", "share"), Column(_INTERVAL, "shares")]


def _share(row: Summary) -> list[object]:
    return [row["sentences"], row["share"], row["interval"]]


def _points(rows: Iterable[Summary], x: str) -> list[Point]:
    return [Point(row[x], row["share"], row["interval"]) for row in rows if row[x] is not None]


def _by_tag(groups: Sequence[Summary]) -> Iterator[tuple[str, list[Summary]]]:
    for pos in dict.fromkeys(group["pos"] for group in groups):
        yield pos, [group for group in groups if group["pos"] == pos]


def _notes(summary: Summary) -> list[str]:
    size = (
        f"{counted(summary['sentences'], 'sentence')} of a grid of {summary['grid']:,}, from "
        f"{counted(summary['words'], 'word')} and {counted(summary['contexts'], 'context')}. "
        f"Training figures are from {summary['train']}. "
        f"{summary['skipped']:,} sentences were skipped."
    )
    return [size, wording.method(summary), *wording.stand_in(summary)]


def _outcomes(summary: Summary, groups: Iterable[tuple[str, Summary]]) -> Table:
    rows = [(label, group["outcomes"]) for label, group in groups]
    title = "What became of the words that were not copied"
    return wording.outcomes("outcomes", title, rows, wording.links(summary))


def contexts(name: str, summary: Summary) -> Report:
    def label(group: Summary) -> str:
        return wording.category(group["category"], summary)

    groups = summary["categories"]
    figures = [
        Figure(
            f"contexts-{pos}",
            f"{pos} words copied, by how copy-prone the context is",
            f"The context's copy rate in {summary['train']}",
            "Copied by the system",
            [
                Series(label(g), _points(g["points"], "rate"), _points(g["line"], "rate"))
                for g in own
            ],
            "A point is a context. The line is a least-squares fit, with its 95% interval.",
        )
        for pos, own in _by_tag(groups)
        if any(point["rate"] is not None for group in own for point in group["points"])
    ]
    shares = Table(
        "copied-by-category",
        "Copying by category",
        [*columns(tag="text", category="text", words="count"), *_SHARE],
        [[g["pos"], label(g), g["words"], *_share(g)] for g in groups],
    )
    slopes = Table(
        "slopes",
        "The effect of context",
        [
            *columns(tag="text", category="text", contexts="count", slope="signed"),
            Column(_INTERVAL, "signeds"),
        ],
        [[g["pos"], label(g), g["contexts"], g["slope"], g["slope_interval"]] for g in groups],
        "A slope is the rise in the share copied, from a context that never copies in training to "
        f"one that always does. {_BOOTSTRAP}"
        + " There is none where the contexts are too rare in training to have rates, or where "
        "their rates are within 10 points of each other." * any(g["slope"] is None for g in groups),
    )
    outliers = Table(
        "outliers",
        "Outlying contexts",
        columns(
            context="text",
            category="text",
            copied="share",
            line="share",
            duplicates="share",
            followed_by="text",
        ),
        [
            [
                f"{row['context']} [{row['pos']}]",
                label(row),
                *(row[key] for key in ("share", "expected", "near_duplicates")),
                "  ".join(f"{token} {share:.0%}" for token, share in row["neighbours"].items()),
            ]
            for row in summary["outliers"]
        ],
        "Duplicates is the share of templates that are repeated or nearly so, as boilerplate is.",
    )
    points = Table(
        "points",
        "Each context",
        [
            *columns(
                tag="text", category="text", context="text", seen="count", in_training="share"
            ),
            *_SHARE,
        ],
        [
            [g["pos"], label(g), p["context"], p["seen"], p["rate"], *_share(p)]
            for g in groups
            for p in g["points"]
        ],
        "Here only the words are resampled.",
        in_terminal=sum(len(group["points"]) for group in groups) <= _FEW_POINTS,
    )
    outcomes = _outcomes(summary, ((f"{g['pos']} {label(g)}", g) for g in groups))
    parts: list[Table | Figure] = [*figures, shares, slopes, outcomes, outliers, points]
    return Report(f"Context probe {name} of {summary['system']}", _notes(summary), parts)


def casing(name: str, summary: Summary) -> Report:
    groups = summary["casings"]
    figures = [_casing_figure(pos, own, summary) for pos, own in _by_tag(groups)]
    shares = Table(
        "copied-by-casing",
        "Copying by casing",
        [*columns(tag="text", casing="text"), *_SHARE, Column("subwords", "number")],
        [[g["pos"], g["casing"], *_share(g), g["mean_subwords"]] for g in groups],
        _BOOTSTRAP,
    )
    differences = Table(
        "casing-differences",
        "The effect of casing",
        [*columns(tag="text", casing="text", less_natural="signed"), Column(_INTERVAL, "signeds")],
        [
            [g["pos"], g["casing"], g["difference"], g["difference_interval"]]
            for g in groups
            if g["casing"] != "natural"
        ],
        "The difference in the share copied, for the same words in the same templates.",
    )
    by_subwords = Table(
        "copied-by-subwords",
        "Copying by casing and number of subwords",
        [*columns(tag="text", casing="text", subwords="count", words="count"), *_SHARE],
        [
            [g["pos"], g["casing"], r["subwords"], r["words"], *_share(r)]
            for g in groups
            for r in g["by_subwords"]
        ],
        in_terminal=False,
    )
    outcomes = _outcomes(summary, ((f"{g['pos']} {g['casing']}", g) for g in groups))
    parts: list[Table | Figure] = [*figures, shares, differences, outcomes, by_subwords]
    return Report(f"Casing probe {name} of {summary['system']}", _notes(summary), parts)


def _casing_figure(pos: str, groups: list[Summary], summary: Summary) -> Figure:
    named = f"casing-{pos}", f"{pos} words copied, by casing ({wording.novel(summary)})"
    note = "Bars are 95% intervals."
    if any(group["by_subwords"] for group in groups):
        series = [Series(g["casing"], _points(g["by_subwords"], "subwords")) for g in groups]
        note += " Words of over 10 subwords count as 10."
        return Figure(*named, "Subwords", "Copied by the system", series, note, "count")
    points = [Point(at, group["share"], group["interval"]) for at, group in enumerate(groups)]
    return Figure(
        *named,
        "Casing",
        "Copied by the system",
        [Series("all words", points)],
        f"{note} The system shows no subwords.",
        "category",
        categories=[group["casing"] for group in groups],
    )
