"""Errands are a screen's background queries. Each has a thread, so none blocks the keyboard."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from inspect import isawaitable
from pathlib import Path
from typing import TypeVar

from textual.widget import Widget
from textual.worker import Worker, get_current_worker

from copylab import LabError
from copylab.lab.browsing import Browsing, CalledOff

_Answer = TypeVar("_Answer")
Then = Callable[[_Answer], Awaitable[object] | None]


async def completed(answer: Awaitable[object] | None) -> None:
    if isawaitable(answer):
        await answer


def explained(error: Exception) -> str:
    """A message for any error, so that even an unexpected one does not close the browser."""
    foreseen = isinstance(error, LabError | OSError)
    return str(error) if foreseen else f"{type(error).__name__}: {error}"


@dataclass
class _Errand:
    status: str
    cancellable: bool
    worker: Worker[None] = field(init=False)


class Errands:
    """At most one query of each name runs at a time. All stop when their screen closes."""

    def __init__(
        self, screen: Widget, lab: Path, changed: Callable[[], None], warn: Callable[[str], None]
    ) -> None:
        self._screen, self._lab, self._changed, self._warn = screen, lab, changed, warn
        self._running: dict[str, _Errand] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._running

    @property
    def status(self) -> str:
        telling = sorted(self._running.values(), key=lambda errand: not errand.cancellable)
        errand = next((errand for errand in telling if errand.status), None)
        if errand is None:
            return ""
        return f"{errand.status}  (Esc cancels)" if errand.cancellable else errand.status

    def start(
        self,
        name: str,
        query: Callable[[Browsing], _Answer],
        then: Then[_Answer],
        *,
        doing: str = "",
        cancellable: bool = True,
        failed: Callable[[], None] = lambda: None,
    ) -> None:
        """Run a query in the background, and pass its answer to `then`.

        It cancels an earlier query of the same name. `doing` is shown in the status line.
        """
        errand, screen = _Errand(doing, cancellable and bool(doing)), self._screen

        def report(error: str) -> None:
            self._warn(error)
            failed()

        def tell(status: str) -> None:
            if errand.status != (status or doing):
                errand.status = status or doing
                screen.call_later(self._changed)

        async def end(last_step: Callable[[], Awaitable[object] | None]) -> None:
            if self._running.get(name) is errand:
                del self._running[name]
                await completed(last_step())
                self._changed()

        def work() -> None:
            worker = get_current_worker()
            try:
                answer = query(Browsing(self._lab, lambda: worker.is_cancelled, tell))
            except CalledOff:
                return
            except Exception as error:
                screen.call_later(end, partial(report, explained(error)))
            else:
                screen.call_later(end, partial(then, answer))

        self.call_off(name)
        self._running[name], errand.worker = errand, screen.run_worker(work, thread=True)
        if doing:
            self._changed()

    def call_off(self, name: str) -> None:
        if errand := self._running.pop(name, None):
            errand.worker.cancel()
            if errand.status:
                self._changed()

    def cancel(self) -> bool:
        """Cancel the cancellable queries. Return False if there were none."""
        names = [name for name, errand in self._running.items() if errand.cancellable]
        for name in names:
            self.call_off(name)
        return bool(names)
