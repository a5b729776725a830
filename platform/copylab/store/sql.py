"""Users' own read-only queries."""

import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO

import duckdb
import pyarrow as pa

from copylab.errors import LabError
from copylab.store.database import Connection, Database

_BATCH_ROWS = 50_000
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
    with db.read() as connection, ThreadPoolExecutor(1) as thread:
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
    try:
        statements = connection.extract_statements(text)
        if len(statements) != 1 or statements[0].type not in _READING:
            raise LabError("Give one query that reads, such as SELECT. The lab is read-only.")
        batches = connection.sql(text, params=parameters or None).to_arrow_reader(_BATCH_ROWS)
        with pa.ipc.new_stream(spool, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
    except duckdb.CatalogException as error:
        raise LabError(f"{error}\n`copylab sql 'SHOW TABLES'` lists the views.") from None
    except (duckdb.Error, pa.ArrowException) as error:
        raise LabError(str(error)) from None
