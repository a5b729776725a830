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
def months(language: Language) -> dict[str, tuple[int, ...]]:
    """The number of each month's names and abbreviations. Names that hold a number are left out."""
    names: dict[str, set[int]] = {}
    for locale in cldr.regional_locales(language)[:_FEW_REGIONS]:
        for keys, name in cldr.entries(locale, "calendar/gregorian/monthNames"):
            if keys[1] != "narrow" and not any(map(str.isnumeric, name)):
                # Some names come with a preposition, as the Catalan "de març" and "d’abril" do.
                word = bare(max(name.replace("’", " ").split(), key=len).strip("."))
                names.setdefault(word, set()).add(int(keys[-1]) + 1)
    return {name: tuple(sorted(numbers)) for name, numbers in names.items()}


@cache
def month_names(language: Language) -> dict[object, list[str]]:
    """By number. Abbreviations are left out, because other words begin with them."""
    names: dict[object, list[str]] = {}
    for name, numbers in months(language).items():
        for number in numbers if len(name) > 3 or not name.isascii() else ():
            names.setdefault(number, []).append(name)
    return names


@cache
def late_hours(language: Language) -> frozenset[str]:
    """Words that put an hour after noon, such as "PM" and "evening"."""
    names = {"pm", "p.m"}
    for keys, name in cldr.entries(cldr.locale_of(language), "calendar/gregorian/dayPeriod"):
        if keys[1] != "narrow" and not keys[-1].startswith(("morning", "am")) and "AM" not in name:
            names.add(bare(max(name.split(), key=len)))
    return frozenset(names)


@cache
def writes_day_first(language: Language) -> bool:
    """Whether 4.3.2021 is surely in March. Plain `en` may be American or British."""
    locale = icu.Locale(cldr.locale_of(language))
    form = icu.DateFormat.createDateInstance(icu.DateFormat.kShort, locale)
    return str(form.toPattern()).startswith("d")


@cache
def _calendars(language: Language) -> set[str]:
    locale = icu.Locale(cldr.locale_of(language))
    usual = icu.Calendar.createInstance(locale).getType()
    return {usual, _SECOND_CALENDAR.get(language.script, usual)} - {"gregorian"}


def _local_years(year: int, language: Language) -> frozenset[int]:
    """A Gregorian year in the other calendars of a language's country: 2019 is 2562 in Thai."""
    years = set()
    for name in _calendars(language):
        calendar = icu.Calendar.createInstance(icu.Locale(f"en@calendar={name}"))
        for part in (0.01, 0.5, 0.99):
            calendar.setTime((year - 1970 + part) * _MILLISECONDS_A_YEAR / 1000)
            years.add(calendar.get(icu.UCalendarDateFields.YEAR))
    return frozenset(years)


def is_year(value: int) -> bool:
    """Below 1000, only what may be a decade or a century counts: the 60s, the 500s."""
    step = 1 if value > 1000 else 100 if value >= 100 else 10
    return 0 < value < 2200 and value % step == 0


@lru_cache(4096)
def forms_of_year(year: int, language: Language) -> frozenset[int]:
    """How a language may write a year, or the decade or century that the year begins.

    The 1800s are the 19th century, and in Icelandic the 1960s are the 7th decade.
    """
    if not is_year(year):
        return frozenset()
    forms = {year % 100 or year // 100, *_local_years(year, language)} if year > 1000 else set()
    if year % 10 == 0:
        forms |= {0} if year > 1000 and year % 100 == 0 else set()  # the 00s
        forms |= {year // 100 + 1} if year > 99 else set()
        forms |= {year % 100 // 10 + 1} if language.common_code == "is" else set()
    return frozenset(forms)
