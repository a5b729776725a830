"""What algorithms are handed to do long work with: an executor and a progress callback."""

import os
from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import islice
from typing import Protocol, TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_Batch = TypeVar("_Batch", bound=Sized)

# Called with a task's name, how much of it is done, and how much there is, if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(task: str, done: int, total: int | None) -> None:
    pass


class Executor(Protocol):
    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        """Apply a function in order, reading only a few items ahead. Processes pickle it."""
        ...


class _Serial:
    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        return map(function, items)


SERIAL: Executor = _Serial()


def available_cores() -> int:
    """The cores that this process may use, which on a cluster node is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batched(items: Iterable[_In], size: int) -> Iterator[list[_In]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def tracked(
    batches: Iterable[_Batch], progress: Progress, task: str, total: int | None
) -> Iterator[_Batch]:
    """Pass batches through, reporting the lines in those that have been dealt with."""
    done = 0
    progress(task, done, total)
    for batch in batches:
        yield batch
        done += len(batch)
        progress(task, done, total)
