"""Which sentences of a corpus are tagged."""

from collections.abc import Sequence
from typing import NamedTuple


class Extent(NamedTuple):
    """The sentences with a frequent context, or with one that is listed in `context`.

    A frequent context occurs `min_seen` times, before `min_types` distinct words. Without
    `min_seen` and `context`, the extent is the whole corpus.
    """

    min_seen: int | None = None
    min_types: int = 1
    context: Sequence[str] = ()

    @property
    def whole(self) -> bool:
        return self.min_seen is None and not self.context

    def union(self, other: "Extent") -> "Extent":
        if self.whole or other.whole:
            return Extent()
        frequent = [extent for extent in (self, other) if extent.min_seen]
        return Extent(
            min((extent.min_seen or 1 for extent in frequent), default=None),
            min((extent.min_types for extent in frequent), default=1),
            sorted({*self.context, *other.context}),
        )

    def covers(self, other: "Extent") -> bool:
        return self.union(other) == self.union(self)
