"""An experiment's comparison table as JSON: its rows, and their means over seeds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from copylab.model.records import Result
from copylab.model.shares import Uncertain
from copylab.runs.experiments import sweeps
from copylab.runs.experiments.nodes import Node
from copylab.runs.experiments.rows import Row, Rows
from copylab.runs.experiments.sweeps import Axis
from copylab.steps.scores.rank.seeds import spread
from copylab.store.database import Database
from copylab_schemas.summaries.experiments import Comparison, ExperimentRow, MeanOverSeeds


def comparison(db: Database, made: Mapping[Node, Result]) -> Comparison:
    rows = [row for row in Rows(db, made) if row.figures or row.point]
    headings, seeds = _headings(rows), _seed_axes(made)

    def values(row: Row, seeded: bool) -> dict[str, object]:
        return {headings[a]: c.value for a, c in row.point.items() if seeded or a not in seeds}

    alike: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        alike[repr([row.kind, row.label, values(row, seeded=False)])].append(row)
    return {
        "rows": [
            _as_json(row, values(row, seeded=True)) for group in alike.values() for row in group
        ],
        "means": [
            _mean(group, values(group[0], seeded=False))
            for group in alike.values()
            if len(group) > 1
        ],
        "seed_axes": sorted({heading for axis, heading in headings.items() if axis in seeds}),
    }


def _seed_axes(nodes: Iterable[Node]) -> set[Axis]:
    tables = {node.table for node in nodes}
    variables = {name for table in tables for name in sweeps.mentioned(table.values.get("seed"))}
    return {Axis(table, "seed") for table in tables} | {Axis(None, name) for name in variables}


def _headings(rows: Sequence[Row]) -> dict[Axis, str]:
    """A swept option's heading is its key. If a row has that key twice, table names are added."""

    def spelt(axis: Axis, detail: int) -> str:
        table = [axis.table.path, axis.table.label] if axis.table else []
        return ".".join([*table, axis.key][-detail:])

    def keeps_apart(key: str, detail: int) -> bool:
        uses = (Counter(spelt(a, detail) for a in row.point if a.key == key) for row in rows)
        return all(count == 1 for counts in uses for count in counts.values())

    axes = {axis for row in rows for axis in row.point}
    details = {a.key: next(n for n in (1, 2, 3) if keeps_apart(a.key, n)) for a in axes}
    return {axis: spelt(axis, details[axis.key]) for axis in axes}


def _as_json(row: Row, point: dict[str, object]) -> ExperimentRow:
    figures = row.figures.items()
    found = ExperimentRow(
        kind=row.kind,
        name=row.name,
        label=row.label,
        run=row.run,
        point=point,
        figures={key: float(v) if isinstance(v, Uncertain) else v for key, v in figures},
        transductive=row.transductive,
        signatures=sorted({one["signature"] for one in row.signatures if "signature" in one}),
    )
    if added := {n: m for one in row.signatures for n, m in one.get("added_metrics", {}).items()}:
        found["added_metrics"] = added
    if few := _few_tokens([row]):
        found["few_tokens"] = few
    return found


def _few_tokens(rows: Sequence[Row]) -> dict[str, int]:
    """The shares that rest on too few tokens in any of the rows, each with its lowest count."""
    counts = [
        (share.tokens, key)
        for row in rows
        for key, share in row.figures.items()
        if isinstance(share, Uncertain) and share.tokens is not None
    ]
    return {key: tokens for tokens, key in sorted(counts, reverse=True)}


def _mean(rows: Sequence[Row], point: dict[str, object]) -> MeanOverSeeds:
    common = [key for key in rows[0].figures if all(key in row.figures for row in rows)]
    mean: MeanOverSeeds = {
        "kind": rows[0].kind,
        "label": rows[0].label,
        "transductive": any(row.transductive for row in rows),
        "point": point,
        "seeds": len(rows),
        "figures": {key: spread([row.figures[key] for row in rows]) for key in common},
    }
    if few := {key: tokens for key, tokens in _few_tokens(rows).items() if key in common}:
        mean["few_tokens"] = few
    return mean
