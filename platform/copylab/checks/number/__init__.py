"""Numbers that were changed, lost or added.

Each number has several possible readings (`languages.numerals`), and is fine if the other text
may express any of them (`equivalence`). What is left on both sides is paired as changed. A number
that is left alone is reported only if no language would be likely to rephrase it.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.number import notation
from copylab.checks.number.equivalence import is_carried, quantities
from copylab.checks.number.side import Side
from copylab.checks.text import Span, Text
from copylab.languages.language import WORD_BREAKER
from copylab.languages.numerals import Form, Numeral

_MOST_EXAMINED = 30  # of one text's numbers that the other lacks
# Idioms hold these: a dozen, a fortnight, a quarter of an hour, a day, half, a century.
_IDIOMATIC = frozenset([0, 1, 2, 10, 12, 14, 15, 24, 25, 30, 50, 100])


def _missing(own: Side, other: Side) -> list[Numeral]:
    theirs = other.values.keys()
    unequal = (n for n in own.numerals if theirs.isdisjoint(n.values) and _is_claim(n, own))
    return [n for n in islice(unequal, _MOST_EXAMINED) if not is_carried(n, own, other)]


def _is_claim(numeral: Numeral, side: Side) -> bool:
    if numeral.form is Form.MONTH:  # "May" and "march" are months only beside a number
        near = side.plain[max(numeral.start - 4, 0) : numeral.end + 3]
        return any(map(str.isdigit, near))
    return numeral.form is not Form.SCALE


def _is_digits(numeral: Numeral) -> bool:
    return numeral.form in (Form.DIGITS, Form.LABEL)


def _can_pair(lost: Numeral, added: Numeral, is_confirmed: bool) -> bool:
    """Whether one may have replaced the other. Number words often mean something else."""
    forms = {lost.form, added.form}
    if Form.MONTH in forms:
        return forms <= {Form.MONTH, Form.DIGITS} and max(map(_size, (lost, added))) <= 12
    if _is_digits(lost) and _is_digits(added):
        return True
    if any(not _is_digits(n) and n.values[0] in (0, 1) for n in (lost, added)):
        return (
            is_confirmed
            and lost.values[0] != 1
            or (lost.form is Form.ORDINAL and added.form is Form.DIGITS)
        )
    return Form.LABEL not in forms


def _size(numeral: Numeral) -> float:
    return float(next(iter(quantities(numeral)), math.inf))


def _stands_alone(numeral: Numeral, other: Side, smallest: int) -> bool:
    """Whether a number without a partner is a fault by itself."""
    size = _size(numeral)
    if numeral.form is not Form.DIGITS or size in _IDIOMATIC or size < smallest:
        return False
    return other.words.can_spell or (size > 100 and size % 50 != 0)


def _surplus(own: Side, other: Side) -> Numeral | None:
    """A number that the other text has less often: the second 6 of "6 to 6" against "6 to 7"."""
    ours, theirs = ([n for n in side.numerals if _is_digits(n)] for side in (own, other))
    if len(ours) != len(theirs):
        return None
    fewer = Counter(n.values[0] for n in ours) - Counter(n.values[0] for n in theirs)
    return next(
        (n for n in ours[::-1] if n.values[0] in fewer and n.values[0] in other.values), None
    )


class NumberCheck(Check):
    """A number that was changed, lost or added."""

    libraries = (WORD_BREAKER,)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        source, output = Side.of(pair.source), Side.of(pair.output)
        if not source.numerals and not output.numerals:
            return
        yield from notation.faults(pair, source, output)
        lost, added = _missing(source, output), _missing(output, source)
        if not lost and not added:
            return
        references = [Side.of(reference) for reference in pair.references]

        def is_in_reference(numeral: Numeral, own: Side) -> bool:
            return any(
                not side.values.keys().isdisjoint(numeral.values) or is_carried(numeral, own, side)
                for side in references
            )

        added = [numeral for numeral in added if not is_in_reference(numeral, output)]
        for numeral in sorted(lost, key=lambda numeral: not _is_digits(numeral)):
            is_confirmed = is_in_reference(numeral, source)
            partners = [other for other in added if _can_pair(numeral, other, is_confirmed)]
            if partners:
                partner = min(partners, key=lambda other: not _is_digits(other))
                added.remove(partner)
                yield _changed(pair, numeral, partner)
            elif (is_confirmed or not references) and _stands_alone(numeral, output, 3):
                span = _span(numeral)
                yield Fault(f"{pair.source.quote(span)} is missing from the output.", span)
        for numeral in added:
            span = _span(numeral)
            if doubled := _is_digits(numeral) and _surplus(source, output):
                yield _changed(pair, doubled, numeral)
            elif _stands_alone(numeral, source, 13):
                yield Fault(f"{pair.output.quote(span)} is not in the source.", None, span)
            elif references:
                # The source has the number in a form that CLDR lacks, but the reference shows it.
                wanted = [
                    n for n in _missing(references[0], output) if _can_pair(n, numeral, False)
                ]
                if wanted:
                    right = pair.references[0].quote(_span(wanted[0]))
                    message = (
                        f"The output has {pair.output.quote(span)} where the reference has {right}."
                    )
                    yield Fault(message, None, span)


def _span(numeral: Numeral) -> Span:
    return Span(numeral.start, numeral.end)


def _changed(pair: Pair, lost: Numeral, added: Numeral) -> Fault:
    before, after = _span(lost), _span(added)
    message = f"{pair.source.quote(before)} became {pair.output.quote(after)}"
    if _reads_differently(pair.source, lost, pair.output, added):
        value = (
            f"{added.values[0]:,f}"
            if not isinstance(added.values[0], int)
            else f"{added.values[0]:,}"
        )
        value = value.rstrip("0").rstrip(".") if "." in value else value
        message += f", which in {pair.output.language.name} reads as {value}"
    return Fault(f"{message}.", before, after)


def _reads_differently(source: Text, lost: Numeral, output: Text, added: Numeral) -> bool:
    """Whether the digits were kept, so that the fault is in a separator or a scale word."""
    same = source.at(_span(lost)) == output.at(_span(added))
    kept = set(lost.unscaled or lost.values) & set(added.unscaled)
    return bool(same or kept) and not isinstance(added.values[0], str)
