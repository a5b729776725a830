"""Reports on what a corpus copies: Tables 1, 4, 5 and 6 of Knowles and Koehn."""

from typing import Final

from copylab.errors import counted
from copylab.model.shares import marked
from copylab.reports import wording
from copylab.reports.document import Column, Report, Table, columns
from copylab_schemas.summaries import copies as summaries

_SIDES: Final = ("source", "target")
_MOST_COPIES = 5
_EXTREMES = 5
_CONTEXT_COLUMNS = columns(tag="text", context="text", seen="count", words="count", copied="share")


def _rate(rates: summaries.CopyRates, *, show_count: bool = False) -> float | None:
    return marked(rates["rate"], rates["eligible"], show_count=show_count)


def _counts_and_rates(rates: summaries.CopyRates) -> list[float | None]:
    of_all = marked(rates["rate_of_all"], rates["tokens"], show_count=False)
    return [rates["tokens"], rates["eligible"], rates["copied"], _rate(rates), of_all]


def labels(name: str, summary: summaries.LabelsSummary) -> Report:
    sides = Table(
        "copy-rates",
        "Copied tokens",
        [
            *columns(side="text", tokens="count", eligible="count", copied="count"),
            *(Column(whole, "share", "copy rate") for whole in ("of eligible", "of all")),
        ],
        [[side, *_counts_and_rates(summary[side])] for side in _SIDES],
        f"A token is eligible if it has at least {counted(summary['min_characters'], 'character')}."
        + " A Chinese character counts as two." * summary.get("chinese_characters", False)
        + " It is copied if it occurs equally often on both sides of its sentence pair.",
    )
    counts = summary["pairs_by_copies"]
    grouped = [
        *enumerate(counts[:_MOST_COPIES]),
        (f"{_MOST_COPIES} or more", sum(counts[_MOST_COPIES:])),
    ]
    per_sentence = Table(
        "copies-per-pair",
        "Sentence pairs by their number of copied tokens",
        columns(copies="text", pairs="count", share="share"),
        [[copies, pairs, pairs / summary["pairs"]] for copies, pairs in grouped if pairs],
    )
    origins = Table(
        "copy-rates-by-origin",
        "Copy rate of eligible tokens, by origin",
        columns(origin="text", pairs="count", source="share", target="share"),
        [
            [row["origin"], row["pairs"], *(_rate(row[side], show_count=True) for side in _SIDES)]
            for row in summary["origins"]
            if row["pairs"]
        ],
    )
    excluded = ", ".join(summary["exclude"])
    notes = [f"Left out as homographs: {excluded}"] if excluded else []
    parts = [sides, per_sentence, *([origins] if len(origins.rows) > 1 else [])]
    return Report(f"Copies in {name}: {counted(summary['pairs'], 'pair')}", notes, parts)


def tags(name: str, summary: summaries.TagCountsSummary) -> Report:
    table = Table(
        "copies-by-tag",
        "Copied tokens by tag",
        columns(tag="text", eligible="count", copied="count", rate="share", of_all_copies="share"),
        [
            [row["pos"], row["eligible"], row["copied"], _rate(row), row["share_of_copies"]]
            for row in summary["tags"]
        ],
    )
    notes = [wording.TAGGERS[summary["tagger"]]]
    return Report(f"Copies in the {summary['side']} of {name}", notes, [table])


def contexts(name: str, summary: summaries.ContextsSummary) -> Report:
    rows = [[c["pos"], c["context"], c["seen"], c["types"], c["rate"]] for c in summary["contexts"]]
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
            "The contexts with the highest and the lowest copy rates",
            _CONTEXT_COLUMNS,
            extremes,
            "A context is the two tokens before a word. Words: how many different words follow it. "
            "The SQL view frequent_contexts lists all contexts.",
        ),
        Table("contexts", "All contexts", _CONTEXT_COLUMNS, rows, in_terminal=False),
    ]
    notes = [wording.method(summary)]
    if not rows:
        notes.append("No context is frequent enough. Try a lower --min-seen or --min-types.")
    return Report(f"Contexts in the {summary['side']} of {name}", notes, parts)


def categories(name: str, summary: summaries.CategoriesSummary) -> Report:
    table = Table(
        "word-categories",
        "Word types by category",
        columns(tag="text", category="text", words="count", most_frequent="text"),
        [
            [row["pos"], row["category"], row["words"], " ".join(row["examples"])]
            for row in summary["categories"]
        ],
        f"A novel word is absent from {summary['train']}. The SQL view word_categories "
        "lists the words.",
    )
    return Report(f"The words of {summary['test']}", [wording.method(summary)], [table])
