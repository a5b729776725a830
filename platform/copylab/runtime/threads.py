"""Threads for compiled loops and queries. They stop when their pool is closed."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")

_MOST = 8  # each holds a batch or a shard, and more would mostly wait for memory
_own = threading.local()


def end_if_unwanted(*_: object) -> None:
    """Raise if this thread's pool is closed. Long loops call it, as threads get no Ctrl-C."""
    if hasattr(_own, "closed") and _own.closed.is_set():
        raise CancelledError


class Threads:
    spans_machines = False

    def __init__(self, workers: int) -> None:
        self._workers, self._closed = min(workers, _MOST), threading.Event()
        self._pool = ThreadPoolExecutor(self._workers, "", setattr, (_own, "closed", self._closed))

    def start(self, function: Callable[[_In], _Out], item: _In) -> Future[_Out]:
        return self._pool.submit(function, item)

    def map(self, function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        if self._workers == 1:
            return map(function, items)
        return in_order(partial(self.start, function), items, lambda: self._workers + 1)

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)


def interruptibly(work: Callable[[], _Out]) -> _Out:
    """Run a compiled loop, which Ctrl-C cannot stop, in a thread that Ctrl-C leaves behind."""
    outcome = Future[_Out]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result()


def in_order(
    submit: Callable[[_In], Future[_Out]], items: Iterable[_In], ahead: Callable[[], int]
) -> Iterator[_Out]:
    pending: deque[Future[_Out]] = deque()
    for item in items:
        pending.append(submit(item))
        if len(pending) > ahead():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def read_ahead(items: Iterable[_In]) -> Iterator[_In]:
    """Make the next item in another thread, while this one is dealt with."""
    iterator = iter(items)
    with closing(Threads(1)) as thread:
        coming: Future[list[_In]] = thread.start(list, islice(iterator, 1))
        while item := coming.result():
            coming = thread.start(list, islice(iterator, 1))
            yield item.pop()
