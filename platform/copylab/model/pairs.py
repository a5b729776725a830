"""A batch of sentence pairs, as it passes between readers, algorithms and the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple

from copylab.arrays.ragged import Array, Ragged

SideName = Literal["source", "target"]
SIDES: tuple[SideName, SideName] = ("source", "target")

Fields = Mapping[str, str]  # a line's metadata, such as its domain
DOCUMENT = "document"


class Segment(NamedTuple):
    text: str
    tokens: list[str]
    keep_case: str | None = None  # tokens that no truecaser may change, separated by spaces
    earlier: tuple[str, ...] = ()  # the source lines before it in its document, if a system asks


@dataclass(frozen=True)
class Side:
    """Segments as read, and their tokens as indexes into a vocabulary."""

    texts: Sequence[str]
    ids: Ragged
    vocabulary: Sequence[str]

    def segments(self) -> Iterator[Segment]:
        for text, ids in zip(self.texts, self.ids, strict=True):
            yield Segment(text, [*map(self.vocabulary.__getitem__, ids.tolist())])

    def where(self, keep: Array) -> "Side":
        return Side(list(compress(self.texts, keep)), self.ids.where(keep), self.vocabulary)


@dataclass(frozen=True)
class Pairs:
    source: Side
    target: Side | None
    # One list a reference, each as long as the batch. None is a reference that a line lacks.
    other_references: list[list[str | None]]
    origins: Array  # indexes into the corpus's origins
    documents: Sequence[str | None] = ()  # empty if no line has one
    metadata: Sequence[Fields] = ()  # likewise. It has every field but the document.

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def sides(self) -> list[Side]:
        return [self.source] if self.target is None else [self.source, self.target]

    @property
    def columns(self) -> list[Sequence[str | None]]:
        """The texts of the source and of each reference. Only further references can be None."""
        return [*(side.texts for side in self.sides), *self.other_references]

    def where(self, keep: Array) -> "Pairs":
        return Pairs(
            self.source.where(keep),
            None if self.target is None else self.target.where(keep),
            [list(compress(texts, keep)) for texts in self.other_references],
            self.origins[keep],
            list(compress(self.documents, keep)),
            list(compress(self.metadata, keep)),
        )
