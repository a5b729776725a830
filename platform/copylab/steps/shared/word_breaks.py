"""Tokenizers for steps, and text that was stored before its script was split into words.

Such text keeps its tokens, in which a whole clause of Chinese may be one token. What is compared
with it must be tokenised in the same way.
"""

import logging
from functools import lru_cache
from importlib import metadata
from pathlib import Path

from copylab.languages.language import WORD_BREAKER, Language
from copylab.model.records import Result
from copylab.steps.base import AnyStep
from copylab.store import lineage, runs
from copylab.store.database import Database
from copylab.text.tokenizing import Tokenizer

log = logging.getLogger(__name__)

_REMEDIES = {
    "corpus": "Import the text again with --replace.",
    "selection": "Import its pool again with --replace, and select again.",
    "system": "Import its training data again with --replace, and train it again.",
    "translation": "Import its corpus again with --replace, and make the translation again.",
}


def _unspaced(result: Result) -> list[str]:
    return [tag for tag in result.langs.split("-") if not Language.of(tag).has_spaces]


def is_unsplit(db: Database, result: Result) -> bool:
    """Whether it is, or was made from, text without spaces that was not split into words."""
    if not _unspaced(result):
        return False
    made_from = [one for one in lineage.inputs_of(db, result) if one.kind != "system"]
    is_output = result.kind == "translation" and result.target_language in _unspaced(result)
    if is_output or (result.kind == "corpus" and not made_from):
        run = runs.numbered(db, result.run)
        if WORD_BREAKER not in run.libraries and not run.parameters.get("tokenized"):
            return True
    return any(is_unsplit(db, one) for one in made_from)


def tokenizer(
    step: AnyStep, language: str, *, like: Result | None = None, tokenized: bool = False
) -> Tokenizer:
    """A tokenizer whose tokens compare with those of `like`. Its libraries enter the reuse key."""
    if tokenized or Language.of(language).has_spaces or (like and is_unsplit(step.db, like)):
        return Tokenizer(language, tokenized, breaks_words=False)
    step.programs[WORD_BREAKER] = metadata.version(WORD_BREAKER)
    return Tokenizer(language)


def warn_of_unsplit(step: AnyStep) -> None:
    """For a step whose figures count words. Call it once the step has read its named inputs."""
    for result in step.inputs.values():
        if result.kind in _REMEDIES:
            warn_if_unsplit(step.db, result)


def warn_if_unsplit(db: Database, result: Result) -> None:
    if is_unsplit(db, result):
        _warn_once(db.folder.root, result.run, result.kind, result.name)


@lru_cache(256)  # since one command runs several steps on the same text
def _warn_once(lab: Path, run: int, kind: str, name: str) -> None:
    log.warning(
        "The %s %r is from a copylab that did not split its script into words, so figures that "
        "count its words are wrong. %s",
        kind,
        name,
        _REMEDIES[kind],
    )
