"""Turning rows of text into tokenised pairs. An import runs this on all cores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from copylab.model.pairs import Fields, Pairs
from copylab.text.leftovers import Leftovers
from copylab.text.tokenizing import Tokenizer


class Lines(NamedTuple):
    # The source, then each reference. Only those after the first reference can hold None.
    columns: Sequence[Sequence[str | None]]
    documents: Sequence[str | None] = ()
    metadata: Sequence[Fields] = ()


@dataclass(frozen=True)
class PairMaker:
    tokenizers: Sequence[Tokenizer]
    leftovers: Leftovers

    def __call__(self, lines: Lines) -> Pairs:
        columns = lines.columns
        if self.leftovers.bpe or self.leftovers.escapes:
            columns = [[t and self.leftovers.undo(t) for t in column] for column in columns]
        source, *target = cast(Sequence[Sequence[str]], columns[:2])
        return Pairs(
            self.tokenizers[0].side(source),
            self.tokenizers[1].side(target[0]) if target else None,
            [list(column) for column in columns[2:]],
            np.zeros(len(source), np.int32),
            lines.documents,
            lines.metadata,
        )
