"""The queries behind the browser and the previews. They are not part of the public API."""

from copylab.lab import Lab
from copylab.records import NAMED, Line, Result, Run, Sentence
from copylab.store import results, runs, sentences, upkeep
from copylab.store.database import Busy, Database

__all__ = ["Browsing", "Busy"]


class Browsing:
    """With `patience` in seconds, a query raises Busy sooner than wait longer for the lab."""

    def __init__(self, lab: Lab, patience: float | None = None) -> None:
        self._db = Database(lab.path, patience)

    def runs(self) -> list[Run]:
        upkeep.mark_dead_runs(self._db)
        return runs.every(self._db)

    def text_of(self, run: int) -> Result | None:
        """The corpus or translation that a run made or measured, if it is still there."""
        result = results.made_by(self._db, run)
        if result is None or result.kind in ("system", "probe"):
            return None
        return result if result.kind in NAMED else results.parent_of(self._db, result)

    def lines(self, result: Result, first: int, count: int) -> list[Line]:
        return sentences.lines(self._db, result, first, count)

    def sentence(self, result: Result, line: int) -> Sentence:
        return sentences.sentence(self._db, result, line)
