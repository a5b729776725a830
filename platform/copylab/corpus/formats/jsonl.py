"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from copylab.corpus.files import InputFile, read_lines
from copylab.corpus.formats.interface import Format
from copylab.corpus.formats.shared.objects import Objects, as_objects, read_outputs, read_pairs
from copylab.corpus.records import MAX_LINE_CHARACTERS, Record
from copylab.errors import LabError
from copylab.runtime.saving import text_output


def _objects(file: InputFile, encoding: str) -> Objects:
    # Python writes NaN for a cell that pandas has as missing.
    decode = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
    ).decode
    for number, line in enumerate(read_lines(file, encoding, MAX_LINE_CHARACTERS), 1):
        if not line.strip():
            continue
        try:
            row, fault = decode(line), "no object"
        except (ValueError, RecursionError) as error:
            row, fault = None, getattr(error, "msg", "too deeply nested")
        if not isinstance(row, dict):
            raise LabError(
                f"{file.path}, line {number}: this is not JSON Lines, which has one object a line "
                f"({fault}). To convert a JSON array, use `jq -c '.[]'`."
            )
        yield number, row


def _write(path: Path, records: Iterable[Record], languages: Sequence[str]) -> None:
    with text_output(path) as file:
        for row in as_objects(records, languages):
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


FORMAT = Format(
    "JSON Lines",
    endings=[".jsonl", ".ndjson", ".json"],
    options=["columns"],
    read=partial(read_pairs, _objects),
    read_outputs=partial(read_outputs, _objects),
    write=_write,
)
