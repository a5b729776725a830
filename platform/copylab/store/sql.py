"""Users' own read-only queries."""

import tempfile

import duckdb
import pyarrow as pa

from copylab.errors import LabError
from copylab.store.database import Database

_BATCH_ROWS = 50_000
_READING = {
    duckdb.StatementType.SELECT,
    duckdb.StatementType.EXPLAIN,
    duckdb.StatementType.PRAGMA,
    duckdb.StatementType.MULTI,  # PIVOT
}


def query(db: Database, text: str, parameters: list[object]) -> pa.RecordBatchReader:
    """Run a query to its end and spool the rows, so that a slow consumer does not hold the lab."""
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the returned reader owns it
    with db.read() as connection:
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
    spool.seek(0)
    return pa.ipc.open_stream(spool)
