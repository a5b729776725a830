"""What a probe found: copying by context (Figures 1 and 3), by casing (2 and 4), and Table 3."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from copylab.arrays.ragged import Array
from copylab.copying.bootstrap import Bootstrap, Table, estimate, ratio
from copylab.copying.grid import CASINGS, Grid, Item
from copylab.copying.outcomes import NOT_COPIED, Outcome
from copylab.copying.templates import Context
from copylab.model.records import MOST_SUBWORDS

Row = dict[str, Any]

_BAND_POINTS, _OUTLIERS, _STANDARD_ERRORS = 11, 10, 3


class Tally:
    """Counts by context and word, so that memory does not grow with the sentences."""

    def __init__(self, grid: Grid, resamples: int) -> None:
        self._resamples, self._seed = resamples, grid.seed
        # A table's columns: a category's words, or in a casing probe all those of the tag.
        self._words: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for pos, categories in grid.words.items():
            for category, words in categories.items():
                for group in CASINGS if grid.recase else [category]:
                    columns = self._words[pos, group]
                    columns |= {word: column for column, word in enumerate(words, len(columns))}
        self._categories = [(pos, category) for pos, by in grid.words.items() for category in by]
        self._contexts = {pos: [c for c in grid.contexts if c.pos == pos] for pos in grid.words}
        self._places = {
            (context.context, pos): place
            for pos, contexts in self._contexts.items()
            for place, context in enumerate(contexts)
        }
        self._tables: dict[tuple[str, str, int | None], Table] = {}
        self._outcomes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._subwords: Counter[tuple[str, str]] = Counter()
        self._recase = grid.recase

    def add(self, item: Item, outcome: Outcome, subwords: int | None) -> None:
        pos, group = item.context.pos, item.casing if self._recase else item.category
        place, word = (
            self._places[item.context.context, pos],
            self._words[pos, group][item.natural_word],
        )
        self._table(pos, group).add(place, word, outcome.outcome == "copied")
        self._outcomes[pos, group].update(outcome.counts_as)
        if self._recase and subwords:
            table = self._table(pos, group, min(subwords, MOST_SUBWORDS))
            table.add(place, word, outcome.outcome == "copied")
            self._subwords[pos, group] += subwords

    def _table(self, pos: str, group: str, subwords: int | None = None) -> Table:
        if (pos, group, subwords) not in self._tables:
            size = len(self._contexts[pos]), len(self._words[pos, group])
            self._tables[pos, group, subwords] = Table.empty(*size)
        return self._tables[pos, group, subwords]

    def _bootstrap(self, table: Table) -> Bootstrap:
        return Bootstrap(table.sentences, self._resamples, self._seed)

    def _overall(self, pos: str, group: str, bootstrap: Bootstrap) -> Row:
        table, outcomes = self._table(pos, group), self._outcomes[pos, group]
        return _share(table, bootstrap) | {
            "outcomes": {name: outcomes[name] for name in NOT_COPIED}
        }

    def by_context(self, outlier: float) -> Row:
        groups: list[Row] = []
        outliers: list[Row] = []
        for pos, category in self._categories:
            if table := self._tables.get((pos, category, None)):
                bootstrap, contexts = self._bootstrap(table), self._contexts[pos]
                group = {"pos": pos, "category": category} | self._overall(pos, category, bootstrap)
                group |= _line(table, contexts, bootstrap)
                groups.append(group | {"points": list(_points(table, contexts, bootstrap))})
                outliers += _outliers(groups[-1], contexts, outlier)
        outliers.sort(key=lambda row: -abs(row["share"] - row["expected"]))
        return {"categories": groups, "outliers": outliers[:_OUTLIERS]}

    def by_casing(self) -> Row:
        groups = []
        for pos in self._contexts:
            if natural := self._tables.get((pos, "natural", None)):
                bootstrap = self._bootstrap(natural)  # the same samples for each, so they pair up
                groups += [self._casing(pos, casing, bootstrap) for casing in CASINGS]
        return {"casings": groups}

    def _casing(self, pos: str, casing: str, bootstrap: Bootstrap) -> Row:
        row: Row = {"pos": pos, "casing": casing} | self._overall(pos, casing, bootstrap)
        own, natural = (bootstrap.share(self._table(pos, group)) for group in (casing, "natural"))
        row["difference"], row["difference_interval"] = estimate(own - natural)
        row["mean_subwords"] = self._subwords[pos, casing] / row["sentences"] or None
        row["by_subwords"] = [
            {"subwords": subwords} | _share(table, bootstrap)
            for subwords in range(1, MOST_SUBWORDS + 1)
            if (table := self._tables.get((pos, casing, subwords)))
        ]
        return row


def _share(table: Table, bootstrap: Bootstrap) -> Row:
    share, interval = estimate(bootstrap.share(table))
    return {
        "contexts": int(table.sentences.any(axis=1).sum()),
        "words": int(table.sentences.any(axis=0).sum()),
        "sentences": int(table.sentences.sum()),
        "share": share,
        "interval": interval,
    }


def _line(table: Table, contexts: list[Context], bootstrap: Bootstrap) -> Row:
    rates: Array = np.array([context.rate for context in contexts], float)
    intercepts, slopes = bootstrap.line(table, rates)
    slope, interval = estimate(slopes)
    band = []
    if slope is not None:
        probed = rates[table.sentences.any(axis=1)]
        for rate in np.linspace(np.nanmin(probed), np.nanmax(probed), _BAND_POINTS).tolist():
            share, around = estimate(intercepts + slopes * rate)
            band.append({"rate": rate, "share": share, "interval": around})
    intercept = estimate(intercepts)[0]
    return {"slope": slope, "slope_interval": interval, "intercept": intercept, "line": band}


def _points(table: Table, contexts: list[Context], bootstrap: Bootstrap) -> Iterator[Row]:
    copied, sentences = bootstrap.by_context(table)
    for context, shares, count in zip(
        contexts, ratio(copied, sentences), sentences[:, 0], strict=True
    ):
        if count:
            share, interval = estimate(shares)
            point = {"context": context.context, "rate": context.rate, "sentences": int(count)}
            yield point | {"seen": context.seen, "share": share, "interval": interval}


def _outliers(group: Row, contexts: list[Context], distance: float) -> Iterator[Row]:
    """Points that are far from their line, and further than their few sentences explain."""
    named = {context.context: context for context in contexts}
    for point in group["points"]:
        if group["slope"] is None or point["rate"] is None:
            continue
        expected = min(max(group["intercept"] + group["slope"] * point["rate"], 0), 1)
        middle = (expected + point["share"]) / 2
        error = (middle * (1 - middle) / point["sentences"]) ** 0.5
        if abs(point["share"] - expected) > max(distance, _STANDARD_ERRORS * error):
            context = named[point["context"]]
            yield point | {
                "pos": group["pos"],
                "category": group["category"],
                "expected": expected,
                "near_duplicates": context.near_duplicates,
                "neighbours": context.neighbours,
            }
