"""What a format provides, and what it is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import NamedTuple

from copylab.corpus.files import InputFile
from copylab.corpus.records import Record, Rows
from copylab_schemas.params.corpus import ImportCorpus


class Input(NamedTuple):
    file: InputFile
    encoding: str
    format: "Format"


@dataclass(frozen=True)
class Request:
    """What to import. The inputs are FILE, or else --source, each --target and --documents."""

    inputs: Sequence[Input]
    options: ImportCorpus

    @property
    def file(self) -> InputFile:
        return self.inputs[0].file

    @property
    def encoding(self) -> str:
        return self.inputs[0].encoding

    @property
    def languages(self) -> list[str]:
        return self.options.langs.split("-")


class OutputRequest(NamedTuple):
    """Which outputs to read from a file."""

    file: InputFile
    encoding: str
    system: str | None
    language: str | None
    sources: Iterator[Record]  # the test set's lines, for a format that must match them
    column: str | None = None  # the column of a table that holds the outputs
    source_language: str | None = None
    sheet: str | None = None


Outputs = Callable[[], Iterable[str]]  # each call starts again at the first output


@dataclass(frozen=True)
class Format:
    """A format reads bytes with `files.decompressed`, or text with `files.read_lines`."""

    title: str  # its name in messages
    _: KW_ONLY
    endings: Sequence[str]  # in lower case, such as ".tsv"
    read: Callable[[Request], Rows]
    options: Sequence[str] = ()  # those of `corpus import` that only some formats take
    # It is given the path, the records and the languages of their sides.
    write: Callable[[Path, Iterable[Record], Sequence[str]], None] | None = None
    read_outputs: Callable[[OutputRequest], Outputs] | None = None  # for `translation import`
    one_side: bool = False  # whether such a file can be a --source or a --target
    holds_systems: bool = False  # whether it can hold the outputs of several named systems
