"""`list` and `remove`, which corpora, systems and translations all have."""

from collections.abc import Callable
from typing import Annotated, Protocol

import typer

from copylab import Lab, Result
from copylab.reports.terminal import figure
from copylab_cli import output
from copylab_cli.common import Output, command
from copylab_cli.completion import named


class Collection(Protocol):
    def remove(self, name: str) -> None: ...

    def list(self) -> list[Result]: ...


def add_list_and_remove(
    app: typer.Typer,
    kind: str,
    plural: str,
    collection: Callable[[Lab], Collection],
    columns: dict[str, str],
) -> None:
    """`columns` maps headings to keys of a result's JSON."""
    columns = {"name": "name", "langs": "langs", **columns, "run": "run"}

    @command(app, "list", help=f"List the {plural}.")
    def list_(lab: Lab) -> Output:
        documents = [output.document(result) for result in collection(lab).list()]
        yield documents
        if not documents:
            output.say(f"This lab has no {plural}.")
        else:
            rows = [[document.get(key) for key in columns.values()] for document in documents]
            figures = [index for index, value in enumerate(rows[0]) if isinstance(value, int)]
            output.table(
                list(columns), ([*map(figure, row[:-1]), row[-1]] for row in rows), figures
            )

    @command(app, help=f"Remove a {kind}, unless another result was made from it.")
    def remove(lab: Lab, name: Annotated[str, named(kind, "NAME")]) -> Output:
        collection(lab).remove(name)
        yield {"removed": name}
        output.say(f"Removed {name}.")
