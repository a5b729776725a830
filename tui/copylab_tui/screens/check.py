"""A check's table of translations or origins by kinds. Each cell opens its findings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple, TypeVar

from rich.text import Text

from copylab import Result
from copylab.errors import counted
from copylab.lab.browsing import interval
from copylab.model.contents import Contents
from copylab.model.review import Cell, Since
from copylab.reports.document import Column
from copylab.runs import catalogue
from copylab_schemas.summaries.checks import Change, Changes, CheckSummary, Counts, FindingsSummary
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.tables import TableScreen
from copylab_tui.tally import Tally
from copylab_tui.widgets.cells import Cells
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.table import Entry

_Value = TypeVar("_Value")

_FIRST_KIND = 2  # after the names and the column for any kind


class Row(NamedTuple):
    name: str
    cell: Cell
    counts: Mapping[str | None, int | None]  # by kind; None is any kind
    lines: int
    changes: Mapping[str | None, Changes] = {}


def _cell(contents: Contents, findings: Result) -> Cell:
    subject = contents.parent(findings)
    return Cell(subject, contents.text(subject).corpus, findings)


def _with_any(whole: _Value, kinds: Mapping[str, _Value]) -> dict[str | None, _Value]:
    return dict([(None, whole), *kinds.items()])


def _row(name: str, cell: Cell, counts: Counts) -> Row:
    return Row(name, cell, _with_any(counts["flagged"], counts["kinds"]), counts["lines"])


def _share(row: Row) -> float:
    return (row.counts[None] or 0) / row.lines


def rows_of_findings(contents: Contents, results: Sequence[Result]) -> Iterator[Row]:
    for findings in (one for one in results if one.id in contents.by_id):
        cell = _cell(contents, findings)
        yield _row(cell.subject.name, cell, findings.summary_as(FindingsSummary))


def rows_of_check(contents: Contents, check: Result) -> Iterator[Row]:
    """The fewest findings first. A translation is followed by its new and its fixed findings."""
    summary = check.summary_as(CheckSummary)
    systems, base = summary["systems"], summary["baseline_place"]
    if not all(given in contents.by_id for given in check.inputs):
        return
    cells = [_cell(contents, contents.by_id[one]) for one in check.inputs[1 : 1 + len(systems)]]
    rows = [_row(c.subject.name, c, counts) for c, counts in zip(cells, systems, strict=True)]
    if len(origins := systems[0].get("origins", [])) > 1:
        own = (_row(o["origin"], replace(cells[0], origin=o["origin"]), o) for o in origins)
        yield from (*sorted(own, key=_share), rows[0]._replace(name="all"))
        return
    for place, row in sorted(enumerate(rows), key=lambda one: (one[0] != base, _share(one[1]))):
        yield row._replace(name=row.name + " (baseline)" * (place == base))
        if base is not None and (whole := systems[place].get("against_baseline")):
            changes: Mapping[str | None, Changes] = _with_any(whole, whole["kinds"])
            sides: dict[Change, tuple[int, int]] = {"new": (place, base), "fixed": (base, place)}
            for change, (owner, other) in sides.items():
                since = Since(change, check, place, cells[other].subject)
                cell = replace(cells[owner], since=since)
                counts = {kind: one[change] for kind, one in changes.items()}
                yield Row(f"  {change}: {row.name}", cell, counts, row.lines, changes)


class CheckScreen(TableScreen[Row]):
    DEFAULT_CSS = "CheckScreen #cell { height: 3; padding: 0 1; border-top: solid ansi_default; }"
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Review the findings of this cell", "Findings"),
        key("i", "report", "Show the report, with its tests and worst examples", "Report"),
    ]
    ABOUT = (
        "A cell counts the lines that have a finding of its kind. The rows 'new' and 'fixed' count "
        "findings, against the baseline. A dash marks a check that did not run, usually because it "
        "does not know the language."
    )
    TABLE = Cells
    table: Cells[Row]

    def __init__(self, results: Sequence[Result]) -> None:
        """`results` is one check, or else the findings of some translations or of a corpus."""
        super().__init__([], "Findings")
        self._check = results[0] if results[0].kind == "check" else None
        self._results, self._facts = results, Pane(self._draw_facts, id="cell")
        self._tally = Tally(self.session.scribe, self.load, self._facts.redraw)
        self.table.when_empty = "\nNo row matches the filter, or the results have been removed."
        self.body = [self.table, self._facts]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "report" or self._check is not None

    def renew(self) -> None:
        if self._check:
            rows = [*rows_of_check(self.contents, self._check)]
        else:
            rows = [*rows_of_findings(self.contents, self._results)]
        kinds = [*dict.fromkeys(kind for row in rows for kind in row.counts if kind)]
        absent = [kind for kind in kinds if all(row.counts.get(kind) == 0 for row in rows)]
        kinds = [kind for kind in kinds if kind not in absent]
        self.note = f"None found: {', '.join(absent)}." * bool(absent)
        heading = "translation"
        if rows:
            self._heading = f"Lines with findings in {rows[0].cell.corpus.name}"
            heading = "origin" if rows[0].cell.origin else rows[0].cell.subject.kind
        self.table.set_columns([Column(heading), *(Column(k, "count") for k in ("any", *kinds))])
        self.table.show(
            [
                Entry(at, row, [row.name, *map(row.counts.get, (None, *kinds))])
                for at, row in enumerate(rows)
            ]
        )

    @property
    def _kind(self) -> str | None:
        at = self.table.column
        return (
            self.table.columns[at].heading if _FIRST_KIND <= at < len(self.table.columns) else None
        )

    def moved(self) -> None:
        super().moved()
        self._facts.redraw()
        if (row := self.table.current) and row.counts.get(self._kind):
            self._tally.read(replace(row.cell, kind=self._kind))

    def _about(self, row: Row) -> str:
        kind, count = self._kind, row.counts.get(self._kind)
        if count is None:
            return f"{row.name.strip()} was not checked for {kind}."
        if since := row.cell.since:
            test = row.changes[kind]
            return (
                f"{kind or 'any kind'}: {counted(count, f'{since.change} finding')}. "
                f"{counted(test['worse_lines'], 'line')} got worse and {test['better_lines']:,} "
                f"better (p = {Column('p', 'p').cell(test['p_corrected'])})"
            )
        ends = Column("", "range").cell(interval(count, row.lines))
        share = f"{count / row.lines:.1%} (95% CI {ends})"
        return f"{kind or 'any kind'}: {count:,} of {counted(row.lines, 'line')}, {share}"

    def _draw_facts(self, width: int, _: int) -> Iterator[Text]:
        if row := self.table.current:
            yield from wrapped(plain(self._about(row)), width, 1)
            if row.counts.get(self._kind):
                yield self._tally.precision()

    async def action_open(self) -> None:
        if not (row := self.table.current):
            return
        if row.counts.get(self._kind):
            await self.open(replace(row.cell, kind=self._kind))
        else:
            self.say("This cell has no findings.")

    async def action_report(self) -> None:
        check = self._check
        run = self.contents.run(check.run) if check else None
        if check and run and (found := catalogue.of_step(run.step, check.name, check.summary)):
            await self.show_report(found)
