"""Matching the language tags in an XML file to the languages of a corpus."""

import logging
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from copylab.corpus.headings import language_named
from copylab.errors import LabError, some
from copylab.languages.language import Language

log = logging.getLogger(__name__)

_PLACEHOLDERS = {"", "any", "und", "src", "tgt", "trg"}


@lru_cache(1024)
def tagged(tag: str) -> Language | None:
    """The language of a tag or a name. An invented region, as in Trados's es-EM, is ignored."""
    if (tag := tag.strip()).casefold() in _PLACEHOLDERS:
        return None
    return language_named(tag) or Language.read(re.sub(r"[-_][A-Za-z]{2}$", "", tag))


def listed(languages: Iterable[Language]) -> str:
    return some(sorted({language.bcp47 for language in languages}), 12)


def accepted(
    path: Path, wanted: Language, held: Iterable[Language | None], sides: Collection[Language] = ()
) -> set[Language]:
    """Those of a file's languages that count as `wanted`. They never differ in script.

    `sides` are the corpus's languages: in pt_BR-pt_PT, neither side may take the other's text.
    """
    fitting = {
        one for one in held if one and wanted.fits(one) and (one == wanted or one not in sides)
    }
    if len({one.script for one in fitting}) > 1:
        if not wanted.states_script:
            choices = " or ".join(sorted({f"{wanted.code}_{one.script}" for one in fitting}))
            raise LabError(
                f"{path} has {wanted} in more than one script: {listed(fitting)}. Which do you "
                f"want? Write {choices} in the corpus's --langs."
            )
        fitting = {one for one in fitting if one.script == wanted.script}
    in_region = {one for one in fitting if one.region in (None, wanted.region)}
    return in_region if wanted.region and in_region else fitting


def warn_of_varieties(path: Path, wanted: Language, taken: Collection[Language]) -> None:
    """Say so if the text that was taken mixes regions, or is not quite what --langs names."""
    regional = sorted((one for one in taken if one.region), key=str)
    regions = {one.region for one in regional}
    scripts = sorted({one.script for one in taken if one.states_script} - {wanted.script})
    if scripts:
        advice = f"Write {wanted.code}_{scripts[0]} in --langs, so that models get that script."
    elif wanted.region and regions - {wanted.region}:
        advice = f"The file has no {wanted.bcp47}."
    elif len(regions) > 1:
        advice = f"To take only one region, write it in --langs, as in {regional[0]}."
    else:
        return
    log.warning("%s: took %s as %s. %s", path, listed(taken), wanted, advice)
