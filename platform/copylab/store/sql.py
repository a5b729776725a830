"""Users' own read-only queries."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, TypeVar

import duckdb

from copylab.errors import LabError
from copylab.reports.rows import QueryRows
from copylab.store.database import Connection, Database

if TYPE_CHECKING:
    import pyarrow as pa

_Answer = TypeVar("_Answer")
_Relation = duckdb.DuckDBPyRelation

_BATCH_ROWS = 10_000
_INTERRUPT_SECONDS = 0.05
_READING = {
    duckdb.StatementType.SELECT,
    duckdb.StatementType.EXPLAIN,
    duckdb.StatementType.PRAGMA,
    duckdb.StatementType.MULTI,  # PIVOT
}
_HINT = "\n`copylab sql 'SHOW TABLES'` lists the views."
# DuckDB and Arrow give values of these types that print alike. Dates and intervals differ.
_NUMBERS = {"tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal"}
_NUMBERS |= {"utinyint", "usmallint", "uinteger", "ubigint"}
_PLAIN = _NUMBERS | {"varchar", "boolean"}


def query(db: Database, text: str, parameters: list[object]) -> "pa.RecordBatchReader":
    """Run a query to its end and spool the rows, so that a slow consumer does not hold the lab."""
    return _asked(db, text, parameters, lambda _, relation: _spooled_arrow(relation))


def rows(db: Database, text: str, limit: int | None = None) -> QueryRows:
    """As `query`, for printing. Numbers and text do without Arrow, which is slow to import."""

    def spool(connection: Connection, relation: _Relation) -> QueryRows:
        types = [kind.id for kind in relation.types]
        if not _PLAIN.issuperset(types):
            return QueryRows.of_arrow(_spooled_arrow(relation, limit))
        numeric = [at for at, kind in enumerate(types) if kind in _NUMBERS]
        return QueryRows(relation.columns, numeric, _spooled_rows(connection, text, limit))

    found = _asked(db, text, [], spool)
    return found._replace(tuples=islice(found.tuples, limit))


def first_rows(db: Database, text: str, limit: int) -> "pa.Table":
    """Run a query only until it has given `limit` rows."""
    import pyarrow as pa

    def gather(connection: Connection) -> pa.Table:
        with _relation(connection, text, []) as relation, _arrow(relation) as batches:
            return pa.Table.from_batches(_enough(batches, limit), batches.schema).slice(0, limit)

    try:
        return db.ask(gather, confined=True)
    except LabError as error:
        raise LabError(str(error).partition("\n\nLINE")[0]) from None  # the query is in view


def _asked(
    db: Database,
    text: str,
    parameters: list[object],
    read: Callable[[Connection, _Relation], _Answer],
) -> _Answer:
    """In a thread, since DuckDB does not hear Ctrl-C while it streams rows."""

    def ask() -> _Answer:
        with _relation(connection, text, parameters, _HINT) as relation:
            return read(connection, relation)

    with db.read(confined=True) as connection, ThreadPoolExecutor(1) as thread:
        running = thread.submit(ask)
        try:
            return running.result()
        finally:
            while not running.done():
                connection.interrupt()
                wait([running], _INTERRUPT_SECONDS)


def _enough(batches: Iterator[Any], limit: int | None) -> Iterator[Any]:
    """The batches, until they hold `limit` rows."""
    count = 0
    for batch in batches:
        yield batch
        count += len(batch)
        if limit is not None and count >= limit:
            return


def _spooled_arrow(relation: _Relation, limit: int | None = None) -> "pa.RecordBatchReader":
    import pyarrow as pa

    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the returned reader owns it
    with _arrow(relation) as batches, pa.ipc.new_stream(spool, batches.schema) as writer:
        for batch in _enough(batches, limit):
            writer.write_batch(batch)
    spool.seek(0)
    return pa.ipc.open_stream(spool)


def _spooled_rows(connection: Connection, text: str, limit: int | None) -> Iterator[Any]:
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the returned iterator owns it
    size = min(limit or _BATCH_ROWS, _BATCH_ROWS)
    connection.execute(text)  # a relation would hold all its rows in memory
    for batch in _enough(iter(lambda: connection.fetchmany(size), []), limit):
        pickle.dump(batch, spool)
    return _unspooled(spool)


def _unspooled(spool: IO[bytes]) -> Iterator[Any]:
    with spool, suppress(EOFError):
        spool.seek(0)
        while True:
            yield from pickle.load(spool)


@contextmanager
def _arrow(relation: _Relation) -> Iterator["pa.RecordBatchReader"]:
    import pyarrow as pa

    try:
        with relation.to_arrow_reader(_BATCH_ROWS) as batches:
            yield batches
    except pa.ArrowException as error:
        raise LabError(str(error)) from None


@contextmanager
def _relation(
    connection: Connection, text: str, parameters: list[object], hint: str = ""
) -> Iterator[_Relation]:
    """`hint` follows the message about an unknown name."""
    try:
        statements = connection.extract_statements(text)
        if len(statements) != 1 or statements[0].type not in _READING:
            raise LabError("Give one query that reads, such as SELECT. The lab is read-only.")
        yield connection.sql(text, params=parameters or None)
    except duckdb.CatalogException as error:
        raise LabError(f"{error}{hint}") from None
    except duckdb.Error as error:
        raise LabError(str(error)) from None
