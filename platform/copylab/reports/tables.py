"""A table as Markdown, CSV or LaTeX. In each, users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from copylab.reports.document import Table
from copylab.reports.rows import guarded
from copylab.reports.terminal import printable

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # after a line break, a bracket or a star would be an argument
    "*": "{*}",
    "→": r"$\rightarrow$",
    "≤": r"$\leq$",
    "⟦": r"$[\![$",
    "⟧": r"$]\!]$",
    "×": r"$\times$",
}
_INTERVALS = ("shares", "signeds", "range")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", printable(text))


def markdown(table: Table) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    text = f"### {_markdown(table.title)}\n\n" + row(map(_markdown, table.headings))
    text += row("---:" if right else "---" for right in table.figures)
    text += "".join(row(map(_markdown, cells)) for cells in table.cells())
    return text + "".join(f"\n{_markdown(n)}\n" for n in (table.note, *table.small_print) if n)


def latex(table: Table) -> str:
    """The LaTeX needs the booktabs package."""

    def escaped(text: str) -> str:
        return printable(text).translate(str.maketrans(_LATEX))

    def row(cells: Iterable[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    groups, rules, end = [], "", 0
    for name, span in table.groups:
        groups.append(rf"\multicolumn{{{span}}}{{c}}{{{escaped(name)}}}")
        rules += rf"\cmidrule(lr){{{end + 1}-{end + span}}}" if name else ""
        end += span
    header = [" & ".join(groups) + r" \\", rules] if groups else []
    header.append(row(column.heading for column in table.columns))
    caption = f"{table.title}. {table.note} {'; '.join(table.small_print)}"
    lines = [
        r"\begin{table}",
        r"\centering",
        r"\begin{tabular}{" + "".join("r" if right else "l" for right in table.figures) + "}",
        *(r"\toprule", *header, r"\midrule", *map(row, table.cells()), r"\bottomrule"),
        r"\end{tabular}",
        r"\caption{" + escaped(caption.strip()) + "}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def comma_separated(table: Table) -> str:
    """Numbers are not rounded, shares run from 0 to 1, and an interval takes two columns."""
    text = io.StringIO()
    writer, split = csv.writer(text), [column.form in _INTERVALS for column in table.columns]
    headings = [
        [f"{h} low", f"{h} high"] if two else h
        for h, two in zip(table.headings, split, strict=True)
    ]
    for row in (headings, *table.rows):
        parts = (
            (value or [None, None]) if two else [value]
            for value, two in zip(row, split, strict=True)
        )
        writer.writerow(guarded([value for part in parts for value in part]))
    return text.getvalue()
