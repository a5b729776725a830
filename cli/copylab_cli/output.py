"""Printing results. Users' text is never markup and never an escape sequence."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from copylab.records import Result
from copylab.reports import catalogue
from copylab.reports.document import Figure, Report, Table
from copylab.reports.plots import plot
from copylab.reports.rows import to_json
from copylab.reports.terminal import distinguishing, printable, printable_lines
from copylab_cli import feedback

if TYPE_CHECKING:
    from rich.console import RenderableType

_PIPE_WIDTH = 1_000_000  # so that nothing is wrapped for a file or for grep
_SHORT = {
    "transductive": "trans.",
    "(embedded)": "(emb.)",
    "(reformatted)": "(ref.)",
    "(translation)": "(tr.)",
    "(substitution)": "(sub.)",
}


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
    """For what is to be copied, such as a command."""
    print(printable_lines(text))


def heading(text: str) -> None:
    from rich.text import Text

    _show(Text(printable(text), "bold"))


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()
) -> None:
    """`right` numbers the columns that hold figures, which are never wrapped."""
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


def report(found: Report, suffix: str = "") -> None:
    heading(f"{found.title} {suffix}".strip())
    for text in found.notes:
        note(text)
    parts(found.parts)


def parts(found: Iterable[Table | Figure], spaced: bool = True) -> None:
    """With an empty line between them, and with `spaced` also before the first."""
    for part in found:
        if part.in_terminal and (isinstance(part, Figure) or part.rows):
            if spaced:
                say()
            spaced = True
            heading(part.title)
            if isinstance(part, Figure):
                verbatim("\n".join(plot(part, shutil.get_terminal_size().columns)))
            else:
                _report_table(part)
            if part.note:
                note(part.note)


def _report_table(part: Table) -> None:
    """Too wide for the terminal, a table has its headings and names cut short, and then folded."""
    cells = [[*map(printable, row)] for row in part.cells()]
    headings = [*map(printable, part.headings)]

    def too_wide() -> bool:
        widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
        room = shutil.get_terminal_size().columns
        return sys.stdout.isatty() and sum(widths) + 2 * len(widths) - 2 > room

    if too_wide():
        headings = [_SHORT.get(heading, heading) for heading in headings]
        if "translation" in headings:
            at = headings.index("translation")
            for row, name in zip(cells, distinguishing([row[at] for row in cells]), strict=True):
                row[at] = name
    if too_wide():
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        headings = [
            textwrap.fill(heading, max(width, 1), break_long_words=False)
            for heading, width in zip(headings, widths, strict=True)
        ]
    table(headings, cells, [at for at, right in enumerate(part.figures) if right])


def findings(step: str, result: Result) -> None:
    """The report of a step that has one."""
    found = catalogue.of_step(step, result.name, result.summary)
    assert found is not None
    report(found, provenance(result))


def json(value: Any) -> None:
    print(to_json(value, indent=2))


def document(result: Result) -> dict[str, Any]:
    """A result as `--json` gives it."""
    identity = {"name": result.name, "kind": result.kind, "langs": result.langs}
    return identity | {"run": result.run, "reused": result.reused} | result.summary


def provenance(result: Result) -> str:
    return f"(run {result.run}{', reused' if result.reused else ''})"
