"""Units and their sizes, from CLDR."""

from functools import cache
from math import prod
from typing import NamedTuple

from copylab.languages import cldr

MONEY, DURATION = "money", "duration"
# The everyday units of CLDR's larger list. The names of the others are often ordinary words.
EVERYDAY = {
    "length": "millimeter centimeter meter kilometer inch foot yard mile nautical-mile",
    "area": "square-meter square-kilometer hectare square-foot square-mile acre",
    "volume": "milliliter liter cubic-meter gallon gallon-imperial pint fluid-ounce barrel cup",
    "mass": "milligram gram kilogram tonne ounce pound stone ton",
    "speed": "kilometer-per-hour mile-per-hour meter-per-second knot",
    "temperature": "celsius fahrenheit",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "power": "watt kilowatt megawatt gigawatt horsepower",
    DURATION: "second minute hour day week month year decade century",
}
_SECONDS_A_YEAR = 31_557_600


class Unit(NamedTuple):
    quantity: str  # such as "length" or "money"
    name: str  # such as "mile" or "USD"


@cache
def siblings(unit: Unit) -> frozenset[Unit]:
    """The other units of its quantity. A currency has none."""
    names = EVERYDAY.get(unit.quantity, "").split()
    return frozenset(Unit(unit.quantity, name) for name in names if name != unit.name)


@cache
def _table(name: str) -> dict[tuple[str, ...], str]:
    return dict(cldr.entries("units", name))


def _evaluate(formula: str) -> float:
    """In CLDR's formulas, all that follows the slash is the divisor."""
    constants = _table("unitConstants")
    above, *below = (
        prod(
            _evaluate(constants[name,]) if (name,) in constants else float(name)
            for name in side.replace(" ", "").split("*")
        )
        for side in formula.split("/")
    )
    return above / prod(below)


@cache
def _size(name: str) -> float:
    """In metres, kilograms, seconds and so on."""
    table = _table("convertUnits")
    if factor := table.get((name, "factor")):
        return _evaluate(factor) * (_SECONDS_A_YEAR if table[name, "target"] == "year" else 1)
    if "-per-" in name:
        above, below = name.split("-per-")
        return _size(above) / _size(below)
    if name.startswith(("square-", "cubic-")):
        return _size(name.partition("-")[2]) ** (2 if name[0] == "s" else 3)
    powers = {"milli": 1e-3, "centi": 1e-2, "kilo": 1e3, "mega": 1e6, "giga": 1e9, "tera": 1e12}
    return next(n * _size(name[len(p) :]) for p, n in powers.items() if name.startswith(p))


@cache
def _offset(name: str) -> float:
    return _evaluate(_table("convertUnits").get((name, "offset"), "0"))


def converted(value: float, unit: Unit, to: Unit) -> list[float]:
    """A temperature has two results, because it may be a difference."""
    shifts = dict.fromkeys([_offset(unit.name) - _offset(to.name), 0])
    return [(value * _size(unit.name) + shift) / _size(to.name) for shift in shifts]
