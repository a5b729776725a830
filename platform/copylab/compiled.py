"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return cast(_Function, numba.njit(cache=True, nogil=True)(function))
