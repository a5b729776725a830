"""Faults in a number whose digits have the right value: a sign, a version, a time or a date."""

import re
from collections.abc import Iterator

from copylab.checks.interface import Fault, Pair
from copylab.checks.number.side import MOST_EXAMINED, Side, span_of
from copylab.checks.text import Span
from copylab.languages import dates
from copylab.languages.numerals import Form, Numeral

# A dash after a number or a word makes a range or a compound.
_SIGNED = re.compile(
    r"(?:(?<=[^\d\s%.,] )|(?<=[(:=])|(?<=[\u3000-\u9fff，]))[-−][$€£]?(?=\d)|^−(?=\d)"
)
_HALF_OF_DAY = re.compile(r" ?([ap]m\b|[AP]M\b|[ap]\.m\.)")
_DASHES = re.compile(r"[-−–—‑▲△(]\W{0,2}$")
_VERSION = re.compile(r"(?:\b[Vv]ersion |\bv|(?<=\w )(?![A-Z]{3} )\w?[A-Z][A-Za-z]{2,} )$")


def _lost_signs(own: Side, other: Side) -> Iterator[tuple[Span, Span]]:
    for numeral in own.in_digits[:MOST_EXAMINED]:
        sign = _SIGNED.search(own.plain, max(numeral.start - 2, 0), numeral.start + 1)
        twin = other.values.get(numeral.values[0])
        if sign and twin and twin.form is Form.DIGITS:
            twins = (n for n in other.in_digits if numeral.values[0] in n.values)
            is_dashed = any(
                _DASHES.search(other.plain, max(n.start - 3, 0), n.start) for n in twins
            )
            # A percentage is a change, whose direction a verb can give.
            is_change = "%" in own.plain[numeral.end : numeral.end + 2]
            if not (is_dashed or is_change or any(map(other.wording.has, other.words.below_zero))):
                yield Span(sign.start(), numeral.end), span_of(twin)


def _is_version(numeral: Numeral, side: Side) -> bool:
    """It follows "version" or a name, as in "Python 3.10", and has no unit."""
    before = side.plain[max(numeral.start - 24, 0) : numeral.start]
    is_measure = numeral.unscaled or side.measure(numeral)[0] or side.is_percentage(numeral)
    return bool(_VERSION.search(before)) and not is_measure and not side.is_late(numeral)


def _changed_versions(source: Side, output: Side) -> Iterator[tuple[Span, Span]]:
    for numeral in source.in_digits[:MOST_EXAMINED]:
        if "." in (text := source.written(numeral)) and (
            twin := output.values.get(numeral.values[0])
        ):
            theirs = output.written(twin).replace(",", ".")
            is_zero_lost = text != theirs and text.rstrip("0") == theirs.rstrip("0")
            if is_zero_lost and text not in output.plain and _is_version(numeral, source):
                yield span_of(numeral), span_of(twin)


def _hours(side: Side) -> Iterator[tuple[tuple[int, int], Span]]:
    """The times whose half of the day is beyond doubt, on the 24-hour clock."""
    for numeral in side.in_digits[:MOST_EXAMINED]:
        hour, minute = numeral.clock or (int(min(numeral.size, 99)), 0)
        half = _HALF_OF_DAY.match(side.plain, numeral.end)
        if half and hour <= 12 and (half[1] != "am" or side.language.common_code == "en"):
            hour = hour % 12 + 12 * (half[1][0] in "pP")
            yield (hour, minute), Span(numeral.start, half.end())
        elif 12 < hour < 24 and ":" in side.written(numeral):
            yield (hour, minute), span_of(numeral)


def _changed_halves(source: Side, output: Side) -> Iterator[tuple[Span, Span]]:
    ours = dict(_hours(source))
    theirs = dict(_hours(output)) if ours else {}
    for (hour, minute), span in ours.items():
        twin = (hour + 12) % 24, minute
        if twin in theirs and twin not in ours and (hour, minute) not in theirs:
            yield span, theirs[twin]


def _swapped_dates(own: Side, other: Side) -> Iterator[tuple[Span, Span]]:
    """A date in digits whose day is the month that the other text names."""
    months = {n.values[0]: n for n in other.numerals if n.form is Form.MONTH}
    for date in own.in_digits[:MOST_EXAMINED] if months else ():
        if len(date.parts) == 3 and dates.writes_day_first(own.language):
            day, month, _ = date.parts
            if day in months and month not in months and month <= 12 and month in other.values:
                both = months[day], other.values[month]
                yield span_of(date), Span(min(n.start for n in both), max(n.end for n in both))


def faults(pair: Pair, source: Side, output: Side) -> Iterator[Fault]:
    def fault(before: Span, after: Span, reason: str) -> Fault:
        message = f"{pair.source.quote(before)} became {pair.output.quote(after)}, {reason}."
        return Fault(message, before, after)

    for before, after in _lost_signs(source, output):
        yield fault(before, after, "without its sign")
    for after, before in _lost_signs(output, source):
        yield fault(before, after, "with a minus sign")
    for before, after in _changed_versions(source, output):
        yield fault(before, after, "which is another version")
    for before, after in _changed_halves(source, output):
        yield fault(before, after, "which is 12 hours off")
    named_in_source = ((before, after) for after, before in _swapped_dates(output, source))
    for before, after in (*_swapped_dates(source, output), *named_in_source):
        yield fault(before, after, "with the day and the month swapped")
