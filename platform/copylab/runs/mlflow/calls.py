"""Calling MLflow's client, and calling it again while the server is busy.

MLflow's own retries are off. They would also wait for a server that is down, and for as many
hours as a `Retry-After` header asks.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from time import monotonic, sleep
from typing import Any, ParamSpec, TypeVar
from unittest.mock import patch

from urllib3 import Retry
from urllib3.connection import HTTPConnection
from urllib3.exceptions import InvalidHeader

from copylab.errors import counted
from copylab.runs.mlflow import diagnosis

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")

BUSY = (408, 429, 502, 503, 504)
RETRIES, MOST_WAIT_SECONDS = 5, 120  # for one call
SLOW_FAILURES = 3  # in a row, after which `runs sync` gives up on a store
# Other commands pause for this many times the time that the failure took, up to a limit.
_REST, _MOST_REST_SECONDS = 10, 60


class Failure(Exception):
    """A call failed. The message is free of secrets."""

    def __init__(self, cause: str, *, slow: bool = False, final: bool = False) -> None:
        super().__init__(cause)
        self.slow = slow  # it may have cost a time-out or retries, and so may the next call
        self.final = final  # the server has asked to be left alone


class Caller:
    def __init__(self, announce: Callable[[str], None] | None) -> None:
        """`announce` is told of each wait. Without it, no call is repeated."""
        self._announce = announce

    def __call__(
        self,
        function: Callable[_Arguments, _Answer],
        /,
        *arguments: _Arguments.args,
        **options: _Arguments.kwargs,
    ) -> _Answer:
        """Call a function that is safe to repeat."""
        waited = 0
        for retry in count():
            with _responses() as responses:
                try:
                    return function(*arguments, **options)
                except Exception as error:  # whatever the store's driver raises
                    status = responses[-1].status if responses else None
                    cause = diagnosis.cause(error, status)
                    unanswered = diagnosis.no_answer(error) is not None
            busy = status in BUSY and not unanswered
            if not busy or self._announce is None or retry == RETRIES:
                raise Failure(cause, slow=busy or unanswered)
            asked = _retry_after(responses[-1])
            seconds = asked or 2**retry
            waited += seconds
            if waited > MOST_WAIT_SECONDS:
                wish = f", and asks to wait {counted(asked, 'second')}" if asked else ""
                raise Failure(cause + wish, slow=True, final=True)
            self._announce(f"MLflow: {cause}. Trying again in {counted(seconds, 'second')}.")
            sleep(seconds)
        raise AssertionError


class Rest:
    """Leaves a store alone after slow failures, so that not each run waits for it."""

    def __init__(self, patient: bool) -> None:
        self._patient, self._failures, self._until, self._cause = patient, 0, 0.0, ""

    @property
    def cause(self) -> str | None:
        return self._cause if monotonic() < self._until else None

    def note(self, failure: Failure | None, started: float) -> bool:
        """Note how an attempt ended, and return whether a rest begins."""
        self._failures = self._failures + 1 if failure and failure.slow else 0
        if failure and (failure.final or self._failures >= (SLOW_FAILURES if self._patient else 1)):
            now = monotonic()
            seconds = min(_REST * (now - started), _MOST_REST_SECONDS)
            self._cause, self._until = str(failure), math.inf if self._patient else now + seconds
            return True
        return False


@contextmanager
def _responses() -> Iterator[list[Any]]:
    """Collect the HTTP responses, since MLflow's exceptions keep neither status nor headers."""
    responses: list[Any] = []
    receive = HTTPConnection.getresponse

    def noted(connection: HTTPConnection) -> Any:
        responses.append(receive(connection))
        return responses[-1]

    with patch.object(HTTPConnection, "getresponse", noted):
        yield responses


def _retry_after(response: Any) -> int:
    with suppress(InvalidHeader):
        return math.ceil(Retry().get_retry_after(response) or 0)
    return 0
