"""The ways in which a text may carry a number over. One of them is enough."""

from decimal import Decimal
from math import isclose

from copylab.checks.number.side import MOST_EXAMINED, Side
from copylab.languages import dates
from copylab.languages.numerals import Numeral
from copylab.languages.unit_names import UnitNames
from copylab.languages.units import DURATION, converted, siblings

_HALF = Decimal("0.5")
# Languages have words for "a million", "half a day" and the like, and some have a dual.
_SIMPLE_SHARES = frozenset(map(Decimal, ("0.25", "0.5", "0.75", "1", "1.25", "1.5", "2", "2.5")))
_TENTHS = ("成", "割", "折")  # 三成 is 30%, and 八折 is 20% off


def _as_itself(numeral: Numeral, _: Side, other: Side) -> bool:
    """In digits or words, as a month's name, or as a part of a date."""
    is_part = not numeral.unscaled and not other.parts.isdisjoint(numeral.values)
    return is_part or any(map(other.has, numeral.values))


def _with_a_half(numeral: Numeral, own: Side, other: Side) -> bool:
    """As "two and a half", "half a million" or "three million and a half"."""
    half = _HALF * numeral.factor
    for value in (n for n in numeral.quantities if n < 10**15):
        if value % numeral.factor == half or value % 1 == _HALF:
            whole = Decimal(value) / numeral.factor - _HALF
            twin = other.values.get(value - half)
            if other.spells(whole) or (twin and other.words.goes_on(other.plain, twin.end)):
                return True
        if value + half in other.values and own.words.goes_on(own.plain, numeral.end):
            return True
        if value >= 500 and any(Decimal(value) / n in _SIMPLE_SHARES for n in other.lone_scales):
            return True
    return False


def _as_time(numeral: Numeral, own: Side, other: Side) -> bool:
    """The 12-hour clock fits the 24-hour clock. Quarters of an hour are often words."""
    if numeral.clock is None:
        return _as_hour(numeral, own, other)
    hour, minute = numeral.clock
    hours = {hour % 12, hour % 12 or 12, hour % 12 + 12}
    if any((one, minute) in other.clocks for one in hours) or 100 * hour + minute in other.values:
        return True
    if hour % 12 == 0 == minute:  # noon or midnight
        return not other.clocks
    hours |= {hour % 12 + 1} if minute else set()  # "ten to five", and the German "halb fünf"
    has_minute = minute % 15 == 0 or other.has(minute) or other.has(60 - minute)
    return has_minute and any(map(other.has, hours - {0}))


def _as_hour(numeral: Numeral, own: Side, other: Side) -> bool:
    """As in "8 pm" against "20 Uhr", or a time that is written without a colon."""
    if numeral.size > 2400 or numeral.size % 1:
        return False
    hour = int(numeral.size)
    if hour > 24:
        return divmod(hour, 100) in other.clocks
    twin = other.values.get(hour + 12 if hour <= 12 else hour - 12)
    is_late = twin and (own.is_late(numeral) if hour <= 12 else other.is_late(twin))
    return bool(is_late) or any(
        hour % 12 == (h + (m > 0) * n) % 12 for h, m in other.clocks for n in (0, 1)
    )


def _in_parts(numeral: Numeral, own: Side, other: Side) -> bool:
    """A date, a score or a fraction may be divided or ordered in another way. A time may not."""
    swapped = numeral.clock and other.clocks.get(numeral.clock[::-1])
    if swapped and ":" in own.written(numeral) + other.written(swapped):
        return False
    return 0 < len(numeral.parts) < MOST_EXAMINED and all(
        part in other.parts or other.has(part) or _is_year_of(part, own, other)
        for part in numeral.parts
    )


