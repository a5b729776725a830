"""Checking what an output failed to carry over. A plug-in imports only the names in `__all__`."""

from copylab.checks.interface import Check, Fault, Pair, Settings
from copylab.checks.text import Span, Text

__all__ = ["Check", "Fault", "Pair", "Settings", "Span", "Text"]
