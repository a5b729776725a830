"""What every engine's systems take and give."""

import hashlib
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from copylab.pairs import Segment
from copylab.ragged import Array


@dataclass(frozen=True)
class Resources:
    """What an engine may use. None of it shapes a result."""

    scratch: Path
    log: Path
    workers: int
    devices: str | None = None


@dataclass(frozen=True)
class Decoding:
    beam: int = 6
    normalize: float = 0.6
    max_length: int = 250  # source subwords
    options: str = ""  # the engine's own


@dataclass(frozen=True)
class Subwords:
    pieces: list[str]  # as the model has them, with their markers
    surfaces: list[str]  # the text that each stands for


@dataclass(frozen=True)
class SoftLinks:
    """`weights[o, s]`, with one more row and column than there are subwords: end-of-sentence."""

    source: Subwords
    output: Subwords
    weights: Array

    @property
    def links(self) -> list[int]:
        """For each output subword, the source subword with the highest attention."""
        links: list[int] = self.weights[:-1, :-1].argmax(axis=1).tolist()
        return links


@dataclass(frozen=True)
class Output:
    text: str  # detokenised
    words: Sequence[str] = ()  # before detokenising, if the engine shows them
    cropped: bool = False
    attention: SoftLinks | None = None


class System(Protocol):
    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        """Exactly one output a segment, in order. An empty segment gives an empty output."""
        ...

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        """By role, any files outside its folder that would shape its output."""
        ...

    def versions(self) -> dict[str, str]:
        """Of the programs that shape its output."""
        ...


def folder_digest(folder: Path) -> str:
    """Of the files that make up a system."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
