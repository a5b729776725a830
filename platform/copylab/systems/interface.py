"""What every engine's systems take and give."""

import hashlib
import json
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from copylab.arrays.ragged import Array
from copylab.errors import LabError, UsageError
from copylab.model.pairs import Segment
from copylab.text.casing import Truecaser

_SETUP = "system.json"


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
    recase_input: bool = False
    nbest: int | None = None


@dataclass(frozen=True)
class Subwords:
    pieces: list[str]  # as the model has them, with their markers
    surfaces: list[str]  # the text that each stands for


class Hypothesis(NamedTuple):
    """One entry of an n-best list."""

    words: list[str]  # as the model has them
    features: list[float]  # not weighted
    links: list[int]  # for each word, a source word
    unknown: list[int]  # the places of the words that were copied for want of a translation


class Decode(Protocol):
    """A phrase-based decoder."""

    def __call__(
        self,
        sentences: Sequence[Sequence[str]],
        weights: Sequence[float],
        nbest: int | None,
        links: bool = False,
    ) -> Generator[list[Hypothesis], None, None]:
        """For each sentence, up to `nbest` different translations, best first.

        Without `nbest`, the best comes without its features; without `links`, perhaps unlinked.
        """
        ...


@dataclass(frozen=True)
class Output:
    """All but the text is there only if the engine shows it."""

    text: str  # detokenised
    words: Sequence[str] = ()  # before detokenising
    cropped: bool = False
    subwords: tuple[Subwords, Subwords] | None = None  # of the source and of the output
    links: list[int] | None = None  # for each output subword, a source subword
    attention: Array | None = None  # [output, source], each with one more for end-of-sentence
    uncased: Sequence[str] = ()  # the words before detruecasing
    hypotheses: Sequence[Hypothesis] = ()  # best first


class System(Protocol):
    @property
    def repeatable(self) -> bool:
        """Whether the same input is known to give the same output."""
        ...

    @property
    def batch_size(self) -> int:
        """How many outputs come at a time."""
        ...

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


@runtime_checkable
class Truecasing(Protocol):
    """A system whose output can be cased in other ways."""

    @property
    def target_truecaser(self) -> Truecaser | None: ...

    def detokenize(self, words: Sequence[str]) -> str: ...


def require_defaults(decoding: Decoding, what: str, *ignored: str) -> None:
    """Refuse a setting that the engine would not heed."""
    for name in ignored:
        if getattr(decoding, name) != getattr(Decoding, name):
            option = "marian-options" if name == "options" else name.replace("_", "-")
            raise UsageError(f"--{option} does not apply to {what}.")


def write_setup(folder: Path, setup: dict[str, Any]) -> None:
    (folder / _SETUP).write_text(json.dumps(setup, indent=2), encoding="utf-8")


def read_setup(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _SETUP).read_bytes()))
    except FileNotFoundError:
        raise LabError(
            f"The system's files are missing from {folder}. Copy a lab whole, folders included."
        ) from None


def folder_digest(folder: Path) -> str:
    """Of the files that make up a system."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
