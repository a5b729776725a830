"""What CLDR knows of a language's months, times of day and calendars."""

from functools import cache, lru_cache

import icu

from copylab.languages import cldr
from copylab.languages.language import Language
from copylab.languages.spelling import bare

_MILLISECONDS_A_YEAR = 365.2425 * 86_400_000
# By script. PyICU gives only a locale's first calendar, such as the Buddhist one for Thai.
_SECOND_CALENDAR = {
    "Arab": "islamic",
    "Ethi": "ethiopic",
    "Hant": "roc",
    "Hebr": "hebrew",
    "Jpan": "japanese",
}
_FEW_REGIONS = 40  # English has over 100 regional locales, with the same months


@cache
def months(language: Language) -> dict[str, int]:
    """The number of each month's names and abbreviations. Names that hold a number are left out."""
    names = {}
    for locale in cldr.regional_locales(language)[:_FEW_REGIONS]:
        for keys, name in cldr.entries(locale, "calendar/gregorian/monthNames"):
            if keys[1] != "narrow" and not any(map(str.isnumeric, name)):
                # Some names come with a preposition, as the Catalan "de març" and "d’abril" do.
                names[bare(max(name.replace("’", " ").split(), key=len).strip("."))] = keys[-1]
    return {name: int(at) + 1 for name, at in names.items()}


@cache
def late_hours(language: Language) -> frozenset[str]:
    """Words that put an hour after noon, such as "PM" and "evening"."""
    names = {"pm", "p.m"}
    for keys, name in cldr.entries(cldr.locale_of(language), "calendar/gregorian/dayPeriod"):
        if keys[1] != "narrow" and not keys[-1].startswith(("morning", "am")) and "AM" not in name:
            names.add(bare(max(name.split(), key=len)))
    return frozenset(names)


@cache
def _calendars(language: Language) -> set[str]:
    locale = icu.Locale(cldr.locale_of(language))
    usual = icu.Calendar.createInstance(locale).getType()
    return {usual, _SECOND_CALENDAR.get(language.script, usual)} - {"gregorian"}


@lru_cache(4096)
def local_years(year: int, language: Language) -> frozenset[int]:
    """A Gregorian year in the other calendars of a language's country: 2019 is 2562 in Thai."""
    years = set()
    for name in _calendars(language):
        calendar = icu.Calendar.createInstance(icu.Locale(f"en@calendar={name}"))
        for part in (0.01, 0.5, 0.99):
            calendar.setTime((year - 1970 + part) * _MILLISECONDS_A_YEAR / 1000)
            years.add(calendar.get(icu.UCalendarDateFields.YEAR))
    return frozenset(years)
