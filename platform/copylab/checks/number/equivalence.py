"""The ways in which a text may carry a number over. One of them is enough."""

from decimal import Decimal
from itertools import product
from math import isclose

from copylab.checks.number.side import Side
from copylab.languages import dates
from copylab.languages.digits import Value
from copylab.languages.numerals import Form, Numeral
from copylab.languages.units import DURATION, Unit, converted, siblings

# Languages have words for "a million", "half a million" and the like, and some have a dual.
_SIMPLE_SHARES = frozenset(map(Decimal, ("0.25", "0.5", "0.75", "1", "1.25", "1.5", "2", "2.5")))
_TENTHS = "成割折"  # 三成 is 30%, and 八折 is 20% off


def quantities(numeral: Numeral) -> list[int | Decimal]:
    return [value for value in numeral.values if not isinstance(value, str)]


def _has(other: Side, value: Value) -> bool:
    return value in other.values or other.spells(value) or other.names_month(value)


def _in_words(numeral: Numeral, _: Side, other: Side) -> bool:
    """Also a month's name, "two and a half" and "half a million"."""
    for value in quantities(numeral):
        if _has(other, value) or (value in other.parts and not numeral.unscaled):
            return True
        if value % 1 == 0.5 and any(other.spells(value + half) for half in _HALVES):
            return True
        if value >= 500 and any(Decimal(value) / by in _SIMPLE_SHARES for by in other.lone_scales):
            return True
    return False


_HALVES = Decimal("-0.5"), Decimal("0.5")


def _as_time(numeral: Numeral, own: Side, other: Side) -> bool:
    """The 12-hour clock fits the 24-hour clock. Quarters of an hour are often words."""
    hour, minute = numeral.clock or (numeral.values[0], 0)
    if isinstance(hour, str) or hour > 24 or numeral.unscaled:
        return False
    if any(time[0] % 12 == hour % 12 and time[1] == minute for time in other.clocks):
        return True
    if numeral.clock is None:  # "8 pm" and "20 Uhr", or a time written as two numbers
        twin = other.values.get(hour + 12 if hour <= 12 else hour - 12)
        is_late = twin and (own.is_late(numeral) if hour <= 12 else other.is_late(twin))
        return bool(is_late) or any(time[0] % 12 == hour % 12 for time in other.clocks)
    if ":" not in own.written(numeral) and minute % 15 and minute not in other.values:
        return False
    hours = {hour, hour % 12 or 12, hour % 12 + 12} | ({hour % 12 + 1} if minute else set())
    if hour % 12 == 0 == minute and not other.clocks:  # noon or midnight
        return True
    has_minute = minute % 15 == 0 or _has(other, minute) or _has(other, 60 - minute)
    return has_minute and any(_has(other, one) for one in hours)


def _in_parts(numeral: Numeral, own: Side, other: Side) -> bool:
    """A date, a score or a fraction may be divided or ordered in another way."""
    parts = other.parts_of_no_clock if numeral.clock else other.parts
    return bool(numeral.parts) and all(
        part in parts or _has(other, part) or _as_year(part, own, other) for part in numeral.parts
    )


def _as_year(value: int | Decimal, own: Side, other: Side) -> bool:
    """A year without its century, in another calendar, or as a century: the 1800s are the 19th."""
    if value % 1 or value > 3000:
        return False
    return any(
        short in other.parts or short in other.values or (short % 10 == 0 and other.spells(short))
        for short in other.forms_of_year(int(value))
    ) or any(value in own.forms_of_year(year) for year in other.years)


def _as_date(numeral: Numeral, own: Side, other: Side) -> bool:
    return any(_as_year(value, own, other) for value in quantities(numeral))


def _regrouped(numeral: Numeral, own: Side, other: Side) -> bool:
    """A phone number keeps its digits but not its gaps."""
    chain = own.chains.get(numeral.start)
    if not chain or numeral.unscaled or chain not in other.chains.values():
        return False
    is_one_number = chain == "".join(filter(str.isdigit, own.written(numeral)))
    return len(chain) > 6 and not is_one_number or other.is_divided(chain)


def _scale_in_doubt(numeral: Numeral, own: Side, other: Side) -> bool:
    """The digits agree, and the scale word stands apart or may be one that CLDR lacks."""
    for scaled, plain, side in (
        *((numeral, other.values.get(value), other) for value in numeral.unscaled),
        *((other.unscaled.get(value), numeral, own) for value in numeral.values),
    ):
        if scaled and plain and not plain.unscaled:
            if not side.words.can_spell or (side.scales and len(plain.values) == 1):
                return True
    return False


def _as_tenths(numeral: Numeral, own: Side, other: Side) -> bool:
    if own.plain[numeral.end : numeral.end + 1] in tuple(_TENTHS):
        return True
    shares = (other.plain[n.end : n.end + 1] for n in other.numerals[:50])
    return any(value < 100 for value in quantities(numeral)) and any(
        s and s in _TENTHS for s in shares
    )


def is_conversion(value: float, unit: Unit, result: float, to: Unit, tolerance: float) -> bool:
    return any(
        isclose(right, result, rel_tol=tolerance, abs_tol=0.5)
        for right in converted(value, unit, to)
    )


def _in_other_unit(numeral: Numeral, own: Side, other: Side) -> bool:
    """A measure in another unit is left to the unit check."""
    units = own.measures[numeral.start]
    kinds = {unit.quantity for unit in units} - {DURATION}
    if not kinds or other.has_new(units, own):
        return False
    others = frozenset(unit for of in other.measures.values() for unit in of) - units
    return any(unit.quantity in kinds for unit in others)


def _converted(numeral: Numeral, own: Side, other: Side) -> bool:
    """A conversion to a unit whose name was not recognised, or that has no number: "a day"."""
    new = [n for n in other.new_numerals(own) if quantities(n)]
    for theirs in new:
        if _is_converted(numeral, own, theirs, other) or _is_converted(theirs, other, numeral, own):
            return True
    units = own.measures[numeral.start]
    for unit in () if other.has_new(units, own) else units:
        for to, value in product(siblings(unit), quantities(numeral)[:1]):
            result = converted(float(value), unit, to)[0]
            is_simple = any(isclose(result, share, rel_tol=0.1) for share in _SIMPLE_SHARES)
            if is_simple and to not in units and other.names(frozenset([to]), shortest=3):
                return True
    return False


def _is_converted(numeral: Numeral, own: Side, theirs: Numeral, other: Side) -> bool:
    units, others = own.measures[numeral.start], other.measures[theirs.start]
    return not units & others and any(
        isclose(right, result, rel_tol=0.1 if others else 0.04)
        for unit in units
        for to in siblings(unit)
        if to in others or not others
        for value, result in product(quantities(numeral), quantities(theirs))
        for right in converted(float(value), unit, to)
    )


_WAYS = (
    _in_words,
    _as_time,
    _in_parts,
    _as_date,
    _regrouped,
    _scale_in_doubt,
    _as_tenths,
    _in_other_unit,
    _converted,
)


def is_carried(numeral: Numeral, own: Side, other: Side) -> bool:
    """Whether `other` may express a number of `own`."""
    return numeral.form is Form.SCALE or any(way(numeral, own, other) for way in _WAYS)
