"""How much to select, and what was selected."""

from dataclasses import dataclass

import numpy as np

from copylab.arrays.ragged import Array


@dataclass(frozen=True)
class Budget:
    """A limit in source words or in sentences. With neither, everything is selected.

    Selection stops at the limit. The sentence that crosses the limit is included.
    """

    words: int | None = None
    sentences: int | None = None

    @property
    def limit(self) -> int | None:
        return self.words or self.sentences

    def costs(self, lengths: Array) -> Array:
        return lengths if self.words else np.ones_like(lengths)

    def share(self, shards: int) -> "Budget":
        return Budget(*(size and -(-size // shards) for size in (self.words, self.sentences)))

    def reached_after(self, lengths: Array) -> int:
        """How many sentences of these lengths are selected, from the first on."""
        if self.limit is None:
            return len(lengths)
        crossing = int(np.searchsorted(np.cumsum(self.costs(lengths)), self.limit))
        return min(crossing + 1, len(lengths))


@dataclass(frozen=True)
class Ranking:
    indexes: Array  # of pool sentences, from 0, in the order of selection
    log_scores: Array | None
