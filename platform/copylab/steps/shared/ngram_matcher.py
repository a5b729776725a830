"""Matching a training text against a test set, for `coverage` and for the browser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from copylab.arrays.ragged import Ragged
from copylab.model.pairs import SideName
from copylab.model.records import COVERAGE_ORDER, Result
from copylab.model.sentences import Growth
from copylab.runtime.threads import read_ahead
from copylab.runtime.work import Progress, tracked
from copylab.selection import coverage
from copylab.selection.ngrams import Ngrams
from copylab.steps.shared.requirements import require_fit, side_in
from copylab.store import corpora
from copylab.store.database import Database

_NAMES: dict[SideName, str] = {"source": "SCOV", "target": "TCOV"}
_POINTS = 100


def matching_sides(train: Result, test: Result) -> dict[SideName, SideName]:
    """For each side of the test set, the side of the training text that is in its language."""
    has_target = test.references > 0
    if train.target_language is None and side_in(test, train.source_language) == "target":
        return {"target": "source"}
    require_fit(test, train)
    if has_target and train.references:
        return {"source": "source", "target": "target"}
    return {"source": "source"}


@dataclass(frozen=True)
class Covering:
    db: Database
    train: Result
    test: Result
    progress: Progress

    @cached_property
    def sides(self) -> dict[SideName, SideName]:
        return matching_sides(self.train, self.test)

    @cached_property
    def sizes(self) -> list[int]:
        """The numbers of training lines at which the coverage curve has a point."""
        return sorted({-(-self.train.lines * step // _POINTS) for step in range(1, _POINTS + 1)})

    @cached_property
    def _vocabularies(self) -> list[list[str]]:
        return [corpora.vocabulary(self.db, corpus) for corpus in (self.test, self.train)]

    def measure(
        self, side: SideName, fold: Callable[[str], str] | None = None
    ) -> coverage.Coverage:
        """`fold` is applied to every token first."""
        test_words, train_words = (list(map(fold, v)) if fold else v for v in self._vocabularies)
        text = Ragged.concatenate(corpora.token_ids(self.db, self.test, side))
        batches = read_ahead(corpora.token_ids(self.db, self.train, self.sides[side]))
        return coverage.measure(
            Ngrams(text, test_words, COVERAGE_ORDER),
            tracked(batches, self.progress, f"Matching {side} n-grams", self.train.lines),
            train_words,
            self.sizes,
        )

    def growth(self) -> Growth:
        measured = {side: self.measure(side) for side in self.sides}
        shares = {_NAMES[side]: one.curves(self.sizes) for side, one in measured.items()}
        return Growth(self.sizes, next(iter(measured.values())).words, shares)
