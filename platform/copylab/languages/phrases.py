"""A small parallel corpus in hundreds of languages: the phrases of CLDR."""

from functools import cache
from typing import NamedTuple

import icu

from copylab.languages.language import Language


class Phrases(NamedTuple):
    """They are in the same order in every language. One that CLDR lacks is a code, or English."""

    units: list[str]  # such as "hours"
    dates: list[str]  # such as "next week"
    countries: list[str]


def locale_of(language: Language) -> icu.Locale | None:
    """None if CLDR lacks it in its script. ICU would then use the user's own locale."""
    code, available = language.common_code, icu.Locale.getAvailableLocales()
    if (with_script := f"{code}_{language.script}") in available:
        return icu.Locale(with_script)
    is_usual = Language.of(code).script == language.script
    return icu.Locale(code) if code in available and is_usual else None


@cache
def phrases_of(language: Language) -> Phrases | None:
    """None if CLDR has too few."""
    locale = locale_of(language)
    if locale is None:
        return None
    found = phrases(locale.getName())
    in_english = set(found.dates) & set(phrases("en").dates)
    return found if len(in_english) < 5 or language.common_code == "en" else None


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
