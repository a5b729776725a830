"""A query's rows as CSV, JSON or Parquet."""

import csv
import json
import math
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, Self

from copylab.errors import LabError
from copylab.runtime.saving import replacing, text_output

if TYPE_CHECKING:
    import pyarrow as pa

Format = Literal["csv", "json", "parquet"]

_BY_ENDING: dict[str, Format] = {".csv": "csv", ".json": "json", ".parquet": "parquet"}
ENDINGS = tuple(_BY_ENDING)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class QueryRows(NamedTuple):
    """A query's rows, which can be read once."""

    names: Sequence[str]
    numeric: Sequence[int]  # the columns of numbers
    tuples: Iterator[tuple[Any, ...]]

    @classmethod
    def of_arrow(cls, reader: "pa.RecordBatchReader") -> Self:
        return cls(reader.schema.names, numeric_columns(reader.schema), _tuples(reader))

    @property
    def keys(self) -> list[str]:
        return distinct(self.names)

    def records(self) -> Iterator[dict[str, Any]]:
        keys = self.keys
        return (dict(zip(keys, row, strict=True)) for row in self.tuples)


def plain(value: Any) -> Any:
    """The nearest value that JSON has."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else float(value)
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
        case bytes():
            return value.hex()
        case tuple() if hasattr(value, "nanoseconds"):  # an INTERVAL, in the form of ISO 8601
            months, days, nanoseconds = value
            return f"P{months}M{days}DT{nanoseconds / 1e9:f}S"
        case list() | tuple():
            return [plain(item) for item in value]
        case date() | time():
            return value.isoformat()
    return str(value)


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(plain(value), ensure_ascii=False, indent=indent)


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number, so that no column hides another."""
    found: list[str] = []
    for name in names:
        candidates = (f"{name}_{n}" if n else name for n in range(len(found) + 1))
        found.append(next(candidate for candidate in candidates if candidate not in found))
    return found


def values(column: "pa.Array") -> list[Any]:
    import pyarrow as pa

    if pa.types.is_timestamp(column.type) and column.type.tz:
        # For a time with a zone, to_pylist would import pandas. DuckDB's are in microseconds.
        moments = column.view(pa.int64()).to_pylist()
        return [
            m if m is None else (_EPOCH + timedelta(microseconds=m)).astimezone() for m in moments
        ]
    listed: list[Any] = column.to_pylist()
    return listed


def _tuples(reader: "pa.RecordBatchReader") -> Iterator[tuple[Any, ...]]:
    for batch in reader:
        try:
            columns = [values(column) for column in batch.columns]
        except (OverflowError, ValueError) as error:  # as for the date 'infinity'
            raise LabError(
                f"Python cannot represent a value ({error}). Cast it to VARCHAR."
            ) from None
        yield from zip(*columns, strict=True)


def cell(value: Any) -> str:
    if value is None or isinstance(value, str | float):
        return "" if value is None else str(value)
    simple = plain(value)
    return simple if isinstance(simple, str) else to_json(simple)


def shown(value: Any) -> str:
    """For a table on the screen."""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.6g}"
    return "NULL" if value is None else cell(value)


def numeric_columns(schema: "pa.Schema") -> list[int]:
    import pyarrow as pa

    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return [at for at, kind in enumerate(schema.types) if any(test(kind) for test in numeric)]


def format_of(path: Path) -> Format | None:
    """Tell the format from the file extension. A compression's extension may follow it."""
    return next((_BY_ENDING[end] for end in path.suffixes[::-1] if end in _BY_ENDING), None)


def write_file(reader: "pa.RecordBatchReader", path: Path) -> None:
    form = format_of(path)
    if form == "parquet":
        write_parquet(reader, path)
        return
    with text_output(path) as file:
        if form == "json":
            write_json(QueryRows.of_arrow(reader), file)
        else:
            write_csv(QueryRows.of_arrow(reader), file, verbatim=False)


def write_json(found: QueryRows, file: IO[str]) -> None:
    file.write("[")
    for number, record in enumerate(found.records()):
        file.write(("," if number else "") + "\n  " + to_json(record))
    file.write("\n]\n")


def guarded(row: Sequence[Any]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets an apostrophe first."""
    for value in row:
        risky = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        yield f"'{value}" if risky else cell(value)


def write_csv(found: QueryRows, file: IO[str], verbatim: bool) -> None:
    rows = chain([found.keys], found.tuples)
    csv.writer(file).writerows(map(cell, row) if verbatim else guarded(row) for row in rows)


def write_parquet(reader: "pa.RecordBatchReader", path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    names = distinct(reader.schema.names)
    schema = pa.schema(
        field.with_name(name) for field, name in zip(reader.schema, names, strict=True)
    )
    try:
        with (
            replacing(path) as draft,
            draft.open("wb") as file,
            parquet.ParquetWriter(file, schema) as writer,
        ):
            for batch in reader:
                writer.write_batch(batch.rename_columns(names))
    except pa.ArrowNotImplementedError as error:
        raise LabError(f"Parquet cannot hold a column ({error}). Cast it to VARCHAR.") from None
