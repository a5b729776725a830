"""A currency or unit that was swapped without conversion, or converted wrongly.

A name stands for all that it may mean: "pounds" are a mass and several currencies. Two measures
conflict if their names share a quantity, such as length, but no unit. The check is silent if the
output names the source's unit anywhere, or the source or a reference names the output's.
"""

from collections.abc import Iterator
from itertools import islice, product

from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.number.equivalence import is_conversion, quantities
from copylab.checks.number.side import Side
from copylab.languages.language import WORD_BREAKER
from copylab.languages.numerals import Form, Numeral
from copylab.languages.units import DURATION, MONEY, Unit, converted

_MOST_EXAMINED = 30
_ROUNDING = 0.3  # a conversion that is off by less than this share may be a round figure
Measure = tuple[Numeral, frozenset[Unit]]


def _measures(side: Side) -> list[Measure]:
    counted = (n for n in side.numerals if n.form in (Form.DIGITS, Form.WORD) and quantities(n))
    measures = ((n, side.measure(n)[0]) for n in islice(counted, _MOST_EXAMINED))
    return [(numeral, units) for numeral, units in measures if units]


def _alike(units: frozenset[Unit], others: frozenset[Unit]) -> bool:
    return not {u.quantity for u in units}.isdisjoint(u.quantity for u in others)


def _right_values(before: Measure, after: Measure) -> list[float] | None:
    """What the output's number should be. None if it is right, or may be."""
    right = []
    for unit, to in product(sorted(before[1]), sorted(after[1])):
        if unit.quantity == to.quantity == MONEY:
            return [] if set(before[0].values) & set(after[0].values) else None
        if unit.quantity == to.quantity:
            for value, result in product(quantities(before[0]), quantities(after[0])):
                is_same = value == result  # then only a near miss is rounding: yards and metres
                if is_conversion(
                    float(value), unit, float(result), to, 0.1 if is_same else _ROUNDING
                ):
                    return None
                right.append(converted(float(value), unit, to)[0])
    return right


class UnitCheck(Check):
    """A currency or unit that was swapped without a right conversion."""

    libraries = (WORD_BREAKER,)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        source, output = Side.of(pair.source), Side.of(pair.output)
        if not (source.numerals and output.numerals and (ours := _measures(source))):
            return
        theirs = _measures(output)
        for before in ours:
            alike = [after for after in theirs if _alike(before[1], after[1])]
            same = [after for after in alike if set(after[0].values) & set(before[0].values)]
            is_only = len(alike) == 1 and sum(_alike(before[1], units) for _, units in ours) == 1
            is_timed = any(unit.quantity == DURATION for unit in before[1])
            candidates = same or (alike if is_only and not is_timed else [])
            if not candidates or any(before[1] & units for _, units in candidates):
                continue
            after = candidates[0]
            right = _right_values(before, after)
            if right is None or output.names(before[1]):
                continue
            if source.names(after[1]) or any(
                Side.of(reference).names(after[1])
                and after[0].values[0] in Side.of(reference).values
                for reference in pair.references
            ):
                continue
            spans = source.measure(before[0])[1], output.measure(after[0])[1]
            reason = (
                f"but it converts to about {float(f'{right[0]:.3g}'):,g}"
                if right
                else "in another currency"
            )
            message = (
                f"{pair.source.quote(spans[0])} became {pair.output.quote(spans[1])}, {reason}."
            )
            yield Fault(message, *spans)
