"""--format, --columns and --label, which print a command's table for a paper."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer

from copylab import Result, UsageError
from copylab.reports.paper import rendering
from copylab_cli import feedback, output
from copylab_cli.common import keyword

if TYPE_CHECKING:
    from copylab import Lab

_FORMAT = typer.Option("--format", help="Print only the table, for a paper or a spreadsheet.")
_COLUMNS = typer.Option(
    "--columns",
    metavar="TEXT",
    help="The table's columns in order, such as bleu,chrf,number or domain=news.",
)
_LABEL = typer.Option("--label", metavar="TEXT", help="The table's label, such as tab:results.")
OPTIONS = [
    keyword("format", Annotated[rendering.Format | None, _FORMAT], None),
    keyword("columns", Annotated[list[str] | None, _COLUMNS], None),
    keyword("label", Annotated[str | None, _LABEL], None),
]


@dataclass(frozen=True)
class Wanted:
    format: rendering.Format | None
    columns: Sequence[str]
    label: str | None

    @classmethod
    def take(cls, lab: "Lab", command: str, values: dict[str, Any], as_json: bool) -> Self | None:
        """Take these options out of a command's values, and check them before any work is done."""
        from copylab.lab import tables

        format, columns, label = (values.pop(option.name) for option in OPTIONS)
        if label is not None and format not in ("latex", "markdown"):
            raise UsageError("--label is for --format latex or markdown.")
        if not (format or columns):
            return None
        if as_json:
            raise UsageError("--json cannot go with --format or --columns.")
        rendering.require_label(label)
        if columns:
            options = {name: value for name, value in values.items() if value is not None}
            tables.require_columns(lab.path, command, options, columns)
        return cls(format, columns or (), label)

    def show(self, *results: Result) -> None:
        from copylab.lab import tables

        sheet = tables.for_format(tables.sheet(*results), self.format, self.columns)
        if self.format is None:
            output.parts([rendering.as_table(sheet)], spaced=False)
            return
        sys.stdout.write(rendering.render(sheet, self.format, self.label))
        for caveat in sheet.caveats if self.format == "csv" else ():  # CSV has no caption
            feedback.tell(caveat)
