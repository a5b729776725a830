"""Printing results. Users' text is never markup and never an escape sequence."""

import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from copylab.model.records import Result
from copylab.reports.rows import to_json
from copylab.reports.terminal import printable, printable_lines
from copylab_cli import feedback

if TYPE_CHECKING:
    from rich.console import RenderableType

    from copylab.reports.document import Figure, Report, Table

_PIPE_WIDTH = 1_000_000  # so that nothing is wrapped for a file or for grep
_CHART_WIDTH, _CHART_HEIGHT = 100, 16


def _show(renderable: "RenderableType") -> None:
    from rich.console import Console

    if sys.stdout.isatty():
        Console().print(renderable)
        return
    console = Console(width=_PIPE_WIDTH, color_system=None)
    with console.capture() as captured:
        console.print(renderable)
    print("\n".join(line.rstrip() for line in captured.get().split("\n")), end="")


def say(text: str = "") -> None:
    print(feedback.fitted(text, sys.stdout))


def verbatim(text: str) -> None:
    """Print without wrapping, for text that the user may copy, such as a command."""
    print(printable_lines(text))


def heading(text: str) -> None:
    from rich.text import Text

    _show(Text(printable(text), "bold"))


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()
) -> None:
    """`right` lists the columns of numbers. They are aligned right, and never wrapped."""
    from rich.table import Table
    from rich.text import Text

    grid, figures = Table(box=None, pad_edge=False, show_header=any(headers)), set(right)
    for index, header in enumerate(headers):
        grid.add_column(
            Text(printable_lines(header)),
            justify="right" if index in figures else "left",
            no_wrap=index in figures,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*(Text(printable_lines(str(cell))) for cell in row))
    _show(grid)


def facts(pairs: Mapping[str, object]) -> None:
    table(["", ""], ([f"  {name}", value] for name, value in pairs.items()))


def note(text: str) -> None:
    from rich.text import Text

    _show(Text(printable(text), "dim"))


def report(found: "Report", suffix: str = "") -> None:
    heading(f"{found.title} {suffix}".strip())
    for text in found.notes:
        note(text)
    parts(found.parts)


def parts(found: Iterable["Table | Figure"], spaced: bool = True) -> None:
    """Print an empty line between the parts, and with `spaced` also before the first."""
    from rich.text import Text

    from copylab.reports import text_figures, text_tables
    from copylab.reports.document import Figure, Table

    columns = shutil.get_terminal_size().columns
    for part in found:
        if not part.in_terminal or (isinstance(part, Table) and not part.rows):
            continue
        if isinstance(part, Figure):
            lines = text_figures.figure_lines(part, min(columns, _CHART_WIDTH), _CHART_HEIGHT)
            remark = text_figures.note(part)
        else:
            lines = text_tables.table_lines(part, columns if sys.stdout.isatty() else _PIPE_WIDTH)
            remark = part.note
        if spaced:
            say()
        spaced = True
        heading(part.title)
        _show(Text("\n").join(Text.assemble(*line) for line in lines))
        if remark:
            note(remark)


def findings(step: str, result: Result) -> None:
    """Print a step's report, or its summary if it has no report."""
    from copylab.runs import catalogue

    if found := catalogue.of_step(step, result.name, result.summary):
        report(found, provenance(result))
    else:
        heading(f"{result.name} {provenance(result)}")
        facts({key.replace("_", " "): value for key, value in result.summary.items()})


def json(value: Any) -> None:
    print(to_json(value, indent=2))


def document(result: Result) -> dict[str, Any]:
    """A result as `--json` gives it."""
    identity = {"name": result.name, "kind": result.kind, "langs": result.langs}
    return identity | {"run": result.run, "reused": result.reused} | result.summary


def provenance(result: Result) -> str:
    return f"(run {result.run}{', reused' if result.reused else ''})"
