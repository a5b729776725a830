"""A list of terms or key phrases, as `check --terms` and `suite phrases` read it."""

from collections.abc import Iterable
from typing import NamedTuple

from copylab.errors import LabError
from copylab.languages.normal_forms import nfc
from copylab.text.capacity import phrase_lines
from copylab.text.finding import Term


class Phrase(NamedTuple):
    term: str | None  # in the source. Without one, the reference says where the phrase belongs
    forms: tuple[str, ...]  # any of which is right


def plain(text: str) -> str:
    return " ".join(nfc(text).split())


def read(lines: Iterable[str], name: object) -> list[Phrase]:
    """Each line has a phrase, or a source term and its translations separated by tabs."""
    phrases: dict[tuple[str | None, str], list[str]] = {}
    for number, line in enumerate(phrase_lines(lines, name), 1):
        first, *others = map(plain, line.split("\t"))
        forms = list(filter(None, others))
        if forms and not first.strip("*"):
            raise LabError(f"{name}, line {number}: there is no source term before the tab.")
        if first:
            phrases.setdefault((first, "") if forms else (None, first), []).extend(forms or [first])
    if not phrases:
        raise LabError(f"{name} has no phrases. Give one per line.")
    return [Phrase(term, tuple(dict.fromkeys(forms))) for (term, _), forms in phrases.items()]


def source_term(text: str) -> Term:
    """It must be a whole word, or the start of one if it ends in *."""
    return Term(text.removesuffix("*"), open_end=text.endswith("*"))
