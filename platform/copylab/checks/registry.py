"""The kinds of finding, in the order of a table's columns."""

from copylab.checks.interface import Check
from copylab.runtime.registry import Registry

CHECKS = Registry[type[Check]](
    "check",
    {
        "repetition": "copylab.checks.repetition:RepetitionCheck",
    },
    "copylab.checks",
)