def _is_year_of(value: int | Decimal, own: Side, other: Side) -> bool:
    if not isinstance(value, int):
        return False
    if 1000 < value < 1900 and value % 100:  # then "the 60s" needs its century
        centuries = {year // 100 for year in other.years}
        if value // 100 not in centuries and not other.has(value // 100 + 1):
            return False
    return any(
        ((short in other.parts or short in other.values) and short not in own.values)
        or (short % 10 == 0 and other.spells(short))
        for short in dates.forms_of_year(value, other.language)
    ) or any(value in dates.forms_of_year(year, own.language) for year in other.years - own.years)


def _as_year(numeral: Numeral, own: Side, other: Side) -> bool:
    """A year without its century, in another calendar, or as a decade or century."""
    return any(_is_year_of(value, own, other) for value in numeral.quantities)


def _regrouped(numeral: Numeral, own: Side, other: Side) -> bool:
    """A phone number keeps its digits but not its gaps, and spaces may get into any number."""
    chain = own.chains.get(numeral.start)
    if not chain or numeral.unscaled or not other.chain_lengths[chain]:
        return False
    is_divided = own.chain_lengths[chain] != other.chain_lengths[chain]
    return is_divided or (
        own.chain_lengths[chain] > 1 and len(chain) > 6 and "," not in own.written(numeral)
    )


def _scale_in_doubt(numeral: Numeral, own: Side, other: Side) -> bool:
    """The digits agree, and only one text seems to have a scale word."""
    for scaled, of_scaled, plain, of_plain in (
        *((numeral, own, other.values.get(value), other) for value in numeral.unscaled),
        *((other.unscaled.get(value), other, numeral, own) for value in numeral.values),
    ):
        if scaled and plain and not plain.unscaled:
            # CLDR may lack the other's word, or that word stands apart from its number.
            if not of_plain.words.can_spell or (of_plain.lone_scales and plain.factor == 1):
                return True
            # Or it is no scale word, as in 5千米 (kilometres) and 5조 (article 5).
            last = of_scaled.plain[scaled.end - 1 : scaled.end + 8]
            is_unit = UnitNames.of(of_scaled.language).at_start(last)[1] > 1
            if of_scaled.written(scaled)[-2].isdigit() and (is_unit or scaled.factor >= 10**12):
                return True
    return False


def _percentages(numeral: Numeral, side: Side) -> tuple[float, ...]:
    if side.plain.startswith(_TENTHS, numeral.end):
        share = numeral.size * 10 if numeral.size <= 10 else numeral.size
        return share, 100 - share
    return (100 * numeral.size,) if numeral.size < 1 else ()


def _as_percentage(numeral: Numeral, own: Side, other: Side) -> bool:
    """A fraction, or tenths in Chinese and Japanese."""
    return any(
        abs(percentage - second.size) < 1 and of_second.is_percentage(second)
        for theirs in other.new_numerals(own)
        for first, of_first, second, of_second in [
            (numeral, own, theirs, other),
            (theirs, other, numeral, own),
        ]
        for percentage in _percentages(first, of_first)
    )


def _in_verbatim(numeral: Numeral, own: Side, other: Side) -> bool:
    """A damaged URL or handle leaves digits behind. The literal check reports that."""
    return own.written(numeral) in other.verbatim_digits


def _in_other_unit(numeral: Numeral, own: Side, other: Side) -> bool:
    """A measure in another unit is left to the unit check, and a simple one needs no number."""
    units = own.measures[numeral.start]
    if not units or any(other.measures[n.start] & units for n in other.new_numerals(own)):
        return False
    kinds = {unit.quantity for unit in units} - {DURATION}
    others = (theirs for theirs in set(other.measures.values()) if units.isdisjoint(theirs))
    if any(unit.quantity in kinds for theirs in others for unit in theirs):
        return True
    return any(  # "24 hours" is "a day"
        any(isclose(converted(numeral.size, unit, to)[0], n, rel_tol=0.1) for n in _SIMPLE_SHARES)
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


def _converted(numeral: Numeral, own: Side, other: Side) -> bool:
    """A right conversion, even if the name of one unit was not recognised."""
    return any(
        _is_converted(numeral, own, theirs, other) or _is_converted(theirs, other, numeral, own)
        for theirs in other.new_numerals(own)
    ) or _is_gloss(numeral, own, other)


def _is_gloss(numeral: Numeral, own: Side, other: Side) -> bool:
    """Of "800 km/h (497 mph)", one number is enough."""
    near = (n for n in own.in_digits[:MOST_EXAMINED] if abs(n.start - numeral.start) < 30)
    return any(n.values[0] in other.values and _is_converted(numeral, own, n, own) for n in near)


_WAYS = (
    _as_itself,
    _with_a_half,
    _as_time,
    _in_parts,
    _as_year,
    _regrouped,
    _scale_in_doubt,
    _as_percentage,
    _in_verbatim,
    _in_other_unit,
    _converted,
)


def is_carried(numeral: Numeral, own: Side, other: Side) -> bool:
    """Whether `other` may express a number of `own`."""
    return any(way(numeral, own, other) for way in _WAYS)
