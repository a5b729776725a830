"""The lab's runs, newest first."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable

from copylab import Result, Run
from copylab.lab.browsing import Browsing
from copylab.reports.runs import headline
from copylab.reports.terminal import duration
from copylab_tui.screens.base import LabScreen, plain
from copylab_tui.screens.details import DetailsScreen
from copylab_tui.screens.sentences import SentencesScreen

_REFRESH_SECONDS = 2
_STYLES = {"running": "bold yellow", "failed": "bold red", "killed": "red", "interrupted": "yellow"}
_OTHER_COLUMNS_WIDTH = 58

Row = tuple[Text, ...]


class RunTable(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select_cursor", "Open"),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]


class RunsScreen(LabScreen):
    DEFAULT_CSS = "RunTable { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("i", "details", "Details")]

    def __init__(self, browsing: Browsing, lab: str, open_at_once: int | None) -> None:
        super().__init__(browsing)
        self._lab, self._open_at_once = lab, open_at_once
        self._runs: list[Run] = []
        self._rows: list[Row] = []
        self._table = RunTable(cursor_type="row")

    def compose_body(self) -> ComposeResult:
        yield self._table

    def on_mount(self) -> None:
        self.entitle(f"Runs in {self._lab}")
        self._reload()
        self.set_interval(_REFRESH_SECONDS, self._reload)

    def _reload(self) -> None:
        pending = any(worker.group == "runs" and not worker.is_finished for worker in self.workers)
        if not pending and (self.is_current or not self._runs):
            self.load("runs", self.browsing.runs, self._show)

    def _row(self, run: Run) -> Row:
        subject = plain(run.subject)
        subject.truncate(max(self.app.size.width - _OTHER_COLUMNS_WIDTH, 12), overflow="ellipsis")
        return (
            Text(str(run.run), justify="right"),
            plain(run.step),
            subject,
            plain(run.status, _STYLES.get(run.status, "")),
            Text(duration(run.seconds), justify="right"),
            plain(headline(run)),
        )

    def _show(self, runs: list[Run]) -> None:
        if not runs:
            self.report("No runs yet. Start with `copylab demo` or `copylab corpus import`.")
        chosen = self._open_at_once or (self._chosen.run if self._chosen else None)
        self._runs = runs[::-1]
        rows = [self._row(run) for run in self._runs]
        if rows != self._rows:
            self._rows = rows
            self._table.clear(columns=True)
            self._table.add_columns("run", "step", "subject", "status", "time", "result")
            self._table.add_rows(rows)
            numbers = [run.run for run in self._runs]
            self._table.move_cursor(row=numbers.index(chosen) if chosen in numbers else 0)
        if self._open_at_once:
            self._open_at_once = None
            self.on_data_table_row_selected()

    @property
    def _chosen(self) -> Run | None:
        return self._runs[self._table.cursor_row] if self._runs else None

    def on_data_table_row_selected(self) -> None:
        if run := self._chosen:
            self.load("open", partial(self.browsing.text_of, run.run), partial(self._open, run))

    def _open(self, run: Run, text: Result | None) -> None:
        self.app.push_screen(
            SentencesScreen(self.browsing, text) if text else DetailsScreen(self.browsing, run)
        )

    def action_details(self) -> None:
        if run := self._chosen:
            self._open(run, None)
