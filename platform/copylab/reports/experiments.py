"""Reports on experiments: the plan, and the comparison table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import PurePath
from statistics import fmean
from typing import TypeVar

from copylab.reports.document import Column, Figure, Point, Report, Series, Table, columns
from copylab.reports.terminal import exact
from copylab_schemas.summaries.experiments import (
    Action,
    ExperimentPlan,
    ExperimentRow,
    ExperimentStep,
    ExperimentSummary,
    MeanOverSeeds,
    RowLabels,
)

_Row = TypeVar("_Row", bound=RowLabels)

# In the order of the table's columns. Added and imported metrics come after these.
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
    "scov_2": "SCOV2, TCOV2: the share of source and target test bigrams seen in training.",
    "copy_recall": "Recall, wrong: the audit's copy recall and copy error rate.",
    "slope": "If several tags were probed, the slopes are those of the first.",
    "share": "If several tags were probed, the shares are those of the first.",
}
_TITLES = {
    "translation": "Translations",
    "probe contexts": "Context probes",
    "system": "Systems",
    "corpus": "Corpora",
}
_ACTIONS: dict[Action, str] = {"run": "to run", "reuse": "to reuse", "done": "done already"}
_PLOTTED, _BUDGETS = ("bleu", "tcov_2"), ("words", "sentences")


def _column(key: str, rows: Sequence[ExperimentRow]) -> Column:
    name, _, way = key.partition("/")
    added = {n: one["title"] for row in rows for n, one in row.get("added_metrics", {}).items()}
    known = _FIGURES | {metric: Column(title, "number") for metric, title in added.items()}
    column = known.get(name, Column(name, "number"))
    return Column(" ".join([column.heading, *way.split("/")]).strip(), column.form)


def _keys(rows: Sequence[ExperimentRow | MeanOverSeeds]) -> list[str]:
    places = {name: at for at, name in enumerate(_FIGURES)}
    keys = dict.fromkeys(key for row in rows for key in row["figures"])
    return sorted(keys, key=lambda key: places.get(key.partition("/")[0], len(places)))


def _leading(rows: Sequence[RowLabels]) -> tuple[list[Column], list[list[object]]]:
    """The columns that tell the rows apart."""
    axes = dict.fromkeys(axis for row in rows for axis in row["point"])
    labelled = not axes or len({row["label"] for row in rows}) > 1
    found = [Column(rows[0]["kind"].split()[0])] * labelled + [Column(axis) for axis in axes]
    cells = [[row["label"] for row in rows]] * labelled
    cells += [_shortened([exact(row["point"].get(axis)) for row in rows]) for axis in axes]
    return found, [*map(list, zip(*cells, strict=True))]


def _shortened(values: list[str]) -> list[str]:
    """Shorten paths to file names, unless two would then look the same."""
    names = [PurePath(value).name or value for value in values]
    return names if len(set(names)) == len(set(values)) else values


def _marks(rows: Sequence[RowLabels]) -> tuple[list[Column], list[list[object]], str]:
    if not any(row["transductive"] for row in rows):
        return [], [[] for _ in rows], ""
    cells: list[list[object]] = [["yes" if row["transductive"] else "no"] for row in rows]
    return [Column("transductive")], cells, "Transductive: training data selected for the test set."


def _file_name(prefix: str, kind: str) -> str:
    return prefix if kind == "translation" else f"{prefix}-{kind.replace(' ', '-')}"


def table(rows: Sequence[ExperimentRow]) -> Table:
    """The comparison table. All its rows must be of one kind."""
    (leading, names), keys, (marks, marked, note) = _leading(rows), _keys(rows), _marks(rows)
    kind = rows[0]["kind"]
    meanings = [text for key, text in _MEANINGS.items() if any(k.startswith(key) for k in keys)]
    return Table(
        _file_name("comparison", kind),
        _TITLES.get(kind, f"{kind.removeprefix('probe ').capitalize()} probes"),
        [*leading, *(_column(key, rows) for key in keys), Column("run", "count"), *marks],
        [
            [*name, *map(row["figures"].get, keys), row["run"], *mark]
            for name, row, mark in zip(names, rows, marked, strict=True)
        ],
        " ".join([*meanings, note]).strip(),
        small_print=_signatures(rows),
    )


def _signatures(rows: Sequence[ExperimentRow]) -> list[str]:
    lines = [f"BLEU: {one}" for row in rows for one in row["signatures"]]
    added = (one for row in rows for one in row.get("added_metrics", {}).values())
    return [*dict.fromkeys(lines + [f"{one['title']}: {one['signature']}" for one in added])]


def _means(rows: Sequence[MeanOverSeeds], single: Sequence[ExperimentRow]) -> Table:
    (leading, names), (marks, marked, _) = _leading(rows), _marks(rows)
    varying = {key: _column(key, single) for key in _keys(rows) if key != "pairs"}

    def cell(key: str, row: MeanOverSeeds) -> str | None:
        figure, column = row["figures"].get(key), varying[key]
        if figure is None:
            return None
        return f"{column.cell(figure['mean'])}±{column.cell(figure['sd']).lstrip('+')}"

    return Table(
        _file_name("seeds", rows[0]["kind"]),
        "Mean and standard deviation over seeds",
        [
            *leading,
            Column("seeds", "count"),
            *(Column(column.heading, "spread") for column in varying.values()),
            *marks,
        ],
        [
            [*name, row["seeds"], *(cell(key, row) for key in varying), *mark]
            for name, row, mark in zip(names, rows, marked, strict=True)
        ],
    )


def _lines(
    rows: Sequence[ExperimentRow], axis: str, key: str, seeds: Sequence[str]
) -> list[Series]:
    """Draw a line for each combination of the other swept options, through the seeds' means."""
    lines: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    labelled = len({row["label"] for row in rows}) > 1
    for row in rows:
        if type(budget := row["point"].get(axis)) is int and key in row["figures"]:
            others = [exact(v) for k, v in row["point"].items() if k not in (axis, *seeds)]
            label = ", ".join([row["label"], *others] if labelled or not others else others)
            lines[label][budget].append(row["figures"][key])
    return [
        Series(label, [Point(x, fmean(y), (min(y), max(y))) for x, y in sorted(line.items())])
        for label, line in lines.items()
    ]


