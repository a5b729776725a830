"""`Lab`, which is the public API, and the queries of the command line and the browser."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from copylab.lab.api import Lab

__all__ = ["Lab"]


def __getattr__(name: str) -> Any:
    """`Lab` loads every step's parameters, which the other modules here do not need."""
    if name != "Lab":
        raise AttributeError(f"module 'copylab.lab' has no attribute {name!r}")
    return import_module("copylab.lab.api").Lab
