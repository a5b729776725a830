"""What a reader of a corpus's scores should know about its language and its references."""

import logging
from functools import lru_cache
from pathlib import Path

from copylab.errors import counted
from copylab.languages.language import Language
from copylab.model.records import Result
from copylab.scoring import tokenizers
from copylab.store import lineage
from copylab.store.database import Database
from copylab.store.scores import ReferenceCounts
from copylab_schemas.summaries.corpus import CorpusSummary
from copylab_schemas.summaries.scores import DEFAULT_TITLES, Signatures

log = logging.getLogger(__name__)


def _wordless(corpus: Result, tokenize: str | None) -> list[str]:
    if corpus.tokenized or not corpus.references or corpus.target_language is None:
        return []
    return tokenizers.wordless_metrics(Language.of(corpus.target_language), tokenize)


def described(corpus: Result, tokenize: str | None) -> Signatures:
    wordless = _wordless(corpus, tokenize)
    return {"wordless_metrics": wordless} if wordless else {}


def _was_repaired(db: Database, corpus: Result) -> bool:
    parts = (one for one in lineage.inputs_of(db, corpus) if one.kind in ("corpus", "selection"))
    marked = corpus.summary_as(CorpusSummary).get("blanks_are_missing", False)
    return marked or any(_was_repaired(db, part) for part in parts)


def warn(db: Database, corpus: Result, counts: ReferenceCounts, tokenize: str | None) -> None:
    messages = []
    if wordless := _wordless(corpus, tokenize):
        titles = " and ".join(DEFAULT_TITLES[name] for name in wordless)
        verb = "mean" if len(wordless) > 1 else "means"
        by_characters = ", or BLEU with --tokenize char" * ("bleu" in wordless)
        messages.append(
            f"{corpus.target_language} has no spaces between words, so word-based {titles} {verb} "
            f"little. Use chrF{by_characters}."
        )
    if counts.empty_lines:
        messages.append(
            f"{corpus.name!r} has {counted(counts.empty_lines, 'line')} without any reference "
            "text. As in sacrebleu, such a line is scored against an empty reference. To leave "
            "these lines out, remove them from the test set and the outputs."
        )
    if counts.missing and _was_repaired(db, corpus):
        messages.append(
            f"An earlier copylab stored missing and empty references alike. In {corpus.name!r}, "
            "they are all taken as missing. To be sure, import its file again with --replace."
        )
    for message in messages:
        _warn_once(db.folder.root, corpus.id, message)


@lru_cache(256)  # since one command scores several translations of the corpus
def _warn_once(lab: Path, corpus: int, message: str) -> None:
    log.warning("%s", message)
