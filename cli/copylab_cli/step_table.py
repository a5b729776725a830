"""The table of an experiment's steps, while several run at once."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from copylab.model.step_states import State, StepState
from copylab.reports.terminal import duration, printable

if TYPE_CHECKING:
    from rich.table import Table

# In the order in which rows are kept, if the terminal is too short for all.
_STYLES: dict[State, str] = {
    "running": "bold cyan",
    "failed": "bold red",
    "ready": "",
    "waiting": "dim",
    "skipped": "yellow",
    "done": "green",
}
_ECHO = len("^C ")  # if it wrapped, the table's first line would stay on the screen


def amount(done: int, total: int | None) -> str:
    return f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""


def activity(step: StepState) -> str:
    return ": ".join(filter(None, [step.task, step.task and amount(step.done, step.total)]))


def tally(steps: Sequence[StepState]) -> str:
    counts = Counter(step.state for step in steps)
    return ", ".join(f"{counts[state]:,} {state}" for state in _STYLES if counts[state])


def table(steps: Sequence[StepState], rows: int, width: int) -> "Table":
    from rich.table import Table
    from rich.text import Text

    urgency = [*_STYLES]
    kept = sorted(range(len(steps)), key=lambda at: urgency.index(steps[at].state))[:rows]
    drawn = Table(
        box=None, pad_edge=False, caption=tally(steps), caption_justify="left", width=width - _ECHO
    )
    drawn.add_column("step", no_wrap=True, max_width=width * 2 // 5)
    for heading in ("state", "on", "time"):
        drawn.add_column(heading, no_wrap=True, justify="right" if heading == "time" else "left")
    drawn.add_column("progress", no_wrap=True, ratio=1)
    for step in (steps[at] for at in sorted(kept)):
        seconds = step.started and (step.ended or time.monotonic()) - step.started
        cells = step.share, duration(seconds) if seconds else "", printable(activity(step))
        state = Text(step.state, _STYLES[step.state])
        drawn.add_row(Text(printable(step.step)), state, *map(Text, cells))
    return drawn
