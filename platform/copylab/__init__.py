"""Select training data, train translation systems, and see what they copy from the source."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from copylab.errors import GateFailed, LabError, UsageError
from copylab.runtime.allowance import reserve_little as _reserve_little

if TYPE_CHECKING:
    from copylab.checks.strings import check
    from copylab.lab import Lab
    from copylab.model.findings import Finding
    from copylab.model.records import Result, Run

__all__ = ["Finding", "GateFailed", "Lab", "LabError", "Result", "Run", "UsageError", "check"]

# Loaded on first use, so that a worker process that needs one algorithm does not load the store.
_MODULES = {
    "check": "copylab.checks.strings",
    "Finding": "copylab.model.findings",
    "Lab": "copylab.lab.api",
    "Result": "copylab.model.records",
    "Run": "copylab.model.records",
}

_reserve_little()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'copylab' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
