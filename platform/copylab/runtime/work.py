"""Tools for long computations: an executor, batching and a progress callback."""

import os
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import Protocol, TypeVar

from copylab.errors import LabError

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_Batch = TypeVar("_Batch", bound=Sized)

# Called with a task's name, how much of it is done, and how much there is, if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(task: str, done: int, total: int | None) -> None:
    pass


class Executor(Protocol):
    """Threads, processes or a cluster. Only threads may open the lab's database."""

    spans_machines: bool

    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        """Apply a function in order, reading only a few items ahead. Processes pickle it."""
        ...


class _Serial:
    spans_machines = False

    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        return map(function, items)


SERIAL: Executor = _Serial()


def require_same_versions(wanted: Mapping[str, str], found: Mapping[str, str | None]) -> None:
    """Check a worker's library versions. A run records only those of the command's machine."""
    for name, version in wanted.items():
        if found.get(name) != version:
            raise LabError(
                f"The worker on {socket.gethostname()} has {name} {found.get(name) or 'missing'}, "
                f"and this machine has {version}. Give them the same environment."
            )


def available_cores() -> int:
    """The cores that this process may use, which on a cluster node is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batched(items: Iterable[_In], size: int) -> Iterator[list[_In]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def batched_by_size(
    items: Iterable[_In], most: int, size: int, length: Callable[[_In], int]
) -> Iterator[list[_In]]:
    """Give `most` items at a time, but end a batch once their lengths add up to `size`."""
    batch, room = list[_In](), size
    for item in items:
        batch.append(item)
        room -= length(item)
        if len(batch) == most or room <= 0:
            yield batch
            batch, room = [], size
    if batch:
        yield batch


def tracked(
    batches: Iterable[_Batch], progress: Progress, task: str, total: int | None
) -> Iterator[_Batch]:
    """Yield the batches, and report how many lines have been processed."""
    done = 0
    progress(task, done, total)
    for batch in batches:
        yield batch
        done += len(batch)
        progress(task, done, total)


def part_of(progress: Progress, verb: str, at: int, count: int) -> Progress:
    """Show the lines of one of several translations as a share of them all.

    That is done for tasks that start with `verb`. Others, such as tagging, keep their own progress.
    """

    def overall(task: str, done: int, total: int | None) -> None:
        if total and count > 1 and task.startswith(verb):
            progress(f"{verb} the lines of {count} translations", at * total + done, count * total)
        else:
            progress(task, done, total)

    return overall


def installed(distribution: str) -> str | None:
    """Its version, or None if it is not installed."""
    from importlib import metadata

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
