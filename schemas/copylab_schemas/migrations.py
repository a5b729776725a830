"""How a lab of an earlier format becomes one of the current format.

To change the format, raise FORMAT_VERSION, change the tables or views, and append a Migration
that takes the tables of the version before to the new ones. The store applies what is pending
and recreates the views, all in one transaction.
"""

from dataclasses import dataclass

from copylab_schemas import format_3


@dataclass(frozen=True)
class Migration:
    version: int  # the format that it produces
    name: str
    statements: tuple[str, ...]
    warnings: str | None = None  # a query that gives what the user must be told afterwards


MIGRATIONS: tuple[Migration, ...] = (
    Migration(
        2,
        "experiments",
        (
            "ALTER TABLE store.run ADD COLUMN experiment INTEGER",
            "ALTER TABLE store.run ADD COLUMN request VARCHAR",
        ),
    ),
    Migration(3, "missing references, spans and checks", format_3.STATEMENTS, format_3.WARNINGS),
)
