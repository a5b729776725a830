"""The lab's runs, newest first, with the facts and the curve of the one under the cursor."""

import shlex
from datetime import UTC, datetime
from typing import ClassVar

from rich.text import Text
from textual.containers import Container

from copylab import Lab, LabError, Run
from copylab.reports.document import columns
from copylab.reports.runs import headline, leading_metric, sections
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.run import RunScreen, chart, described, has_curves
from copylab_tui.screens.tables import TableScreen
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.plot import Plot
from copylab_tui.widgets.table import Entry, Labelled

_COLUMNS = columns(
    run="count", step="text", subject="text", status="text", time="duration", result="text"
)
_STATUS = 3
_STYLES = {"running": "bold green", "failed": "bold red", "killed": "red", "interrupted": "magenta"}
_FIRST_STEPS = """
This lab has no runs yet. In another terminal, start with one of these:

  copylab {lab}demo
  copylab {lab}corpus import test --langs en-de --source test.en --target test.de

Their runs will appear here automatically."""


def _entry(run: Run) -> Entry[Run]:
    seconds = run.seconds
    if run.status == "running":
        seconds = round((datetime.now(UTC) - run.started).total_seconds())
    result = Labelled(leading_metric(run), headline(run)) if headline(run) else None
    values = run.run, run.step, run.subject, run.status, seconds, result
    settings = " ".join(f"{name}={value}" for name, value in run.parameters.items())
    return Entry(run.run, run, values, settings, {_STATUS: _STYLES.get(run.status, "")})


class RunsScreen(TableScreen[Run]):
    DEFAULT_CSS = """
    RunsScreen #preview { height: 9; layout: horizontal; border-top: solid ansi_default; }
    RunsScreen #preview Pane { padding: 0 1; }
    RunsScreen.-wide #body { layout: horizontal; }
    RunsScreen.-wide #preview {
        height: 1fr; layout: vertical; border-top: none; border-left: solid ansi_default;
    }
    RunsScreen.-wide Plot { height: 40%; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Open the run's result", "Open"),
        key("i", "details", "Show the run's parameters, metrics and curves", "Details"),
        key("space", "mark", "Mark the run, to compare it with d", "Mark"),
        key("d", "difference", "Compare with the marked run, or the step's previous run", "Diff"),
        key("q", "app.quit", "Quit", "Quit"),
        key("escape", "clear", "Clear the filter and the marks"),
    ]
    ABOUT = (
        "Every command that computes something is a run. New runs appear automatically. The "
        "filter can also search parameters, for example seed=2."
    )

    def __init__(self) -> None:
        super().__init__(_COLUMNS)
        self.note = str(self.session.lab)
        self._facts, self._plot = Pane(self._draw_facts), Plot()
        self._previewed: Run | None = None
        self._preview = Container(self._facts, self._plot, id="preview")
        self._preview.display = False
        self.body = [self.table, self._preview]

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)

    def _tick(self) -> None:
        if self.is_active and any(run.status == "running" for run in self.contents.runs):
            self._list()

    def _list(self) -> None:
        self.table.show([_entry(run) for run in reversed(self.contents.runs)])

    async def catch_up(self) -> None:
        if self.contents.runs:
            self.table.when_empty = "No run matches the filter."
        elif self.session.has_read or not (self.session.lab / "lab.duckdb").exists():
            lab = self.session.lab
            option = "" if lab == Lab().path else f"--lab {shlex.quote(str(lab))} "
            self.table.when_empty = _FIRST_STEPS.format(lab=option)
        await super().catch_up()

    async def renew(self) -> None:
        self._previewed = None
        self._preview.display = bool(self.contents.runs)
        self._list()
        if self.session.has_read and (wanted := self.session.open_first) is not None:
            self.session.open_first = None
            try:
                self.table.select(self.contents.find_run(wanted).run)
            except LabError as error:
                self.say(str(error), error=True)
            else:
                await self.action_open()

    def moved(self) -> None:
        super().moved()
        run = self.table.current
        if run is not self._previewed:
            self._previewed = run
            self._facts.redraw()
            if run and has_curves(run):
                self.load("curve", lambda b: chart({run.run: b.curves(run.run)}), self._plot.show)
            else:
                self.errands.call_off("curve")
                self._plot.show(None)

    def _draw_facts(self, width: int, height: int) -> list[Text]:
        if (run := self.table.current) is None:
            return []
        if self.has_class("-wide"):
            return described(run, width)
        lines = wrapped(plain(run.error, "red"), width, 3) if run.error else []
        for title, group in sections(run).items():
            if title in ("Metrics", "Parameters"):
                pairs = (Text.assemble(plain(f"{n}=", "dim"), plain(v)) for n, v in group.items())
                line = Text.assemble((title, "bold"), " ", Text(" ").join(pairs))
                lines += wrapped(line, width, height // 2)
        return lines

    async def action_open(self) -> None:
        if run := self.table.current:
            await self.open(run)

    async def action_details(self) -> None:
        if run := self.table.current:
            await self.open(RunScreen(run.run))

    async def action_difference(self) -> None:
        if (run := self.table.current) is None:
            return
        pair = self.table.marked[-2:]
        if len(pair) < 2:
            earlier = [r for r in self.contents.runs if r.step == run.step and r.run < run.run]
            other = [one for one in pair if one.run != run.run] or earlier[-1:]
            pair = [*other, run]
        if len(pair) < 2:
            self.say("Mark a run with Space, then press d on another.")
        else:
            await self.open(RunScreen(*(one.run for one in pair)))
