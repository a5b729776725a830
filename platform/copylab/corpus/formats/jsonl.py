"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from copylab.corpus.files import read_lines
from copylab.corpus.formats.interface import Format, Request
from copylab.corpus.formats.shared.objects import Objects, as_objects, object_reader
from copylab.corpus.records import MAX_LINE_CHARACTERS, Record
from copylab.errors import LabError
from copylab.runtime.saving import text_output


def _objects(request: Request) -> Objects:
    decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode
    file = request.file
    for number, line in enumerate(read_lines(file, request.encoding, MAX_LINE_CHARACTERS), 1):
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
    read=object_reader(_objects),
    write=_write,
)
