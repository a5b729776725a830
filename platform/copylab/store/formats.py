"""Making the tables of a new lab, and bringing those of an older one up to date."""

import logging
from pathlib import Path
from typing import Any

import duckdb

import copylab_schemas
from copylab.errors import LabError
from copylab.store import connections
from copylab_schemas import migrations, views

log = logging.getLogger(__name__)


def create(file: Path) -> None:
    """An empty lab depends only on DuckDB, the schemas' code, and this module with its settings."""
    import hashlib

    from copylab.runtime import blanks

    digest = hashlib.sha256(repr((duckdb.__version__, connections.SETTINGS)).encode())
    for source in (Path(__file__), *sorted(Path(copylab_schemas.__file__).parent.rglob("*.py"))):
        digest.update(source.read_bytes())
    blanks.make(file, f"lab-{digest.hexdigest()[:16]}", _build)


def _build(file: Path) -> None:
    with duckdb.connect(file, config=connections.SETTINGS) as connection:
        _create(connection)
        connection.execute(
            "CHECKPOINT"
        )  # closing would hide a failure, and leave a part in the log


def _create(connection: duckdb.DuckDBPyConnection) -> None:
    from sqlalchemy import create_mock_engine

    from copylab_schemas.tables import metadata

    connection.begin()
    connection.execute("CREATE SCHEMA store")

    def execute(statement: Any, *_: object) -> None:
        connection.execute(str(statement.compile(dialect=compiler.dialect)))

    compiler = create_mock_engine("duckdb://", execute)
    metadata.create_all(compiler, checkfirst=False)
    _stamp(connection)
    connection.commit()


def pending(connection: duckdb.DuckDBPyConnection, root: Path) -> list[migrations.Migration]:
    """The migrations that this lab has not had. A lab from a later release is refused."""
    try:
        [(version,)] = connection.execute("SELECT version FROM store.format").fetchall()
    except duckdb.CatalogException:
        raise LabError(f"The lab.duckdb in {root} was not made by copylab.") from None
    if version > copylab_schemas.FORMAT_VERSION:
        raise LabError(
            f"The lab in {root} has format {version}, and this copylab reads formats up to "
            f"{copylab_schemas.FORMAT_VERSION}. Upgrade copylab to open it."
        )
    return [migration for migration in migrations.MIGRATIONS if migration.version > version]


def migrate(connection: duckdb.DuckDBPyConnection, root: Path) -> None:
    """Run in one transaction, so that a failure leaves the lab as it was."""
    for migration in pending(connection, root):
        log.info("Upgrading the lab to format %d: %s.", migration.version, migration.name)
        for statement in migration.statements:
            connection.execute(statement)
        if migration.warnings:
            for (message,) in connection.execute(migration.warnings).fetchall():
                log.warning("%s", message)
    _stamp(connection)


def _stamp(connection: duckdb.DuckDBPyConnection) -> None:
    for statement in views.view_statements():
        connection.execute(statement)
    connection.execute("DELETE FROM store.format")
    connection.execute("INSERT INTO store.format VALUES (?)", [copylab_schemas.FORMAT_VERSION])
