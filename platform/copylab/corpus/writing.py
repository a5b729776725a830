"""Writing aligned files, TSV, TMX, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from copylab.corpus import formats
from copylab.corpus.objects import OTHER_REFERENCES
from copylab.corpus.records import Record
from copylab.errors import LabError, UsageError
from copylab.model.pairs import SIDES
from copylab.runtime.saving import replacing, text_output
from copylab.runtime.work import batched

_FORMATS = ("tsv", "tmx", "jsonl", "parquet")
_PARQUET_ROWS = 50_000


def write_aligned(paths: Sequence[Path], rows: Iterable[Sequence[str]]) -> None:
    """Column i of each row goes to file i. Columns without a file are left out."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise LabError("The same file is named twice. Give each side a file of its own.")
    with ExitStack() as stack:
        files = [stack.enter_context(text_output(path)) for path in paths]
        for row in rows:
            for file, text in zip(files, row, strict=False):
                file.write(text + "\n")


def write_file(
    path: Path, kind: str | None, records: Iterable[Record], languages: Sequence[str]
) -> None:
    """`languages` has one for each side that there is."""
    kind = kind or formats.format_of(path) or "tsv"
    if kind not in _FORMATS:
        raise UsageError(
            f"A corpus is exported as {', '.join(_FORMATS)} or aligned text. "
            "`copylab sql --output` writes CSV."
        )
    if kind == "parquet":
        _write_parquet(path, _objects(records, languages))
        return
    with text_output(path) as file:
        if kind == "tmx":
            from copylab.corpus import tmx

            tmx.write(file, records, languages)
        elif kind == "jsonl":
            rows = _objects(records, languages)
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        else:
            file.writelines(_tsv(records))


def _tsv(records: Iterable[Record]) -> Iterator[str]:
    for number, (texts, _) in enumerate(records, 1):
        if len(texts) > 1 and any("\t" in text for text in texts):
            raise LabError(
                f"Line {number} holds a tab, which TSV cannot keep. "
                "Export JSON Lines, or aligned files with --source and --target."
            )
        yield "\t".join(texts) + "\n"


def _objects(records: Iterable[Record], languages: Sequence[str]) -> Iterator[dict[str, Any]]:
    """In Hugging Face's `translation` shape."""
    keys = languages if len(set(languages)) == len(languages) else SIDES
    for texts, document in records:
        row = {"translation": dict(zip(keys, texts, strict=False)), "document": document}
        yield row | ({OTHER_REFERENCES: texts[2:]} if texts[2:] else {})


def _write_parquet(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if str(path) == "-" or formats.uncompressed(path) != path:
        raise UsageError("Parquet needs a file of its own, and compresses itself.")
    with replacing(path) as draft, ExitStack() as stack:
        writer = None
        for batch in batched(rows, _PARQUET_ROWS):
            schema = pa.Table.from_pylist([batch[0] | {"document": ""}]).schema
            writer = writer or stack.enter_context(
                pq.ParquetWriter(draft, schema, compression="zstd")
            )
            writer.write_table(pa.Table.from_pylist(batch, schema))
