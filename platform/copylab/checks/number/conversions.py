"""The ways in which `other` may express a measure of `own` in another unit."""

from decimal import Decimal
from math import isclose

from copylab.checks.number.side import MOST_EXAMINED, Side
from copylab.languages.numerals import Numeral
from copylab.languages.units import DURATION, converted, siblings

# Languages have words for "a million", "half a day" and the like, and some have a dual.
SIMPLE_SHARES = frozenset(map(Decimal, ("0.25", "0.5", "0.75", "1", "1.25", "1.5", "2", "2.5")))


def in_other_unit(numeral: Numeral, own: Side, other: Side) -> bool:
    """A measure in another unit is left to the unit check, and a simple one needs no number."""
    units = own.measures[numeral.start]
    if not units or any(other.measures[n.start] & units for n in other.new_numerals(own)):
        return False
    kinds = {unit.quantity for unit in units} - {DURATION}
    others = (theirs for theirs in set(other.measures.values()) if units.isdisjoint(theirs))
    if any(unit.quantity in kinds for theirs in others for unit in theirs):
        return True
    return any(  # "24 hours" is "a day"
        any(isclose(converted(numeral.size, unit, to)[0], n, rel_tol=0.1) for n in SIMPLE_SHARES)
        and other.names(frozenset([to]))
        for unit in units
        for to in siblings(unit) - units
    )


def _is_converted(numeral: Numeral, own: Side, theirs: Numeral, other: Side) -> bool:
    units, others = own.measures[numeral.start], other.measures[theirs.start]
    return not units & others and any(
        isclose(right, theirs.size, rel_tol=0.1 if others else 0.03)
        for unit in units
        for to in (siblings(unit) & others if others else siblings(unit))
        for right in converted(numeral.size, unit, to)
    )


def is_conversion(numeral: Numeral, own: Side, other: Side) -> bool:
    """A right conversion, even if the name of one unit was not recognised."""
    return any(
        _is_converted(numeral, own, theirs, other) or _is_converted(theirs, other, numeral, own)
        for theirs in other.new_numerals(own)
    ) or _is_gloss(numeral, own, other)


def _is_gloss(numeral: Numeral, own: Side, other: Side) -> bool:
    """Of "800 km/h (497 mph)", one number is enough."""
    near = (n for n in own.in_digits[:MOST_EXAMINED] if abs(n.start - numeral.start) < 30)
    return any(n.values[0] in other.values and _is_converted(numeral, own, n, own) for n in near)
