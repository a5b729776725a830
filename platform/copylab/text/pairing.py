"""Turning rows of text into tokenised pairs: the work that an import spreads over cores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from copylab.pairs import Pairs
from copylab.text.leftovers import Leftovers
from copylab.text.tokenizing import Tokenizer


@dataclass(frozen=True)
class PairMaker:
    tokenizers: Sequence[Tokenizer]
    leftovers: Leftovers

    def __call__(self, rows: Sequence[Sequence[str]]) -> Pairs:
        """A row is the source, then each reference."""
        source, *references = (
            [self.leftovers.undo(text) for text in column] for column in zip(*rows, strict=True)
        )
        return Pairs(
            self.tokenizers[0].side(source),
            self.tokenizers[1].side(references[0]) if references else None,
            references[1:],
            np.zeros(len(rows), np.int32),
        )
