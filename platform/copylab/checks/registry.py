"""The kinds of finding, in the order of a table's columns."""

from copylab.checks.interface import Check
from copylab.runtime.registry import Registry

CHECKS = Registry[type[Check]](
    "check",
    {
        "number": "copylab.checks.number.check:NumberCheck",
        "unit": "copylab.checks.unit:UnitCheck",
        "name": "copylab.checks.name.check:NameCheck",
        "literal": "copylab.checks.literal:LiteralCheck",
        "markup": "copylab.checks.markup:MarkupCheck",
        "term": "copylab.checks.term:TermCheck",
        "untranslated": "copylab.checks.untranslated:UntranslatedCheck",
        "language": "copylab.checks.language:LanguageCheck",
        "repetition": "copylab.checks.repetition:RepetitionCheck",
        "omission": "copylab.checks.omission:OmissionCheck",
        "addition": "copylab.checks.addition.check:AdditionCheck",
    },
    "copylab.checks",
)
