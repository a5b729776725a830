"""How a finding looks: as a row of a list, and in the text of its line."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from copylab.model.findings import Finding
from copylab.model.review import Cell, CheckedText, Verdict
from copylab.model.sentences import Span
from copylab_tui.looks import fitted, plain
from copylab_tui.widgets.written import Side

_LOOKS: dict[Verdict | None, str] = {"real": "bold green", "false": "bold magenta", None: ""}


def _span(start: int | None, end: int | None) -> Span | None:
    return None if start is None or end is None else (start, end)


def spans(finding: Finding) -> tuple[Span | None, Span | None]:
    """In the source and in the output."""
    return (
        _span(finding.source_start, finding.source_end),
        _span(finding.output_start, finding.output_end),
    )


def _quoted(finding: Finding, reference: str) -> Iterator[Span]:
    """Where a reference has what the message quotes. A finding has no span of its own there."""
    for words in re.findall("“([^”]+)”", finding.message):
        if found := re.search(rf"(?<![0-9A-Za-z]){re.escape(words)}(?![0-9])", reference):
            yield found.span()


def sides(cell: Cell, text: CheckedText, finding: Finding) -> Iterator[Side]:
    """The finding is highlighted, and the line's other findings are underlined."""
    output = "out" if cell.subject.kind == "translation" else "tgt"
    fixed = cell.since is not None and cell.since.change == "fixed"
    others = [spans(one.finding) for one in text.findings if one.finding != finding]
    for at, side in enumerate([("src", text.source), ("old" if fixed else output, text.output)]):
        yield Side(*side, spans(finding)[at], [span for pair in others if (span := pair[at])])
    if text.other is not None:
        yield Side("out" if fixed else "old", text.other)
    yield from (Side("ref", one, None, [*_quoted(finding, one)]) for one in text.references)


def sentence(finding: Finding, verdict: Verdict | None) -> Text:
    marked = Text(f" [{verdict}]" if verdict else "", _LOOKS[verdict])
    return Text.assemble(plain(finding.kind, "bold"), marked, ": ", plain(finding.message))


def row(finding: Finding, verdict: Verdict | None, widths: Sequence[int], width: int) -> Text:
    """`widths` are those of the line's number, and of the kind if it has a column."""
    number = fitted(Text(str(finding.line), "bold"), widths[0], right=True)
    kind = [fitted(plain(finding.kind), room) for room in widths[1:]]
    cells = [number, fitted(Text(verdict or "", _LOOKS[verdict]), len("false")), *kind]
    return fitted(Text("  ").join([*cells, plain(finding.message)]), width)
