"""Progress, notes and warnings, on standard error."""

import logging
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

from copylab.model.step_states import StepState
from copylab.reports.terminal import printable_lines, wrapped
from copylab.runtime.work import Progress
from copylab_cli import step_table

if TYPE_CHECKING:
    import rich.live
    import rich.progress
    import rich.table

_FIRST_LINE_SECONDS, _LINE_SECONDS = 5, 60
_STEPS = "Running steps"
_TABLE_MARGIN = 8  # lines of the terminal that are left for notes


def fitted(text: str, stream: TextIO) -> str:
    text = printable_lines(text)
    return wrapped(text, shutil.get_terminal_size().columns) if stream.isatty() else text


def tell(message: str) -> None:
    with suppress(OSError):  # a terminal that has gone must not fail the work
        print(fitted(message, sys.stderr), file=sys.stderr)


class _Notes(logging.Handler):
    """Several steps of a command may read the same file, so each warning is given only once."""

    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            tell(message)
        elif message not in self._warned:
            self._warned.add(message)
            tell(f"Warning: {message}")


class _Lines:
    """For a log file: a line now and then."""

    def __init__(self) -> None:
        self._task, self._due = "", 0.0

    def __call__(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if task != self._task:
            self._task, self._due = task, now + _FIRST_LINE_SECONDS
        elif now >= self._due:
            self._due = now + _LINE_SECONDS
            tell(f"{task}: {step_table.amount(done, total)}")

    def show_steps(self, steps: Sequence[StepState]) -> None:
        now = time.monotonic()
        if self._task != _STEPS:
            self._task, self._due = _STEPS, now + _LINE_SECONDS
        elif steps and now >= self._due:
            self._due, running = now + _LINE_SECONDS, [step for step in steps if step.task]
            doing = "".join(f"\n  {step.step}: {step_table.activity(step)}" for step in running)
            tell(f"Steps: {step_table.tally(steps)}.{doing}")


def _display_options() -> dict[str, Any]:
    from rich.console import Console

    console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False)
    return {
        "console": console,
        "transient": True,
        "redirect_stdout": False,
        "refresh_per_second": 4,
    }


class _Bar:
    """For a terminal: one line, which is gone when the work is done."""

    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._task, self._done = "", 0
        self._live: rich.live.Live | None = None
        self._steps: Sequence[StepState] = ()

    def show_steps(self, steps: Sequence[StepState]) -> None:
        """A table takes the bar's place."""
        from rich.live import Live

        self._steps = steps
        if not steps:
            self.close()
        elif self._live is None:
            self.close()
            self._live = Live(get_renderable=self._table, **_display_options())
            with suppress(OSError):
                self._live.start()

    def _table(self) -> "rich.table.Table":
        size = shutil.get_terminal_size()
        return step_table.table(self._steps, max(size.lines - _TABLE_MARGIN, 3), size.columns)

    def __call__(self, task: str, done: int, total: int | None) -> None:
        with suppress(OSError):
            self._draw(task, done, total)

    def _draw(self, task: str, done: int, total: int | None) -> None:
        display = self._display = self._display or self._start()
        if task != self._task or done < self._done:
            for earlier in display.task_ids:
                display.remove_task(earlier)
            display.add_task(task, total=total, completed=done, amount="")
        self._task, self._done = task, done
        display.update(
            display.task_ids[0], completed=done, total=total, amount=step_table.amount(done, total)
        )

    def _start(self) -> "rich.progress.Progress":
        from rich import progress

        display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(bar_width=20),
            progress.TextColumn("{task.fields[amount]}"),
            progress.TimeRemainingColumn(compact=True),
            **_display_options(),
            speed_estimate_period=300,
        )
        display.start()
        return display

    def close(self) -> None:
        if display := self._live or self._display:
            with suppress(OSError):
                display.stop()
        self._display, self._live, self._task = None, None, ""


@contextmanager
def shown() -> Iterator[Progress]:
    logger, notes = logging.getLogger("copylab"), _Notes()
    bar = _Bar()
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    try:
        yield bar if sys.stderr.isatty() else _Lines()
    finally:
        bar.close()
        logger.removeHandler(notes)
