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

    def __call__(self, columns: Sequence[list[str]]) -> Pairs:
        """The columns are the source, then each reference."""
        if self.leftovers.bpe or self.leftovers.escapes:
            columns = [list(map(self.leftovers.undo, column)) for column in columns]
        source, *references = columns
        return Pairs(
            self.tokenizers[0].side(source),
            self.tokenizers[1].side(references[0]) if references else None,
            references[1:],
            np.zeros(len(source), np.int32),
        )
