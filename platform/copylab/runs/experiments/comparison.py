"""An experiment's comparison table: a row for each thing that it ends in.

A translation's row also has the figures of its system and of that system's training data.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from copylab.records import Result
from copylab.runs.experiments.nodes import Name, Node, references
from copylab.runs.experiments.sweeps import Axis, Point
from copylab.steps.seeds import spread
from copylab_schemas import params

Figures = dict[str, float]
Row = dict[str, Any]

_COPYING = ("copy_recall", "copy_error_rate")
_FIGURES = {
    "score": ("bleu", "chrf"),
    "audit": _COPYING,
    "phrases": ("f1",),
    "untranslated": ("clean_share",),
    "system": ("best_valid_bleu",),
}


def _picked(summary: Mapping[str, Any], keys: Sequence[str]) -> Figures:
    return {key: summary[key] for key in keys if summary.get(key) is not None}


def _figures(result: Result) -> Figures:
    summary = result.summary
    if result.kind == "selection":
        return {"pairs": result.lines}
    if result.kind == "coverage":
        bigrams = {f"{name}_2": summary[name][1] for name in ("scov", "tcov") if summary[name]}
        return _picked(bigrams, [*bigrams])
    if result.kind == "metric":
        return {summary["metric"]: summary["mean"]}
    if result.kind == "probe":
        groups = summary.get("categories") or summary["casings"]
        measure, by = ("slope", "category") if "categories" in summary else ("share", "casing")
        found = {f"{measure}/{g[by]}": g[measure] for g in groups if g["pos"] == groups[0]["pos"]}
        return _picked(found, [*found])
    return _marked(_picked(summary, _FIGURES.get(result.kind, ())), summary)


def _marked(figures: Figures, summary: Mapping[str, Any]) -> Figures:
    """Without a reference, copy recall is another thing."""
    estimated = {"copy_recall": "copy_recall/estimate"} if summary.get("estimate") else {}
    return {estimated.get(key, key): value for key, value in figures.items()}


class _Rows:
    def __init__(self, made: Mapping[Node, Result]) -> None:
        self._made = made
        self._makers = {node.makes: node for node in made if node.makes}
        self._measurements: dict[Name, list[Node]] = defaultdict(list)
        self._ranked: dict[Name, Mapping[str, Any]] = {}
        self._shown: set[Node] = set()
        for node, result in made.items():
            if result.kind == "ranking":
                for system in result.summary["systems"]:
                    name = Name("translation", system["translation"])
                    self._ranked[name] = result.summary | system | {"run": result.run}
            elif not node.makes and _figures(result):
                self._measurements[next(references(node.params))[1]].append(node)

    def __iter__(self) -> Iterator[tuple[Point, Row]]:
        subjects = dict.fromkeys([*self._makers, *self._measurements, *self._ranked])
        for kind in ("translation", "probe", "system", "corpus"):
            for name in (name for name in subjects if name.kind == kind):
                maker = self._makers.get(name)
                if kind == "corpus":
                    yield from self._of_corpus(name, maker)
                elif maker not in self._shown:
                    yield self._row(name, maker, self._of_chain(name, maker))

    def _of_corpus(self, name: Name, maker: Node | None) -> Iterator[tuple[Point, Row]]:
        own = _figures(self._made[maker]) if maker else {}
        for node in (node for node in self._measurements[name] if node not in self._shown):
            point, row = self._row(name, maker, own | _figures(self._made[node]), [node])
            yield point | _own_axes(node), row | {"run": self._made[node].run}
        if own and not self._measurements[name] and maker not in self._shown:
            yield self._row(name, maker, own)

    def _of_chain(self, name: Name, maker: Node | None) -> Figures:
        ranked = self._ranked.get(name, {})
        figures = _marked(_picked(ranked, ("bleu", "chrf", *_COPYING)), ranked)
        figures |= self._measured(self._measurements[name], maker.point if maker else {})
        if maker and name.kind == "probe":
            return _figures(self._made[maker])
        node, test = maker, getattr(maker and maker.params, "corpus", None)
        while node:
            self._shown.add(node)
            figures |= {k: v for k, v in _figures(self._made[node]).items() if k not in figures}
            inputs = dict(references(node.params))
            if train := inputs.get("train"):
                covering = [
                    one
                    for one in self._measurements[train]
                    if isinstance(one.params, params.Coverage) and one.params.test == test
                ]
                self._shown.update(covering)
                figures |= self._measured(covering[:1], {})
            source = inputs.get("system") or train
            node = self._makers.get(source) if source else None
        return figures

    def _measured(self, nodes: Sequence[Node], known: Point) -> Figures:
        """A figure that is measured in several ways gets a column for each."""
        each = [(node, _figures(self._made[node])) for node in nodes]
        figures = {}
        for node, found in each:
            slugs = [choice.slug for axis, choice in _own_axes(node).items() if axis not in known]
            for key, value in found.items():
                several = sum(key in other for _, other in each) > 1
                figures[f"{key}/{'.'.join([node.table.label, *slugs])}" if several else key] = value
        return figures

    def _row(
        self, name: Name, maker: Node | None, figures: Figures, measured: Sequence[Node] = ()
    ) -> tuple[Point, Row]:
        found = [self._made[node] for node in measured or self._measurements[name]]
        summaries = [self._ranked.get(name, {}), *(result.summary for result in found)]
        run = self._made[maker].run if maker else found[0].run if found else summaries[0]["run"]
        return maker.point if maker else {}, {
            "kind": name.kind,
            "name": name.name,
            "label": maker.table.label if maker else name.name,
            "run": run,
            "figures": figures,
            "signatures": [one["signature"] for one in summaries if "signature" in one],
            "transductive": any(summary.get("transductive") for summary in summaries),
        }


def _own_axes(measurement: Node) -> Point:
    """Less the one that only says what is measured."""
    subject = Axis(measurement.table, next(references(measurement.params))[0])
    return {axis: choice for axis, choice in measurement.point.items() if axis != subject}


def _headings(points: Sequence[Point]) -> dict[Axis, str]:
    """Its key, unless a row has two axes of that key. Then a table's label goes before it."""
    twice = {
        axis.key for point in points for axis in point if sum(a.key == axis.key for a in point) > 1
    }
    return {
        axis: f"{axis.table.label}.{axis.key}" if axis.table and axis.key in twice else axis.key
        for point in points
        for axis in point
    }


def _over_seeds(rows: Sequence[Row]) -> list[Row]:
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        rest = {k: v for k, v in row["point"].items() if k.rpartition(".")[2] != "seed"}
        if rest != row["point"]:
            groups[repr([row["kind"], row["label"], rest])].append(row | {"point": rest})
    return [
        {key: first[key] for key in ("kind", "label", "point", "transductive")}
        | {
            "seeds": len(others) + 1,
            "figures": {
                key: spread([row["figures"][key] for row in (first, *others)])
                for key in first["figures"]
                if all(key in other["figures"] for other in others)
            },
        }
        for first, *others in groups.values()
        if others
    ]


def comparison(made: Mapping[Node, Result]) -> dict[str, Any]:
    found = [(point, row) for point, row in _Rows(made) if row["figures"] or point]
    headings = _headings([point for point, _ in found])
    rows = [
        row | {"point": {headings[axis]: choice.value for axis, choice in point.items()}}
        for point, row in found
    ]
    return {"rows": rows, "means": _over_seeds(rows)}
