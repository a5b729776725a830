"""The verdicts on a list of findings, including those that are still on their way to the lab."""

from collections import Counter
from collections.abc import Callable

from rich.text import Text

from copylab.lab.browsing import interval
from copylab.lab.scribe import Scribe
from copylab.model.review import Cell, Judged, Verdict
from copylab_tui.widgets.paged import Load


class Tally:
    def __init__(self, scribe: Scribe, load: Load, changed: Callable[[], None]) -> None:
        self._scribe, self._load, self._changed = scribe, load, changed
        self._cell: Cell | None = None
        self._ids: dict[int, str] = {}  # by address, for each finding that may have a verdict
        self._verdicts: dict[str, Verdict | None] = {}
        self.is_known = False

    def read(self, cell: Cell) -> None:
        saved = self._scribe.saved  # the query may or may not see later ones

        def arrived(found: list[Judged]) -> None:
            self._ids |= {one.address: one.id for one in found}
            stored = {one.id: one.verdict for one in found}
            self._verdicts, self.is_known = stored | dict(self._scribe.log[saved:]), True
            self._changed()

        if cell != self._cell:
            self._cell, self._ids, self._verdicts, self.is_known = cell, {}, {}, False
        self._load("verdicts", lambda b: b.judged(cell), arrived)

    def of(self, id: str) -> Verdict | None:
        return self._verdicts.get(id)

    def at(self, address: int) -> Verdict | None:
        return self.of(self._ids.get(address, ""))

    def mark(self, address: int, id: str, verdict: Verdict | None) -> None:
        self._scribe.mark(id, verdict)
        self._ids[address], self._verdicts[id] = id, verdict
        self._changed()

    def precision(self) -> Text:
        counts = Counter(map(self.of, self._ids.values()))
        real, reviewed = counts["real"], counts["real"] + counts["false"]
        if not reviewed:
            return Text("None reviewed yet." * self.is_known, "dim")
        low, high = interval(real, reviewed)
        return Text.assemble(
            (f"Precision {real / reviewed:.0%}", "bold"),
            f" (95% CI {low * 100:.0f}-{high * 100:.0f}): {real:,} real of {reviewed:,} reviewed",
        )
