"""Checks of inputs that several steps share."""

import logging
from typing import Protocol

from copylab.errors import LabError
from copylab.languages.language import Language
from copylab.model.pairs import SIDES, SideName
from copylab.model.records import Result
from copylab_schemas.fields import check_name

log = logging.getLogger(__name__)


class InLanguages(Protocol):
    """A result, or one that an experiment plans to make."""

    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def langs(self) -> str: ...


def require_pairs(corpus: Result, purpose: str) -> tuple[str, str]:
    """Check that a corpus has a target side, and return its two languages."""
    if not corpus.references or corpus.target_language is None:
        raise LabError(
            f"{corpus.name!r} has no target side, which {purpose} needs. Import it with --target."
        )
    return corpus.source_language, corpus.target_language


def require_fit(corpus: InLanguages, other: InLanguages, *, source_only: bool = False) -> None:
    """The source languages must agree, and so must the target languages if both have one."""
    ours, theirs = (list(map(Language.of, one.langs.split("-"))) for one in (corpus, other))
    pairs = list(zip(ours, theirs, strict=False))[: 1 if source_only else 2]
    if all(one.fits(another) for one, another in pairs):
        if any(one != another and one.script != another.script for one, another in pairs):
            log.warning(
                "The scripts may differ: %s %r is %s, and %r is %s.",
                *(other.kind, other.name, other.langs, corpus.name, corpus.langs),
            )
        return
    swapped = len(ours) == 2 and ours[1].fits(theirs[0]) and not ours[0].fits(theirs[0])
    hint = f" Swap its sides with `copylab corpus reverse NAME {corpus.name}`." if swapped else ""
    raise LabError(
        f"The languages do not fit: {other.kind} {other.name!r} is {other.langs}, but "
        f"{corpus.name!r} is {corpus.langs}.{hint}"
    )


def default_name(name: str) -> str:
    try:
        return check_name(name)
    except ValueError as error:
        raise LabError(
            f"{name!r} cannot be the result's name: {error}. Give one with --name."
        ) from None


def system_name(corpus: str, system: str) -> str:
    """Name the translation that holds the outputs of one system in an imported file."""
    return default_name(f"{corpus}.{system}")


def language_of(corpus: Result, side: SideName) -> str:
    return corpus.source_language if side == "source" else require_pairs(corpus, "--side target")[1]


def require_same_tags(tagger: str, other_tagger: str, corpus: Result, other: Result) -> None:
    if (tagger == "shapes") != (other_tagger == "shapes"):
        plain, tagged = (corpus, other) if tagger == "shapes" else (other, corpus)
        raise LabError(
            f"{tagged.name!r} has tags, but {plain.name!r} has only word shapes. Tag both in the "
            "same way with `copylab corpus tag`."
        )


def side_in(corpus: Result, language: str) -> SideName | None:
    """The side in a language. If both fit, as in pt_BR-pt_PT, it is the closer one."""
    sides = [Language.of(tag) for tag in corpus.langs.split("-")[: 1 + bool(corpus.references)]]
    closest = Language.of(language).closest(sides)
    return SIDES[sides.index(closest[0])] if closest else None
