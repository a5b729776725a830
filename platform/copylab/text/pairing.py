"""Turning rows of text into tokenised pairs. An import runs this on all cores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from copylab.model.pairs import Pairs
from copylab.text.leftovers import Leftovers
from copylab.text.tokenizing import Tokenizer


class Lines(NamedTuple):
    columns: Sequence[list[str]]  # the source, then each reference
    documents: Sequence[str | None] = ()


@dataclass(frozen=True)
class PairMaker:
    tokenizers: Sequence[Tokenizer]
    leftovers: Leftovers

    def __call__(self, lines: Lines) -> Pairs:
        columns = lines.columns
        if self.leftovers.bpe or self.leftovers.escapes:
            columns = [list(map(self.leftovers.undo, column)) for column in columns]
        source, *references = columns
        return Pairs(
            self.tokenizers[0].side(source),
            self.tokenizers[1].side(references[0]) if references else None,
            references[1:],
            np.zeros(len(source), np.int32),
            lines.documents,
        )
