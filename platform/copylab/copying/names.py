"""Name recall: the share of the source's names that the output has, in any form.

Copy recall counts only exact copies, so it is low for a good translation into Finnish or Russian.
Here a name is also carried over if it is inflected, compounded or transliterated, or if it is a
place that the target language has its own name for. The `name` check decides all of that.
"""

from collections.abc import Iterator
from itertools import islice

from copylab.checks.name import mentions
from copylab.checks.name.check import NameCheck
from copylab.checks.name.counterparts import MOST_NAMES, Side, most_names
from copylab.checks.name.likelihood import Kept
from copylab.checks.name.mentions import Name
from copylab.checks.text import Text, source_text
from copylab.copying.literals import Literal
from copylab.languages import sounds
from copylab.languages.caches import text_cache
from copylab.languages.language import Language

KIND = "name"
LIBRARIES = NameCheck.libraries


def _units(name: Name) -> list[Name]:
    """A place counts once. Of any other name, each word counts, but titles do not."""
    if name.place:
        return [name]
    return [name.only(word, Kept.LIKELY) for word in name.core]


@text_cache(1 << 12, lambda source: len(source.text))
def _sought(source: Text) -> list[list[Name]]:
    """The units of each name. All systems of a test set have the same sources."""
    names = islice(mentions.names(source), MOST_NAMES)
    return [_units(name) if name.sureness >= Kept.LIKELY else [] for name in names]


class CarriedNames:
    def __init__(self, source_language: str, target_language: str | None) -> None:
        self._languages = (
            Language.of(source_language),
            Language.of(target_language or source_language),
        )

    def __call__(self, given: str, written: str) -> Iterator[Literal]:
        output = Side(Text(written, self._languages[1]))
        names = _sought(source_text(given, self._languages[0]))
        for units in names[: most_names(output.text)]:
            for unit in units:
                near, _ = output.limits(unit)
                if near < sounds.FAR:  # or else we do not know what the output would call it
                    found = output.distance_to(unit) <= near
                    yield Literal(KIND, unit.text.at(unit.span), found)
