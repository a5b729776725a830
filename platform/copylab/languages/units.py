"""The names of units and currencies in a language, and the sizes of the units, from CLDR."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

import icu

from copylab.languages import cldr
from copylab.languages.language import Language
from copylab.languages.spelling import bare_text

MONEY, DURATION = "money", "duration"
# The everyday units of CLDR's larger list. The names of the others are often ordinary words.
_EVERYDAY = {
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
_LONGEST_NAME = 32


class Unit(NamedTuple):
    quantity: str  # such as "length" or "money"
    name: str  # such as "mile" or "USD"


def siblings(unit: Unit) -> list[Unit]:
    """The other units of its quantity. A currency has none."""
    names = _EVERYDAY.get(unit.quantity, "").split()
    return [Unit(unit.quantity, name) for name in names if name != unit.name]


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


def converted(value: float, unit: Unit, to: Unit) -> list[float]:
    """A temperature has two results, because it may be a difference."""
    offsets = [_evaluate(_table("convertUnits").get((of.name, "offset"), "0")) for of in (unit, to)]
    shifts = dict.fromkeys([offsets[0] - offsets[1], 0])
    return [(value * _size(unit.name) + shift) / _size(to.name) for shift in shifts]


def _unit_names(locale: str, widths: tuple[str, ...]) -> Iterator[tuple[str, Unit]]:
    for quantity, names in _EVERYDAY.items():
        for width in widths:
            for keys, pattern in cldr.entries(locale, f"{width}/{quantity}", "unit"):
                if keys[0] in names.split() and keys[-1] not in ("gender", "per"):
                    before, _, after = pattern.rpartition("{0}")
                    name = after.strip() or before
                    if not (quantity == DURATION and name.isascii() and len(name) < 2):  # "1980s"
                        yield name, Unit(quantity, keys[0])


@cache
def _currencies_in_use() -> frozenset[str]:
    countries = (icu.Locale(f"en_{country}") for country in icu.Locale.getISOCountries())
    code = icu.DecimalFormatSymbols.kIntlCurrencySymbol
    return frozenset(icu.DecimalFormatSymbols(locale).getSymbol(code) for locale in countries) - {
        "XXX"
    }


def _currency_names(locale: str, has_spaces: bool) -> Iterator[tuple[str, Unit]]:
    """Full names, and their nouns: "dollars" may be any dollar."""
    names = {
        (name, keys[0])
        for table in ("Currencies", "CurrencyPlurals")
        for keys, name in cldr.entries(locale, table, "curr")
        if keys[0] in _currencies_in_use() and keys[-1] != "0" and len(keys) == 2
    }
    pieces = {name: name.split() if has_spaces else _ends(name) for name, _ in names}
    uses = Counter(part for part, _ in {(p, code) for name, code in names for p in pieces[name]})
    # A noun is shared by several currencies, or else stands at the end at which such nouns do.
    end = max((0, -1), key=lambda end: sum(uses[parts[end]] for parts in pieces.values()))
    for name, code in names:
        shared = [part for part in pieces[name] if uses[part] > 3 and len(part) > has_spaces + 1]
        nouns = [max(shared, key=lambda p: (uses[p], len(p)))] if shared else []
        for noun in () if "(" in name else (name, *(nouns or [pieces[name][end]] * has_spaces)):
            yield noun, Unit(MONEY, code)


def _ends(name: str) -> list[str]:
    return [part for at in range(len(name)) for part in (name[: at + 1], name[at:])]


def _currency_signs(locale: str) -> Iterator[tuple[str, Unit]]:
    yield from ((code, Unit(MONEY, code)) for code in ("USD", "EUR", "GBP", "JPY", "CNY", "CHF"))
    for name in ("root", locale):
        for table in ("Currencies", "Currencies%narrow"):
            for keys, sign in cldr.entries(name, table, "curr"):
                is_sign = keys[1:] in ((), ("0",)) and not (sign.isascii() and sign.isalpha())
                if is_sign and keys[0] in _currencies_in_use():
                    yield sign, Unit(MONEY, keys[0])


class UnitNames:
    """Get one with `UnitNames.of`. Every language has the international symbols."""

    def __init__(self, language: Language) -> None:
        locale, self.has_spaces = cldr.locale_of(language), language.has_spaces
        self.names: dict[str, frozenset[Unit]] = {}
        for name, unit in (
            *_unit_names(locale, ("units", "unitsShort")),
            *_unit_names("root", ("unitsShort",)),
            *_currency_names(locale, language.has_spaces),
            *_currency_signs(locale),
        ):
            if key := " ".join(bare_text(name).replace("-", " ").split()).rstrip("."):
                self.names[key] = self.names.get(key, frozenset()) | {unit}
        self.of_unit = lru_cache(1024)(self._of_unit)
        self.at_start = lru_cache(1 << 14)(self._at_start)

    @staticmethod
    @cache
    def of(language: Language) -> "UnitNames":
        return UnitNames(language)

    def _at_start(self, text: str) -> tuple[frozenset[Unit], int]:
        """What the longest name at the start of a text may mean, and the name's length."""
        for end in range(min(len(text), _LONGEST_NAME), 0, -1):
            key = bare_text(text[:end]).replace("-", " ")
            if units := self.names.get(key):
                ending = _ENDING.match(text, end) if key[-1].isalpha() else None
                if ending is None or (
                    not self.has_spaces and not text[end - 1 : end + 1].isascii()
                ):
                    return units, end
                if len(key) > 3 and len(ending[0]) < 5:
                    return units, ending.end()
        return frozenset(), 0

    def _of_unit(self, units: frozenset[Unit]) -> list[str]:
        return [name for name, meanings in self.names.items() if meanings & units]


_ENDING = re.compile(r"[^\W\d_]+")
