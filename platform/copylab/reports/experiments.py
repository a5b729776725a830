"""Reports on experiments: the plan, and the comparison table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import PurePath
from statistics import fmean

from copylab.reports.document import Column, Figure, Point, Report, Series, Table, columns
from copylab.reports.terminal import exact
from copylab.reports.wording import Summary

# In the order of the table. Any other is an imported metric.
_FIGURES = {
    "pairs": Column("pairs", "count"),
    "scov_2": Column("SCOV2", "coverage"),
    "tcov_2": Column("TCOV2", "coverage"),
    "best_valid_bleu": Column("dev BLEU", "score"),
    "bleu": Column("BLEU", "score"),
    "chrf": Column("chrF", "score"),
    "copy_recall": Column("recall", "share"),
    "copy_error_rate": Column("wrong", "share"),
    "f1": Column("F1", "f1"),
    "clean_share": Column("clean", "share"),
    "slope": Column("slope", "signed"),
    "share": Column("copied", "share"),
}
_MEANINGS = {
    "scov_2": "SCOV2 and TCOV2 are the test set's source and target bigrams that training has.",
    "copy_recall": "Recall and wrong are the audit's copy recall and copy error rate.",
    "slope": "Slopes are those of the first tag that was probed.",
    "share": "Shares are those of the first tag that was probed.",
}
_TITLES = {
    "translation": "Translations",
    "probe contexts": "Context probes",
    "probe casing": "Casing probes",
    "system": "Systems",
    "corpus": "Corpora",
}
_ACTIONS = {"run": "to run", "reuse": "to reuse", "done": "done already"}
_PLOTTED, _BUDGETS = ("bleu", "tcov_2"), ("words", "sentences")


def _column(key: str) -> Column:
    name, _, way = key.partition("/")
    heading, form = _FIGURES.get(name, Column(name, "number"))
    return Column(" ".join([heading, *way.split("/")]).strip(), form)


def _keys(rows: Sequence[Summary]) -> list[str]:
    places = {name: at for at, name in enumerate(_FIGURES)}
    keys = dict.fromkeys(key for row in rows for key in row["figures"])
    return sorted(keys, key=lambda key: places.get(key.partition("/")[0], len(places)))


def _leading(rows: Sequence[Summary]) -> tuple[list[Column], list[list[object]]]:
    """The columns that tell the rows apart."""
    axes = dict.fromkeys(axis for row in rows for axis in row["point"])
    labelled = not axes or len({row["label"] for row in rows}) > 1
    found = [Column(rows[0]["kind"].split()[0])] * labelled + [Column(axis) for axis in axes]
    cells = [[row["label"] for row in rows]] * labelled
    cells += [_shortened([exact(row["point"].get(axis)) for row in rows]) for axis in axes]
    return found, [*map(list, zip(*cells, strict=True))]


def _shortened(values: list[str]) -> list[str]:
    """Files go by their names, if those tell them apart."""
    names = [PurePath(value).name or value for value in values]
    return names if len(set(names)) == len(set(values)) else values


def _marks(rows: Sequence[Summary]) -> tuple[list[Column], list[list[object]], str]:
    if not any(row["transductive"] for row in rows):
        return [], [[] for _ in rows], ""
    cells: list[list[object]] = [["yes" if row["transductive"] else "no"] for row in rows]
    return [Column("transductive")], cells, "Transductive data was selected for its test set."


def _file_name(prefix: str, kind: str) -> str:
    return prefix if kind == "translation" else f"{prefix}-{kind.replace(' ', '-')}"


def table(rows: Sequence[Summary]) -> Table:
    """Of rows of one kind."""
    (leading, names), keys, (marks, marked, note) = _leading(rows), _keys(rows), _marks(rows)
    meanings = [text for key, text in _MEANINGS.items() if any(k.startswith(key) for k in keys)]
    return Table(
        _file_name("comparison", rows[0]["kind"]),
        _TITLES[rows[0]["kind"]],
        [*leading, *map(_column, keys), Column("run", "count"), *marks],
        [
            [*name, *map(row["figures"].get, keys), row["run"], *mark]
            for name, row, mark in zip(names, rows, marked, strict=True)
        ],
        " ".join([*meanings, note]).strip(),
        small_print=_signatures(rows),
    )


def _signatures(rows: Sequence[Summary]) -> list[str]:
    return [*dict.fromkeys(f"BLEU: {one}" for row in rows for one in row["signatures"])]


def _means(rows: Sequence[Summary]) -> Table:
    (leading, names), (marks, marked, _) = _leading(rows), _marks(rows)
    varying = [key for key in _keys(rows) if key != "pairs"]

    def cell(key: str, row: Summary) -> str | None:
        figure, column = row["figures"].get(key), _column(key)
        return figure and f"{column.cell(figure['mean'])}±{column.cell(figure['sd']).lstrip('+')}"

    return Table(
        _file_name("seeds", rows[0]["kind"]),
        "Mean and standard deviation over seeds",
        [
            *leading,
            Column("seeds", "count"),
            *(Column(_column(k).heading, "spread") for k in varying),
            *marks,
        ],
        [
            [*name, row["seeds"], *(cell(key, row) for key in varying), *mark]
            for name, row, mark in zip(names, rows, marked, strict=True)
        ],
    )


def _lines(rows: Sequence[Summary], axis: str, key: str, seeds: Sequence[str]) -> list[Series]:
    """One for each combination of the other axes, through the means over seeds."""
    lines: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    labelled = len({row["label"] for row in rows}) > 1
    for row in rows:
        if type(row["point"].get(axis)) is int and key in row["figures"]:
            others = [exact(v) for k, v in row["point"].items() if k not in (axis, *seeds)]
            label = ", ".join([row["label"], *others] if labelled or not others else others)
            lines[label][row["point"][axis]].append(row["figures"][key])
    return [
        Series(label, [Point(x, fmean(y), (min(y), max(y))) for x, y in sorted(line.items())])
        for label, line in lines.items()
    ]


def _curves(summary: Summary) -> Iterator[Figure]:
    """Figures against the budget, if that is swept, the most telling first."""
    for rows, key, axis in product(by_kind(summary["rows"]).values(), _PLOTTED, _BUDGETS):
        series, heading = _lines(rows, axis, key, summary["seed_axes"]), _FIGURES[key].heading
        if any(len(line.points) > 1 for line in series):
            yield Figure(
                f"{key}-by-{axis}",
                f"{heading} by budget",
                f"Budget in {axis}",
                heading,
                series,
                "A point is the mean over any seeds, and a bar their range.",
                x_axis="count",
                y_is_share=False,
                in_terminal=False,
            )


def by_kind(rows: Sequence[Summary]) -> dict[str, list[Summary]]:
    kinds = dict.fromkeys(row["kind"] for row in rows)
    return {kind: [row for row in rows if row["kind"] == kind] for kind in kinds}


def _steps(steps: Sequence[Summary], *, in_terminal: bool) -> Table:
    rows = [[step["action"], step["step"], step["name"], step["reason"]] for step in steps]
    headings = columns(action="text", step="text", name="text", why="text")
    return Table("steps", "Steps", headings, rows, in_terminal=in_terminal)


def plan(name: str, summary: Summary) -> Report:
    counts = Counter(step["action"] for step in summary["steps"])
    tally = ", ".join(
        f"{counts[action]:,} {said}" for action, said in _ACTIONS.items() if counts[action]
    )
    return Report(f"{name}: {tally}", parts=[_steps(summary["steps"], in_terminal=True)])


def experiment(name: str, summary: Summary) -> Report:
    parts: list[Table | Figure] = []
    means = by_kind(summary["means"])
    for kind, rows in by_kind(summary["rows"]).items():
        parts += [table(rows), *([_means(means[kind])] if kind in means else [])]
    parts += islice(_curves(summary), 1)
    failed = [step for step in summary["steps"] if step["run"] is None]
    if failed:
        parts.append(
            replace(_steps(failed, in_terminal=True), name="unfinished", title="Unfinished")
        )
    steps = _steps(summary["steps"], in_terminal=not summary["rows"] and not failed)
    notes = [*filter(None, [summary["description"]]), *_signatures(summary["rows"])]
    return Report(f"Experiment {name}", notes, [*parts, steps])
