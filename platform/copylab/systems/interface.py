"""`System`, the class that each engine implements, with the records that it takes and returns."""

import hashlib
import json
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    Self,
    TypedDict,
    TypeVar,
)

from copylab.arrays.ragged import Array
from copylab.errors import LabError, UsageError
from copylab.model.answers import Answer
from copylab.model.pairs import Segment
from copylab.model.records import ALIGNER
from copylab.runtime.sites import Needs, Record
from copylab.runtime.work import Progress
from copylab.systems.training import Part, Reader
from copylab_schemas.summaries.systems import SystemFacts

if TYPE_CHECKING:  # pydantic would double the time that Thot's worker processes take to start
    from copylab_schemas.params.systems import AddSystem, TrainSystem

_Job = TypeVar("_Job")
Languages = tuple[str, str]

_SETUP = "system.json"
# Existing caches are named after all of these. Do not add to them.
_ALWAYS_IN_CACHE_NAME = ("beam", "normalize", "max_length", "options", "recase_input", "nbest")


@dataclass(frozen=True)
class Resources:
    """What an engine may use. None of it changes a result."""

    scratch: Path
    log: Path
    workers: int
    devices: str | None = None


@dataclass(frozen=True)
class Decoding:
    beam: int = 6
    normalize: float = 0.6
    max_length: int = 250  # source subwords
    options: str = ""  # Marian's own flags
    recase_input: bool = False
    nbest: int | None = None
    sample: int = 1  # each number has cached answers of its own

    def cache_key(self) -> dict[str, object]:
        """A new field is left out while it has its default, so that caches keep their names."""
        return {
            one.name: getattr(self, one.name)
            for one in fields(self)
            if one.name in _ALWAYS_IN_CACHE_NAME or getattr(self, one.name) != one.default
        }


@dataclass(frozen=True)
class Subwords:
    pieces: list[str]  # as the model has them, with their markers
    surfaces: list[str]  # the text that each stands for


class Hypothesis(NamedTuple):
    """One entry of an n-best list."""

    words: list[str]  # as the model has them
    features: list[float]  # not weighted
    links: list[int]  # for each word, a source word
    unknown: list[int]  # the positions of words that were copied because they have no translation


class Decode(Protocol):
    """A phrase-based decoder."""

    def __call__(
        self,
        sentences: Sequence[Sequence[str]],
        weights: Sequence[float],
        nbest: int | None,
        links: bool = False,
    ) -> Generator[list[Hypothesis], None, None]:
        """Yield up to `nbest` different translations of each sentence, best first.

        Features are returned only with `nbest`. Word links are guaranteed only with `links`.
        """
        ...


@dataclass(frozen=True)
class Output:
    """One sentence's translation. Every engine returns the text, and some return more."""

    text: str  # detokenised
    words: Sequence[str] = ()  # before detokenising
    cropped: bool = False
    subwords: tuple[Subwords, Subwords] | None = None  # of the source and of the output
    links: list[int] | None = None  # for each output subword, a source subword
    attention: Array | None = None  # [output, source], each with one more for end-of-sentence
    uncased: Sequence[str] = ()  # the words before detruecasing
    hypotheses: Sequence[Hypothesis] = ()  # best first
    answer: Answer | None = None  # a language model's

    @property
    def has_failed(self) -> bool:
        return self.answer is not None and self.answer.status == "failed"

    @property
    def attention_bytes(self) -> Array | None:
        """The weights in 255ths, as they are stored."""
        if self.attention is None:
            return None
        weights: Array = (self.attention.clip(0, 1) * 255).round().astype("uint8")
        return weights


class DoubtfulOutputs(LabError):
    """The outputs that the engine has already given may be wrong, so they must not be resumed."""


class LineError(LabError):
    """One line cannot be translated, but the other lines may be."""


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class TrainingJob:
    train: Reader
    dev: Reader
    monolingual: Iterable[Segment]  # more target text, for a language model
    resources: Resources
    checkpoints: Path  # a folder that outlasts an interruption; the engine creates it
    progress: Progress
    record: Record
    bleu: Callable[[list[str], list[str]], float]  # takes outputs, and their references
    cache: Path  # a folder that all fine-tunings of one system share; the engine creates it
    mix: Sequence[Part] = ()  # more corpora, beside `train`, which has weight 1


