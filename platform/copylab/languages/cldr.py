"""Reading CLDR's tables, as ICU holds them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import icu

from copylab.languages.language import Language

_TABLE, _ARRAY = icu.UResType.TABLE, icu.UResType.ARRAY
Entry = tuple[tuple[str, ...], str]  # a string, with the keys that lead to it


@cache
def locale_of(language: Language) -> str:
    """ICU's name for the language in its script, or "root" if ICU has no data for that."""
    code = "zh" if language.is_chinese else language.common_code
    known = icu.Locale.getAvailableLocales()
    for name in (f"{code}_{language.script}", code):
        usual = Language.of(name).script
        if name in known and (usual == language.script or language.is_cjk_unspaced):
            regional = f"{name}_{language.region}"
            return regional if regional in known else name
    return "root"


@cache
def regional_locales(language: Language) -> tuple[str, ...]:
    """The locales that a text may follow: for `es`, those of Spain, Mexico and so on."""
    name = locale_of(language)
    known = sorted(icu.Locale.getAvailableLocales())
    return (name, *(other for other in known if other.rpartition("_")[0] == name))


def _walk(bundle: icu.ResourceBundle, keys: tuple[str, ...]) -> Iterator[Entry]:
    sort = bundle.getType()
    if sort == icu.UResType.STRING:
        yield keys, bundle.getString()
    elif sort in (_TABLE, _ARRAY):
        for at in range(bundle.getSize()):
            with suppress(icu.ICUError):  # an alias may lead nowhere
                child = bundle.get(at)
                yield from _walk(child, (*keys, child.getKey() if sort == _TABLE else str(at)))


def entries(locale: str, path: str, package: str = "") -> Iterator[Entry]:
    """Every string under a path, in the locale and in the locales whose names it extends."""
    while locale:
        try:
            bundle = icu.ResourceBundle(package and f"ICUDATA-{package}", icu.Locale(locale))
            for key in path.split("/"):
                bundle = bundle.get(key)
        except icu.ICUError:
            pass  # a locale has only what differs from its parent
        else:
            yield from _walk(bundle, ())
        locale = locale.rpartition("_")[0]
