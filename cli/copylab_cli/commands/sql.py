"""`copylab sql`."""

import io
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from copylab import UsageError
from copylab.reports import rows
from copylab.reports.terminal import printable_lines
from copylab.runtime.saving import text_output
from copylab_cli import feedback, output
from copylab_cli.common import JsonOption, Output, command
from copylab_cli.groups import group

if TYPE_CHECKING:
    from copylab.lab.reader import Reader

app = group("")

Format = Literal["table", "csv", "json", "parquet"]
_WRAPPED_WIDTH = 16


class _Terminal(io.StringIO):
    def write(self, text: str) -> int:
        return sys.stdout.write(printable_lines(text.replace("\r\n", "\n")))


def _choose(named: set[Format | None], file: Path | None) -> Format:
    chosen = [form for form in named if form]
    if len(chosen) > 1:
        raise UsageError("Give one format.")
    form: Format = chosen[0] if chosen else (file and rows.format_of(file)) or "table"
    if form == "table" and file:
        raise UsageError("--output needs --format, or a name that ends in .csv, .json or .parquet.")
    if form == "parquet" and not file:
        raise UsageError("Parquet needs a file: give --output FILE.")
    return form


def _too_wide(names: list[str], cells: list[list[str]]) -> bool:
    """Whether the columns would be too narrow to read, even with long ones wrapped."""
    widths = (
        min(max(map(len, column)), _WRAPPED_WIDTH) for column in zip(names, *cells, strict=True)
    )
    return sum(width + 2 for width in widths) - 2 > shutil.get_terminal_size().columns


def _print_table(found: rows.QueryRows, limit: int) -> None:
    first = [*found.tuples]
    names, cells = [*found.names], [[*map(rows.shown, row)] for row in first[:limit]]
    if sys.stdout.isatty() and cells and _too_wide(names, cells):
        for number, row in enumerate(cells, 1):
            output.heading(f"Row {number}")
            output.table(["", ""], zip(names, row, strict=True))
    else:
        output.table(names, cells, found.numeric)
    if len(first) > limit:
        feedback.tell(f"Only the first {limit:,} rows are shown. Give --max-rows, --csv or --json.")


@command(app, json=False, light=True)
def sql(
    lab: "Reader",
    query: Annotated[str, typer.Argument(metavar="QUERY", help="SQL, or - for standard input.")],
    form: Annotated[
        Format | None,
        typer.Option("--format", help="Default: a table, or the extension of --output."),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    file: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    max_rows: Annotated[
        int, typer.Option(min=1, metavar="N", help="Show at most this many rows in a table.")
    ] = 1_000,
    verbatim: Annotated[
        bool,
        typer.Option(
            "--verbatim", help="In CSV, do not put ' before text that looks like a formula."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> Output:
    """Query the lab, read-only. 'SHOW TABLES' lists the views."""
    form = _choose({form, "csv" if as_csv else None, "json" if as_json else None}, file)
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if query == "-" else query
    if form == "parquet":
        assert file is not None
        batches = lab.arrow(text)
        yield None
        rows.write_parquet(batches, file)
        return
    # One row more shows whether the table is cut short.
    found = lab.rows(text, min(max_rows + 1, sys.maxsize) if form == "table" else None)
    yield None
    if form == "table":
        _print_table(found, max_rows)
        return
    with text_output(file or Path("-")) as stream:
        safe = _Terminal() if stream.isatty() else stream
        if form == "csv":
            rows.write_csv(found, safe, verbatim)
        else:
            rows.write_json(found, safe)
