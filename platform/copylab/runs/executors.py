"""Spreading work over this machine's cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from copylab.errors import LabError
from copylab.runtime.processes import become_worker
from copylab.runtime.threads import in_order

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class LocalExecutor:
    """Workers are spawned, not forked, so that they hold none of the lab's locks.

    loky is used because multiprocessing would run the user's script again in each worker.
    """

    spans_machines = False

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool: Any = None

    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        items = iter(items)
        first = list(islice(items, 2))
        if self._workers == 1 or len(first) < 2:  # not worth starting processes
            yield from map(function, chain(first, items))
            return
        import loky

        self._pool = self._pool or loky.ProcessPoolExecutor(
            self._workers, initializer=become_worker, initargs=(os.getpid(),)
        )
        submit = partial(self._pool.submit, function)
        try:
            yield from in_order(submit, chain(first, items), lambda: 2 * self._workers)
        except loky.BrokenProcessPool:
            raise LabError(
                "A worker process died, perhaps for lack of memory. Try fewer --workers."
            ) from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
