"""Users' own read-only queries."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import IO

import duckdb
import pyarrow as pa

from copylab.errors import LabError
from copylab.store.database import Connection, Database

_BATCH_ROWS = 10_000
_INTERRUPT_SECONDS = 0.05
_READING = {
    duckdb.StatementType.SELECT,
    duckdb.StatementType.EXPLAIN,
    duckdb.StatementType.PRAGMA,
    duckdb.StatementType.MULTI,  # PIVOT
}


def query(db: Database, text: str, parameters: list[object]) -> pa.RecordBatchReader:
    """Run a query to its end and spool the rows, so that a slow consumer does not hold the lab."""
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the returned reader owns it
    # In a thread, since DuckDB does not hear Ctrl-C while it streams rows.
    with db.read(confined=True) as connection, ThreadPoolExecutor(1) as thread:
        running = thread.submit(_spool, connection, text, parameters, spool)
        try:
            running.result()
        finally:
            while not running.done():
                connection.interrupt()
                wait([running], _INTERRUPT_SECONDS)
    spool.seek(0)
    return pa.ipc.open_stream(spool)


def _spool(connection: Connection, text: str, parameters: list[object], spool: IO[bytes]) -> None:
    hint = "\n`copylab sql 'SHOW TABLES'` lists the views."
    with (
        _batches(connection, text, parameters, hint) as batches,
        pa.ipc.new_stream(spool, batches.schema) as writer,
    ):
        for batch in batches:
            writer.write_batch(batch)


def first_rows(db: Database, text: str, limit: int) -> pa.Table:
    """Run a query only until it has given `limit` rows."""

    def gather(connection: Connection) -> pa.Table:
        kept: list[pa.RecordBatch] = []
        with _batches(connection, text, []) as batches:
            for batch in batches:
                kept.append(batch)
                if sum(map(len, kept)) >= limit:
                    break
            return pa.Table.from_batches(kept, batches.schema).slice(0, limit)

    try:
        return db.ask(gather, confined=True)
    except LabError as error:
        raise LabError(str(error).partition("\n\nLINE")[0]) from None  # the query is in view


@contextmanager
def _batches(
    connection: Connection, text: str, parameters: list[object], hint: str = ""
) -> Iterator[pa.RecordBatchReader]:
    """`hint` follows the message about an unknown name."""
    try:
        statements = connection.extract_statements(text)
        if len(statements) != 1 or statements[0].type not in _READING:
            raise LabError("Give one query that reads, such as SELECT. The lab is read-only.")
        with connection.sql(text, params=parameters or None).to_arrow_reader(_BATCH_ROWS) as rows:
            yield rows
    except duckdb.CatalogException as error:
        raise LabError(f"{error}{hint}") from None
    except (duckdb.Error, pa.ArrowException) as error:
        raise LabError(str(error)) from None
