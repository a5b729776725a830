"""A small parallel corpus in hundreds of languages: the phrases of CLDR."""

from functools import cache
from typing import NamedTuple

import icu


class Phrases(NamedTuple):
    """They are in the same order in every language. One that CLDR lacks is a code, or English."""

    units: list[str]  # such as "hours"
    dates: list[str]  # such as "next week"
    countries: list[str]


@cache
def phrases(code: str) -> Phrases:
    locale, unit, direction = icu.Locale(code), icu.UDateAbsoluteUnit, icu.UDateDirection
    measures = icu.MeasureFormat(locale, icu.UMeasureFormatWidth.WIDE)
    dates = icu.RelativeDateTimeFormatter(locale)
    return Phrases(
        [
            measures.formatMeasure(icu.Measure(5, measure)).replace("5", "").strip()
            for quantity in ("duration", "length", "mass")
            for measure in icu.MeasureUnit.getAvailable(quantity)
        ],
        [
            dates.format(when, period)
            for when in (direction.LAST, direction.THIS, direction.NEXT)
            for period in (unit.DAY, unit.WEEK, unit.MONTH, unit.YEAR, unit.FRIDAY, unit.SUNDAY)
        ],
        [icu.Locale("", each).getDisplayCountry(locale) for each in icu.Locale.getISOCountries()],
    )
