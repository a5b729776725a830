"""`list` and `remove`, which corpora, probes, systems and translations all have.

They are apart from their groups' other commands, so that `list` starts without the steps.
"""

from typing import TYPE_CHECKING, Annotated

import typer

from copylab.model.records import Kind
from copylab.reports.terminal import figure
from copylab_cli import output
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group

if TYPE_CHECKING:
    from copylab import Lab
    from copylab.lab.reader import Reader


def _list_and_remove(kind: Kind, plural: str, columns: dict[str, str]) -> typer.Typer:
    """`columns` maps headings to keys of a result's JSON."""
    app, columns = group(""), {"name": "name", "langs": "langs", **columns, "run": "run"}

    @command(app, "list", help=f"List the {plural}.", light=True)
    def list_(lab: "Reader") -> Output:
        documents = [output.document(result) for result in lab.results(kind)]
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
    def remove(lab: "Lab", name: Annotated[str, named(kind, "NAME")]) -> Output:
        getattr(lab, kind).remove(name)
        yield {"removed": name}
        output.say(f"Removed {name}.")

    return app


corpora = _list_and_remove(
    "corpus",
    "corpora and selections",
    {"kind": "kind", "lines": "lines", "source tokens": "source_tokens"},
)
probes = _list_and_remove(
    "probe", "probes", {"of": "probe", "system": "system", "sentences": "sentences"}
)
systems = _list_and_remove("system", "systems", {"engine": "engine", "word links": "links"})
translations = _list_and_remove(
    "translation", "translations", {"lines": "lines", "word links": "links"}
)
