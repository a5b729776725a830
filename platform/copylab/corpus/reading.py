"""Reading a corpus, or a system's outputs, from files of any format."""

from collections.abc import Callable, Iterable, Mapping
from itertools import zip_longest
from pathlib import Path

from copylab.corpus import formats
from copylab.corpus.files import InputFile, count_lines, describe_length
from copylab.corpus.formats import DEFAULT_FOR_ONE_SIDE, DEFAULT_FOR_PAIRS, FORMATS, format_of
from copylab.corpus.formats.interface import Format, Input, OutputRequest, Outputs, Request
from copylab.corpus.records import Record, Rows
from copylab.errors import LabError, UsageError, counted
from copylab.model.pairs import Pairs
from copylab.model.records import Result
from copylab.runtime.work import batched
from copylab_schemas.params.corpus import ImportCorpus


def corpus_format(params: ImportCorpus) -> str:
    """Name the format of an import. Refuse the options that this format does not take."""
    if params.format is not None and params.format not in FORMATS:
        raise UsageError(f"--format: choose from {', '.join(FORMATS.names())}.")
    if params.file:
        is_table = "-" in params.langs or params.columns or params.header is not None
        default = DEFAULT_FOR_PAIRS if is_table else DEFAULT_FOR_ONE_SIDE
        name = params.format or format_of(params.file) or default
    else:
        paths = filter(None, [params.source, *params.target])
        sides = [_accepted(path, lambda format: format.one_side) for path in paths]
        name = next((side for side in sides if side != DEFAULT_FOR_ONE_SIDE), sides[0])
    taken = FORMATS[name].options
    for other in formats.installed().values():
        for option in other.options:
            if option not in taken and getattr(params, option) not in (None, (), []):
                raise UsageError(f"--{option} does not apply to the format {name}.")
    return name


def read_corpus(params: ImportCorpus, files: Mapping[str, InputFile]) -> Rows:
    """`files` are the open files by role: "file", "source", "target-1" and so on, "documents"."""
    format, inputs = FORMATS[corpus_format(params)], []
    for role, file in files.items():
        encoding = (role.startswith("target") and params.target_encoding) or params.encoding
        is_side = role.startswith(("source", "target"))
        own = FORMATS[format_of(file.path) or DEFAULT_FOR_ONE_SIDE] if is_side else format
        inputs.append(Input(file, encoding, own))
    return format.read(Request(inputs, params))


def outputs_format(path: Path, system: str | None) -> str:
    """Name the format of a file of outputs. Refuse a format that cannot hold them."""
    name = _accepted(path, lambda format: format.read_outputs)
    if system is not None and not FORMATS[name].holds_systems:
        raise UsageError(f"--system is for {_titles(lambda format: format.holds_systems)} files.")
    return name


def read_outputs(
    file: InputFile, encoding: str, system: str | None, corpus: Result, pairs: Iterable[Pairs]
) -> Outputs:
    """Check that a file has one output for each line of a corpus, and return their reader."""
    sources = (
        Record([text], document)
        for batch in pairs
        for text, document in zip_longest(batch.source.texts, batch.documents)
    )
    read = FORMATS[outputs_format(file.path, system)].read_outputs
    assert read is not None
    outputs = read(OutputRequest(file, encoding, system, corpus.target_language, sources))
    lines, blank = count_lines(batched(outputs(), 100))
    if lines != corpus.lines:
        raise LabError(
            f"{describe_length(file, lines, blank)}, but {corpus.name!r} has "
            f"{counted(corpus.lines, 'line')}. Nothing was stored."
        )
    return outputs


def _accepted(path: Path, can: Callable[[Format], object]) -> str:
    """The format of a file that must hold one side only."""
    name = format_of(path) or DEFAULT_FOR_ONE_SIDE
    if not can(FORMATS[name]):
        raise LabError(
            f"{path} is named as {FORMATS[name].title}, but it must be {_titles(can)} here. "
            "Import a table as the FILE of `copylab corpus import`."
        )
    return name


def _titles(can: Callable[[Format], object]) -> str:
    return " or ".join(format.title for format in formats.installed().values() if can(format))
