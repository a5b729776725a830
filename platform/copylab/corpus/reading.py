"""Reading a corpus, or a system's outputs, from files of any format."""

from collections.abc import Callable, Iterable, Mapping
from itertools import zip_longest
from pathlib import Path

from copylab.corpus import formats
from copylab.corpus.files import InputFile, count_lines, describe_length
from copylab.corpus.formats import DEFAULT_FOR_ONE_SIDE, DEFAULT_FOR_PAIRS, FORMATS, format_of
from copylab.corpus.formats.interface import Format, Input, OutputRequest, Outputs, Request
from copylab.corpus.formats.shared.gettext import refuse_po
from copylab.corpus.records import Record, Rows
from copylab.errors import LabError, UsageError, counted
from copylab.model.pairs import Pairs
from copylab.model.records import Result
from copylab.runtime.work import batched
from copylab_schemas.params.corpus import ImportCorpus
from copylab_schemas.params.translations import ImportTranslation


def corpus_format(params: ImportCorpus) -> str:
    """Name the format of an import. Refuse the options that this format does not take."""
    _require_known(params.format)
    if params.file:
        is_table = "-" in params.langs or params.columns or params.header is not None
        default = DEFAULT_FOR_PAIRS if is_table else DEFAULT_FOR_ONE_SIDE
        name = params.format or format_of(params.file) or default
    else:
        # With --num-refs, the target may well be named as TSV.
        targets = [p for p in params.target if not (params.num_refs and format_of(p) == "tsv")]
        paths = filter(None, [params.source, *targets])
        sides = [_accepted(path, lambda format: format.one_side) for path in paths]
        name = next((side for side in sides if side != DEFAULT_FOR_ONE_SIDE), sides[0])
    taken = FORMATS[name].options
    for other in formats.installed().values():
        for option in other.options:
            if option not in taken and getattr(params, option) not in (None, (), []):
                raise UsageError(
                    f"--{option.replace('_', '-')} does not apply to the format {name}."
                )
    return name


def read_corpus(params: ImportCorpus, files: Mapping[str, InputFile]) -> Rows:
    """`files` are the open files by role: "file", "source", "target-1" and so on, "documents"."""
    format, inputs = FORMATS[corpus_format(params)], []
    for role, file in files.items():
        refuse_po(file)
        encoding = (role.startswith("target") and params.target_encoding) or params.encoding
        is_side = role.startswith(("source", "target"))
        own = FORMATS[format_of(file.path) or DEFAULT_FOR_ONE_SIDE] if is_side else format
        inputs.append(Input(file, encoding, own))
    return format.read(Request(inputs, params))


def outputs_format(params: ImportTranslation) -> str:
    """Name the format of a file of outputs. Refuse a format that cannot hold them."""
    _require_known(params.format)
    default = DEFAULT_FOR_PAIRS if params.column else DEFAULT_FOR_ONE_SIDE
    name = params.format or format_of(params.file) or default
    if not FORMATS[name].read_outputs:
        titles = _titles(lambda format: format.read_outputs)
        raise LabError(f"{params.file} is {FORMATS[name].title}, but outputs must be {titles}.")
    if params.system is not None and not FORMATS[name].holds_systems:
        raise UsageError(f"--system is for {_titles(lambda format: format.holds_systems)} files.")
    if params.column is not None and not _is_table(FORMATS[name]):
        raise UsageError(f"--column is for {_titles(_is_table)} files.")
    if params.sheet is not None and "sheet" not in FORMATS[name].options:
        raise UsageError(f"--sheet does not apply to the format {name}.")
    return name


def holds_columns(path: Path) -> bool:
    """Whether a file of outputs is named as a table."""
    return _is_table(FORMATS[format_of(path) or DEFAULT_FOR_ONE_SIDE])


def read_outputs(
    params: ImportTranslation, file: InputFile, corpus: Result, pairs: Iterable[Pairs]
) -> Outputs:
    """Check that a file has one output for each line of a corpus, and return their reader."""
    refuse_po(file)
    sources = (
        Record(texts, document)
        for batch in pairs
        for texts, document in zip_longest(zip(*batch.columns, strict=True), batch.documents)
    )
    read = FORMATS[outputs_format(params)].read_outputs
    assert read is not None
    outputs = read(
        OutputRequest(
            file,
            params.encoding,
            params.system,
            corpus.target_language,
            sources,
            column=params.column,
            source_language=corpus.source_language,
            sheet=params.sheet,
        )
    )
    lines, blank = count_lines(batched(outputs(), 100))
    if lines != corpus.lines:
        raise LabError(
            f"{describe_length(file, lines, blank)}, but {corpus.name!r} has "
            f"{counted(corpus.lines, 'line')}. Nothing was stored."
        )
    return outputs


def _require_known(format: str | None) -> None:
    if format is not None and format not in FORMATS:
        raise UsageError(f"--format: choose from {', '.join(FORMATS.names())}.")


def _is_table(format: Format) -> bool:
    return bool(format.read_outputs) and "columns" in format.options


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
