"""Numbers that were changed, lost or added.

Each number has several possible readings (`languages.numerals`), and is fine if the other text
may express any of them (`equivalence`). What is left on both sides is paired as changed. A number
that is left alone is reported only if a translator would not be likely to rephrase it.
"""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.number import notation
from copylab.checks.number.equivalence import is_carried
from copylab.checks.number.side import Side, span_of
from copylab.languages.language import WORD_BREAKER
from copylab.languages.numerals import Form, Numeral
from copylab.languages.units import DURATION

# Languages have other words for these: a decade, a fortnight, half an hour, a day; a quarter, all.
_ROUND_DURATIONS = (10, 14, 15, 20, 24, 30, 45, 48, 50, 90, 100, 1000)
_ROUND_PERCENTAGES = (10, 20, 25, 50, 75, 100)
_DOZEN = 12


def _missing(own: Side, other: Side) -> list[Numeral]:
    """The numbers of one text that the other does not express."""
    new = own.new_numerals(other)
    return [n for n in new if n.form is not Form.HINT and not is_carried(n, own, other)]


def _can_pair(lost: Numeral, added: Numeral, is_confirmed: bool = False) -> bool:
    """Whether one may have replaced the other. `is_confirmed` says that a reference has `lost`."""
    forms = {lost.form, added.form}
    if lost.has_digits and added.has_digits:
        return True
    if Form.MONTH in forms:
        return forms <= {Form.MONTH, Form.DIGITS} and max(lost.size, added.size) <= 12
    # "One" and "first" are also articles, pronouns and adverbs.
    if lost.size < 2 and not lost.has_digits:
        return added.form is Form.DIGITS and (
            is_confirmed or (lost.form is Form.ORDINAL and added.size > 2)
        )
    if added.size < 2 and not added.has_digits:
        return is_confirmed and lost.size > 2
    return Form.LABEL not in forms


def _stands_alone(numeral: Numeral, own: Side, other: Side) -> bool:
    """Whether a number without a partner is a fault by itself."""
    size = numeral.size
    if numeral.form is not Form.DIGITS or size < 3 or size == _DOZEN:
        return False
    if not other.words.can_spell:  # then only a number that nobody would spell out
        return size > 100 and size % 10 != 0
    is_duration = any(unit.quantity == DURATION for unit in own.measures[numeral.start])
    if size in (_ROUND_DURATIONS if is_duration else ()) or other.hints_at(numeral.values[0]):
        return False
    return not (size in _ROUND_PERCENTAGES and own.is_percentage(numeral))


def _surplus(own: Side, other: Side) -> Numeral | None:
    """A number that the other text has less often: the second 6 of "6 to 6" against "6 to 7"."""
    if len(own.in_digits) != len(other.in_digits):
        return None
    ours, theirs = (Counter(n.values[0] for n in side.numerals) for side in (own, other))
    fewer = {value for value in ours - theirs if value in theirs}
    return next((n for n in reversed(own.in_digits) if n.values[0] in fewer), None)


def _changed(pair: Pair, lost: Numeral, added: Numeral) -> Fault:
    before, after = span_of(lost), span_of(added)
    message = f"{pair.source.quote(before)} became {pair.output.quote(after)}"
    # If the digits were kept, the fault is in a separator or a scale word, and is easy to miss.
    is_kept = set(lost.unscaled or lost.values) & set(added.unscaled)
    value = added.values[0]
    if (is_kept or pair.source.at(before) == pair.output.at(after)) and not isinstance(value, str):
        message += (
            f", which in {pair.output.language.name} reads as {Decimal(value).normalize():,f}"
        )
    return Fault(f"{message}.", before, after)


class _Line:
    """The numbers that the source and the output of one line do not share."""

    def __init__(self, pair: Pair, lost: list[Numeral], added: list[Numeral]) -> None:
        self.pair, self.source, self.output = pair, Side.of(pair.source), Side.of(pair.output)
        self.references = [Side.of(reference) for reference in pair.references]
        self.lost = sorted(lost, key=lambda numeral: not numeral.has_digits)
        self.added = [n for n in added if not self._is_in_reference(n, self.output)]

    def _is_in_reference(self, numeral: Numeral, own: Side) -> bool:
        return any(is_carried(numeral, own, reference) for reference in self.references)

    def _of_lost(self, numeral: Numeral) -> Fault | None:
        def distance(other: Numeral) -> tuple[bool, bool, bool]:
            is_same = self.source.written(numeral) == self.output.written(other)
            return (
                not is_same,
                not other.has_digits,
                not 0.1 < (other.size + 1) / (numeral.size + 1) < 10,
            )

        is_confirmed = self._is_in_reference(numeral, self.source)
        partners = [other for other in self.added if _can_pair(numeral, other, is_confirmed)]
        if partner := min(partners, key=distance, default=None):
            self.added.remove(partner)
            return _changed(self.pair, numeral, partner)
        if self.references and not is_confirmed:
            return None
        if numeral.form is Form.DIGITS and (doubled := _surplus(self.output, self.source)):
            return _changed(self.pair, numeral, doubled)
        if _stands_alone(numeral, self.source, self.output):
            span = span_of(numeral)
            return Fault(f"{self.pair.source.quote(span)} is missing from the output.", span)
        return None

    def _of_added(self, numeral: Numeral) -> Fault | None:
        span = span_of(numeral)
        quote = self.pair.output.quote(span)
        if numeral.form is Form.DIGITS and (doubled := _surplus(self.source, self.output)):
            return _changed(self.pair, doubled, numeral)
        if _stands_alone(numeral, self.output, self.source):
            return Fault(f"{quote} is not in the source.", None, span)
        # The source may have its number in a form that CLDR lacks. A reference then shows it.
        for text, reference in zip(self.pair.references[:1], self.references, strict=False):
            for wanted in _missing(reference, self.output):
                if _can_pair(wanted, numeral):
                    right = text.quote(span_of(wanted))
                    return Fault(
                        f"The output has {quote}, but the reference has {right}.", None, span
                    )
        return None

    def faults(self) -> Iterator[Fault]:
        yield from filter(None, map(self._of_lost, self.lost))
        yield from filter(None, map(self._of_added, self.added))


class NumberCheck(Check):
    """A number that was changed, lost or added."""

    libraries = (WORD_BREAKER,)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        source, output = Side.of(pair.source), Side.of(pair.output)
        if not (source.in_digits or output.in_digits) and not (
            output.numerals and (source.numerals or pair.references)
        ):
            return
        yield from notation.faults(pair, source, output)
        lost, added = _missing(source, output), _missing(output, source)
        if lost or added:
            yield from _Line(pair, lost, added).faults()
