"""The kinds of finding, in the order of a table's columns."""

from copylab.checks.interface import Check
from copylab.runtime.registry import Registry

CHECKS = Registry[type[Check]](
    "check",
    {
        "repetition": "copylab.checks.repetition:RepetitionCheck",
        "omission": "copylab.checks.omission:OmissionCheck",
        "addition": "copylab.checks.addition.check:AdditionCheck",
    },
    "copylab.checks",
)
