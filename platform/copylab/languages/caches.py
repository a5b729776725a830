"""A cache for functions of a text, which long texts cannot fill the memory with."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_LONG = 100  # characters


def text_cache(
    entries: int, length: Callable[[Any], int] = len, most: int = 1_000_000
) -> Callable[[_Function], _Function]:
    """An `lru_cache` that starts afresh once it has met `most` characters in long texts.

    The text is the first argument. Only a miss is measured, so a hit costs nothing extra.
    """

    def decorate(function: _Function) -> _Function:
        characters = 0

        @lru_cache(entries)
        @wraps(function)
        def cached(text: Any, /, *others: Any, **named: Any) -> Any:
            nonlocal characters
            if (size := length(text)) > _LONG:
                characters += size
                if characters > most:
                    cached.cache_clear()
                    characters = size
            return function(text, *others, **named)

        return cast(_Function, cached)

    return decorate
