"""JSON Lines and Parquet, whose rows are objects: flat, or like Hugging Face's `translation`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from copylab.corpus.files import InputFile, checked_length, read_lines
from copylab.corpus.records import (
    DOCUMENT_HEADINGS,
    MAX_LINE_CHARACTERS,
    MAX_RECORD_BYTES,
    Reader,
    Record,
    named_columns,
    one_line,
    wanted_columns,
)
from copylab.errors import LabError, counted, some

OTHER_REFERENCES = "other_references"
_SURROGATE = re.compile("[\ud800-\udfff]")
_PARQUET_ROWS, _PARQUET_BYTES = 256, 1 << 25  # that are unpacked at a time
_LONGEST_PREFIX = 200  # of an object's key, which each of its own keys repeats

Objects = Iterator[tuple[int, Mapping[str, Any]]]  # each with its line


def json_lines(file: InputFile, encoding: str) -> Objects:
    decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode
    for number, line in enumerate(read_lines(file, encoding, MAX_LINE_CHARACTERS), 1):
        if not line.strip():
            continue
        try:
            row = decode(line)
        except (ValueError, RecursionError) as error:
            row = getattr(error, "msg", "too deeply nested")
        else:
            row = row if isinstance(row, dict) else "no object"
        if isinstance(row, str):
            raise LabError(
                f"{file.path}, line {number}: this is not JSON Lines, which has one object a line "
                f"({row}). `jq -c '.[]'` makes that of an array."
            )
        yield number, row


def parquet(file: InputFile) -> Objects:
    import pyarrow.parquet as pq

    try:
        with file.reopen() as raw:
            table = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            batches = table.iter_batches(_rows_at_a_time(file, table.metadata), use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="strict"))
            yield from enumerate(rows, 1)
    except MemoryError:
        raise LabError(f"{file.path} has a cell that is too large to unpack.") from None
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, OverflowError) as error:
        raise LabError(f"{file.path} is not Parquet, or is damaged: {error}") from None


def _rows_at_a_time(file: InputFile, metadata: Any) -> int:
    """A cell's size is known only once it is unpacked, but that of a row group beforehand."""
    line, widest = 1, 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        widest = max(widest, group.total_byte_size // max(group.num_rows, 1))
        if widest > MAX_RECORD_BYTES:
            raise LabError(
                f"{file.path}, line {line}: the rows from here are over the limit of "
                f"{MAX_RECORD_BYTES:,} bytes a row. Leave out what is not a segment."
            )
        line += group.num_rows
    return min(_PARQUET_ROWS, _PARQUET_BYTES // widest)


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """With keys such as `translation.en`, in lower case."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, dict):
            prefix = key[:_LONGEST_PREFIX]
            flat |= {f"{prefix}.{inner}".casefold(): held for inner, held in value.items()}
        else:
            flat[key.casefold()] = value
    return flat


def _keys(
    file: InputFile, keys: list[str], languages: Sequence[str], columns: str | None
) -> list[str]:
    if columns:
        wanted = wanted_columns(columns, languages)
        found = [next((k for k in keys if w in (k, k.rpartition(".")[2])), "") for w in wanted]
    else:
        found = [keys[at] for at in named_columns(file, keys, languages)] or [""]
        found += [OTHER_REFERENCES] if OTHER_REFERENCES in keys and len(languages) > 1 else []
    if not all(found):
        raise LabError(
            f"{file.path} has the keys {some(keys, 12)}. Give the source's and the target's with "
            "--columns."
        )
    return found


def _text(value: object, key: str, file: InputFile, line: int) -> str:
    text = "" if value is None else str(value) if type(value) is int else value
    if not isinstance(text, str) or _SURROGATE.search(text):
        raise LabError(f"{file.path}, line {line}: {key} is not text.")
    if "\n" in text:
        return one_line(text, file, line)
    return checked_length(text.replace("\ufeff", "").rstrip("\r"), file, line)


def reader(
    file: InputFile, objects: Callable[[], Objects], languages: Sequence[str], columns: str | None
) -> Reader:
    """A list is so many references."""

    def read() -> Iterator[Record]:
        keys, width = list[str](), 0
        for line, row in objects():
            flat, texts = _flat(row), list[str]()
            keys = keys or _keys(file, list(flat), languages, columns)
            for at, key in enumerate(keys):
                if key not in flat:
                    raise LabError(f"{file.path}, line {line}: there is no {key}.")
                values = flat[key] if at and isinstance(flat[key], list) else [flat[key]]
                texts += [_text(value, key, file, line) for value in values]
            if len(texts) != (width := width or max(len(texts), len(languages))):
                raise LabError(
                    f"{file.path}, line {line}: {counted(len(texts) - 1, 'reference')}, where "
                    f"every line needs {width - 1}."
                )
            key = next((key for key in DOCUMENT_HEADINGS if key in flat), "")
            document = flat.get(key)
            named = isinstance(document, str | int) and _text(document, key, file, line)
            yield Record(texts, named or None)

    return read
