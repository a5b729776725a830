"""Translation systems. A plug-in imports only what `__all__` names."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from copylab.systems.text_system import TextSystem

__all__ = ["TextSystem"]


def __getattr__(name: str) -> object:
    """Import on first use, so that the engines' worker processes start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("copylab.systems.text_system"), name)
