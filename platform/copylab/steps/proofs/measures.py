"""What `prove` measures. Each function takes one result for each system, with `before` first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from copylab.arrays.ragged import Array
from copylab.checks.changes import unmatched
from copylab.copying.bootstrap import Bootstrap, Table
from copylab.copying.categories import CATEGORIES
from copylab.errors import LabError
from copylab.model.records import Result
from copylab.runtime.work import no_progress
from copylab.scoring.checked import CheckedMetric
from copylab.scoring.pooling import Resampled
from copylab.scoring.registry import DEFAULTS
from copylab.scoring.significance import resampled_sums
from copylab.store import findings, probe_items, scores
from copylab.store.database import Database, Row
from copylab_schemas.summaries.checks import ComputedFindings
from copylab_schemas.summaries.probes import SharesSummary
from copylab_schemas.summaries.proofs import Better, Unit


@dataclass(frozen=True)
class Measured:
    group: str
    name: str
    unit: Unit
    better: Better
    items: int
    resampled: Resampled
    fixed: Array | None = None  # for each system, since the first
    broke: Array | None = None


@dataclass(frozen=True)
class Measurer:
    db: Database
    samples: int
    seed: int

    def probe(self, each: Sequence[Result]) -> Iterator[Measured]:
        items, failures = [*probe_items.read(self.db, each[0])], []
        for one in each:
            repeated = [*probe_items.read(self.db, one)]
            failures.append([item.has_failed for item in repeated])
            if [item.source for item in repeated] != [item.source for item in items]:
                raise LabError(
                    f"{one.name!r} has other sentences than {each[0].name!r}, although its options "
                    f"are the same. Its inputs or copylab have changed: make {each[0].name!r} "
                    "again, with --replace."
                )
        has_casings = len({item.casing for item in items}) > 1
        places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, item in enumerate(items):
            if item.counts:
                group = "passed" if item.variant else f"{item.pos or ''} copied".strip()
                places[group, item.category + f", {item.casing}" * has_casings].append(at)
        units, right = probe_items.units(self.db, each[0]), ~np.array(failures)
        for group, name in _in_order(each[0], [*places]):
            own = places[group, name]
            better: Better = "lower" if items[own[0]].should_translate else "higher"
            yield self._share(group, name, better, [units[at] for at in own], right[:, own])

    def _share(
        self, group: str, name: str, better: Better, items: Sequence[Row], right: Array
    ) -> Measured:
        """Words and contexts are both resampled, as for the probe's own intervals."""
        place = tuple(
            np.unique([item[key] for item in items], return_inverse=True)[1]
            for key in ("context", "word")
        )
        shape = [int(numbers.max()) + 1 for numbers in place]

        def table(values: Array) -> Array:
            counts = np.zeros(shape)
            np.add.at(counts, place, values)
            return counts

        copied = right if better == "higher" else ~right
        sentences = table(np.ones(len(items)))
        bootstrap = Bootstrap(sentences, self.samples, self.seed)
        values = np.column_stack([bootstrap.share(Table(sentences, table(own))) for own in copied])
        units = min((size for size in shape if size > 1), default=1)
        fixed, broke = (right & ~right[0]).sum(axis=1), (~right & right[0]).sum(axis=1)
        resampled = Resampled(values, units, 1 / len(items))
        return Measured(group, name, "share", better, len(items), resampled, fixed, broke)

    def _sums(self, by_line: Array) -> Array:
        resampled = resampled_sums(by_line, self.samples, self.seed, no_progress)
        return np.vstack([by_line.sum(axis=0), resampled])

    def findings(self, each: Sequence[Result], keep_absent: bool) -> Iterator[Measured]:
        """Verdicts are ignored, or the system that was reviewed most would look best."""
        kinds, lines = each[0].summary_as(ComputedFindings)["checked"], each[0].lines
        counts = {kind: np.zeros((lines, len(each))) for kind in kinds}
        fixed, broke = ({kind: np.zeros(len(each)) for kind in kinds} for _ in range(2))
        for system, own in enumerate(each):
            for sides in findings.side_by_side(self.db, own, each[0]):
                now, then = ([stored.finding for stored in side] for side in sides)
                for finding in now:
                    counts[finding.kind][finding.line - 1, system] += 1
                new, gone = unmatched(now, then)
                for tally, side, places in ((broke, now, new), (fixed, then, gone)):
                    for at in places:
                        tally[side[at].kind][system] += 1
        for kind in (kind for kind in kinds if keep_absent or counts[kind].any()):
            resampled = Resampled(self._sums(counts[kind]), lines, 1)
            changes = fixed[kind], broke[kind]
            yield Measured("findings", kind, "count", "lower", lines, resampled, *changes)

    def scores(
        self, each: Sequence[Result], metrics: Mapping[str, CheckedMetric]
    ) -> Iterator[Measured]:
        lines = each[0].lines
        sums = [self._sums(scores.statistics(self.db, one)) for one in each]
        for name, metric in metrics.items():
            values = np.column_stack([metric.scores(own[:, DEFAULTS[name]]) for own in sums])
            yield Measured(
                "scores", metric.title, "score", "higher", lines, Resampled(values, lines)
            )


def _in_order(probe: Result, keys: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """As in the probe's own report."""
    own = [row["category"] for row in probe.summary_as(SharesSummary).get("categories", ())]
    ranks = {name: at for at, name in enumerate(dict.fromkeys([*own, *CATEGORIES]))}
    groups = [*dict.fromkeys(group for group, _ in keys)]
    return sorted(
        keys,
        key=lambda key: (
            groups.index(key[0]),
            ranks.get(key[1].rpartition(",")[0] or key[1], len(ranks)),
        ),
    )