@dataclass(frozen=True)
class Plan(Generic[_Job]):
    """How an engine will make a system. `settings`, `files` and `versions` enter the reuse key."""

    write: Callable[[Path, _Job], SystemFacts]  # creates the system's folder
    settings: Mapping[str, object] = field(default_factory=dict)
    files: Mapping[str, Path] = field(default_factory=dict)  # by role; they count by content
    versions: Mapping[str, str] = field(default_factory=dict)
    links: str = ALIGNER  # where the word links of its translations will come from


class System(ABC):
    """A subclass is an engine, and is listed in `engines.py`. An instance is one stored system."""

    noun: str  # for messages, as "a Marian system"
    batch_size: int  # how many sentences it translates at a time
    repeatable = True  # whether the same input always gives the same output
    # Whether each request may cost money. Its answers are then saved one by one, and kept for good
    # under their prompts. It is never timed in a dry run, and never spread over a cluster.
    paid = False
    uses_gpus: ClassVar[bool] = False  # whether it reads --devices
    translate_options: ClassVar[Collection[str]] = ()  # `translate` refuses any other option
    needs_trial = True  # whether `system add` tries a sentence even without --trial
    batches_empty_lines = True  # whether an empty line takes a place in a batch
    positions: int | None = None  # the most subwords that the model itself can read
    earlier_lines = 0  # how many lines it wants in `Segment.earlier`
    # For each command, a function that says what it would use, or raises a LabError.
    doctor_checks: ClassVar[Mapping[str, Callable[[], object]]] = {}

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        return cls(folder)

    @classmethod
    def plan_addition(cls, params: "AddSystem", languages: Languages) -> Plan[Resources]:
        raise UsageError(f"`system add` cannot add {cls.noun}. Use `system train`.")

    @classmethod  # noqa: B027 - an engine need not override it
    def check_training(cls, params: "TrainSystem") -> None:
        """Refuse a training that cannot work, before its corpora exist."""

    @classmethod
    def training_needs(cls, params: "TrainSystem", tokens: int) -> Needs:
        """`tokens` counts both sides of all the text that it learns from."""
        return Needs()

    @classmethod
    def plan_training(
        cls, params: "TrainSystem", languages: Languages, parent: Path | None
    ) -> Plan[TrainingJob]:
        """`parent` is the folder of the system to fine-tune."""
        raise UsageError(f"`system train` cannot train {cls.noun}. Use `system add`.")

    @abstractmethod
    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        """Yield one output for each segment, in order. An empty segment gives an empty output."""

    def translate_unordered(
        self, segments: Sequence[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[tuple[int, Output], None, None]:
        """Yield each segment's index and output as soon as it is finished.

        An engine with concurrent requests overrides this, so that one slow request cannot keep
        the finished ones from being saved.
        """
        with closing(self.translate(segments, decoding, resources)) as outputs:
            yield from enumerate(outputs)

    def prompt(self, segment: Segment) -> list[Message] | None:
        """What a language model is sent for this segment. Other systems have no prompt."""
        return None

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        """The files outside the system's folder that affect its output, by role."""
        return {}

    def versions(self) -> dict[str, str]:
        """The versions of the programs that affect its output."""
        return {}

    def revision(self, decoding: Decoding) -> int:
        """Raise it for just the systems and settings whose outputs a change corrects.

        Their stored translations and cached sentences are then not reused.
        """
        return 1

    @classmethod
    def unknown_characters(cls, folder: Path, segments: Iterable[Segment]) -> set[str]:
        """Those that a stored system cannot read. Most engines have no way to tell."""
        return set()

    def trial_subwords(self, source: Segment, output: Output) -> tuple[list[str], list[str]]:
        """The source as the model reads it, and those of its subwords that the model lacks."""
        unknown = [best.words[at] for best in output.hypotheses[:1] for at in best.unknown]
        return output.subwords[0].pieces if output.subwords else [], unknown


def copy_into(folder: Path, files: Mapping[str, Path]) -> None:
    """Create a system's folder, and copy each file to its relative path there."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def write_setup(folder: Path, setup: Mapping[str, object]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _SETUP).write_text(json.dumps(setup, indent=2), encoding="utf-8")


def read_setup(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _SETUP).read_bytes()))
    except FileNotFoundError:
        raise LabError(
            f"The system's files are missing from {folder}. Copy a lab with all its folders."
        ) from None


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