def _curves(summary: ExperimentSummary) -> Iterator[Figure]:
    """If the selection budget is swept, plot figures against it. The most useful comes first."""
    for rows, key, axis in product(by_kind(summary["rows"]).values(), _PLOTTED, _BUDGETS):
        series, heading = _lines(rows, axis, key, summary["seed_axes"]), _FIGURES[key].heading
        if any(len(line.points) > 1 for line in series):
            yield Figure(
                f"{key}-by-{axis}",
                f"{heading} by budget",
                f"Budget in {axis}",
                heading,
                series,
                "With several seeds, a point is their mean and a bar is their range.",
                x_axis="count",
                y_is_share=False,
                in_terminal=False,
            )


def by_kind(rows: Sequence[_Row]) -> dict[str, list[_Row]]:
    kinds = dict.fromkeys(row["kind"] for row in rows)
    return {kind: [row for row in rows if row["kind"] == kind] for kind in kinds}


def _steps(steps: Sequence[ExperimentStep], *, in_terminal: bool) -> Table:
    rows = [[step["action"], step["step"], step["name"], step["reason"]] for step in steps]
    headings = columns(action="text", step="text", name="text", why="text")
    return Table("steps", "Steps", headings, rows, in_terminal=in_terminal)


def plan(name: str, summary: ExperimentPlan) -> Report:
    counts = Counter(step["action"] for step in summary["steps"])
    tally = ", ".join(
        f"{counts[action]:,} {said}" for action, said in _ACTIONS.items() if counts[action]
    )
    return Report(f"{name}: {tally}", parts=[_steps(summary["steps"], in_terminal=True)])


def experiment(name: str, summary: ExperimentSummary) -> Report:
    parts: list[Table | Figure] = []
    means = by_kind(summary["means"])
    for kind, rows in by_kind(summary["rows"]).items():
        parts += [table(rows), *([_means(means[kind], rows)] if kind in means else [])]
    parts += islice(_curves(summary), 1)
    failed = [step for step in summary["steps"] if step["run"] is None]
    if failed:
        parts.append(
            replace(_steps(failed, in_terminal=True), name="unfinished", title="Unfinished")
        )
    steps = _steps(summary["steps"], in_terminal=not summary["rows"] and not failed)
    notes = [*filter(None, [summary["description"]]), *_signatures(summary["rows"])]
    return Report(f"Experiment {name}", notes, [*parts, steps])
