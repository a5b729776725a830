"""What an experiment's steps are doing, while several run at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

State = Literal["waiting", "ready", "running", "done", "failed", "skipped"]


@dataclass
class StepState:
    step: str
    state: State = "waiting"  # for other steps, while a "ready" one waits for room
    share: str = ""  # such as "2 cores, GPU 1"
    started: float | None = None  # by `time.monotonic`
    ended: float | None = None
    task: str = ""
    done: int = 0
    total: int | None = None


@runtime_checkable
class Board(Protocol):
    """A progress callback that can also show many steps."""

    def show_steps(self, steps: Sequence[StepState]) -> None:
        """The states change in place. No steps means that the experiment has ended."""
        ...
