"""Reports on what a corpus copies: Tables 1, 4, 5 and 6 of Knowles and Koehn."""

from copylab.errors import counted
from copylab.reports import wording
from copylab.reports.document import Column, Report, Table, columns
from copylab.reports.wording import Summary

_SIDES = ("source", "target")
_MOST_COPIES = 5
_EXTREMES = 5
_CONTEXT_COLUMNS = columns(tag="text", context="text", seen="count", words="count", copied="share")


def labels(name: str, summary: Summary) -> Report:
    sides = Table(
        "copy-rates",
        "Copied tokens",
        columns(
            side="text",
            tokens="count",
            eligible="count",
            copied="count",
            of_eligible="share",
            of_all="share",
        ),
        [
            [
                side,
                *(
                    summary[side][key]
                    for key in ("tokens", "eligible", "copied", "rate", "rate_of_all")
                ),
            ]
            for side in _SIDES
        ],
    )
    counts = summary["pairs_by_copies"]
    grouped = [
        *enumerate(counts[:_MOST_COPIES]),
        (f"{_MOST_COPIES} or more", sum(counts[_MOST_COPIES:])),
    ]
    per_sentence = Table(
        "copies-per-pair",
        "Copies in a pair",
        columns(copies="text", pairs="count", share="share"),
        [[copies, pairs, pairs / summary["pairs"]] for copies, pairs in grouped if pairs],
    )
    origins = Table(
        "copy-rates-by-origin",
        "Eligible tokens copied, by origin",
        columns(origin="text", pairs="count", source="share", target="share"),
        [
            [row["origin"], row["pairs"], *(row[side]["rate"] for side in _SIDES)]
            for row in summary["origins"]
            if row["pairs"]
        ],
    )
    notes = (
        [f"Left out as homographs: {', '.join(summary['exclude'])}"] if summary["exclude"] else []
    )
    parts = [sides, per_sentence, *([origins] if len(origins.rows) > 1 else [])]
    return Report(f"Copies in {name}: {counted(summary['pairs'], 'pair')}", notes, parts)


def tags(name: str, summary: Summary) -> Report:
    table = Table(
        "copies-by-tag",
        "Copied tokens by tag",
        columns(tag="text", eligible="count", copied="count", rate="share", of_all_copies="share"),
        [
            [row[key] for key in ("pos", "eligible", "copied", "rate", "share_of_copies")]
            for row in summary["tags"]
        ],
    )
    return Report(f"Copies in the {summary['side']} of {name}", [wording.method(summary)], [table])


def contexts(name: str, summary: Summary) -> Report:
    rows = [
        [row[key] for key in ("pos", "context", "seen", "types", "rate")]
        for row in summary["contexts"]
    ]
    extremes = []
    for pos in summary["counts"]:
        own = [row for row in rows if row[0] == pos]
        extremes += own[:_EXTREMES] + own[_EXTREMES:][-_EXTREMES:]
    parts = [
        Table(
            "context-counts",
            "Contexts by tag",
            columns(tag="text", contexts="count"),
            list(summary["counts"].items()),
        ),
        Table(
            "context-extremes",
            "The most and the least copy-prone contexts",
            _CONTEXT_COLUMNS,
            extremes,
            "The view frequent_contexts has them all.",
        ),
        Table("contexts", "All contexts", _CONTEXT_COLUMNS, rows, in_terminal=False),
    ]
    notes = [wording.method(summary)] + (
        [] if rows else ["To find any, lower --min-seen and --min-types."]
    )
    return Report(f"Contexts in the {summary['side']} of {name}", notes, parts)


def categories(name: str, summary: Summary) -> Report:
    table = Table(
        "word-categories",
        "Word types by category",
        [Column("tag"), Column("category"), Column("words", "count"), Column("commonest")],
        [
            [row["pos"], row["category"], row["words"], " ".join(row["examples"])]
            for row in summary["categories"]
        ],
        f"Novel means absent from {summary['train']}. The view word_categories has the words.",
    )
    return Report(f"The words of {summary['test']}", [wording.method(summary)], [table])
