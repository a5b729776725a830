"""Parquet tables."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from copylab.corpus.files import InputFile
from copylab.corpus.formats import uncompressed
from copylab.corpus.formats.interface import Format
from copylab.corpus.formats.shared.objects import (
    OTHER_REFERENCES,
    Objects,
    as_objects,
    read_outputs,
    read_pairs,
)
from copylab.corpus.records import MAX_RECORD_BYTES, Record
from copylab.errors import LabError, UsageError
from copylab.runtime.saving import replacing
from copylab.runtime.work import batched

_READ_ROWS, _READ_BYTES = 256, 1 << 25  # the most that is unpacked at a time
_WRITE_ROWS = 50_000


def _objects(file: InputFile, encoding: str) -> Objects:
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
    """Estimate this from the sizes of the row groups, which are known before unpacking."""
    line, widest = 1, 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        widest = max(widest, group.total_byte_size // max(group.num_rows, 1))
        if widest > MAX_RECORD_BYTES:
            raise LabError(
                f"{file.path}, line {line}: the rows from here are over the limit of "
                f"{MAX_RECORD_BYTES:,} bytes a row. Remove the columns that are not text."
            )
        line += group.num_rows
    return min(_READ_ROWS, _READ_BYTES // widest)


def _write(path: Path, records: Iterable[Record], languages: Sequence[str]) -> None:
    import pyarrow.parquet as pq

    if str(path) == "-" or uncompressed(path) != path:
        raise UsageError("Parquet cannot go to standard output or to a compressed file.")
    with replacing(path) as draft, ExitStack() as stack:
        writer = None
        for batch in batched(as_objects(records, languages), _WRITE_ROWS):
            # A null in the first row must not decide a column's type.
            typed = {"document": ""} | {key: [""] for key in batch[0].keys() & {OTHER_REFERENCES}}
            schema = pa.Table.from_pylist([batch[0] | typed]).schema
            writer = writer or stack.enter_context(
                pq.ParquetWriter(draft, schema, compression="zstd")
            )
            writer.write_table(pa.Table.from_pylist(batch, schema))


FORMAT = Format(
    "Parquet",
    endings=[".parquet"],
    options=["columns"],
    read=partial(read_pairs, _objects),
    read_outputs=partial(read_outputs, _objects),
    write=_write,
)
