"""What a step needs of a machine, and what its long work gets on the machine where it runs."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, TypeVar

from copylab.runtime.work import Progress

_Out = TypeVar("_Out")

GIB = 1 << 30

Record = Callable[[Mapping[str, float], int], None]  # takes metrics, and their update

# The GPUs that a cluster's worker has given to the task in this thread.
GRANTED_DEVICES: ContextVar[str | None] = ContextVar("devices", default=None)


@dataclass(frozen=True)
class Needs:
    memory: int = GIB  # an estimate, in bytes
    gpu: bool = False  # whether it can use one
    portable: bool = False  # whether a cluster would take nearly all its work
    exact_cores: bool = False  # whether another number of threads would change its result


@dataclass(frozen=True)
class Site:
    progress: Progress
    record: Record
    workers: int
    devices: str | None


class Host(Protocol):
    """Runs long work in one piece, here or on a cluster's worker."""

    @property
    def is_remote(self) -> bool: ...

    def run(self, work: Callable[[Site], _Out]) -> _Out:
        """If its worker dies, `work` is called again on another, but never twice at once."""
        ...


def gpus_in(devices: str | None) -> list[str]:
    return (devices or "").replace(",", " ").split()
