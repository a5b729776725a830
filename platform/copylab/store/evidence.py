"""What the training data shows about a word: its counts, translations and example pairs."""

from collections.abc import Sequence

import numpy as np

from copylab.store import corpora
from copylab.store.annotated import Annotated
from copylab.store.words import NOTABLE_SHARE, TRANSLATIONS
from copylab.text.lexicon import Lexicon
from copylab_schemas.summaries.copies import ExamplePair, WordEvidence

_READABLE_TOKENS = 10  # the example is the pair nearest to this length


def evidence(words: Sequence[str], train: Annotated, lexicon: Lexicon) -> list[WordEvidence]:
    examples = _example_lines(words, train)
    counts = train.counts(words)
    unlabelled = {w for w in words if not counts[w].seen or not train.eligible[train.ids[w]]}

    def usual(word: str) -> dict[str, float]:
        best = list(lexicon.translations(word).items())[:TRANSLATIONS]
        return {text: share for text, share in best if share >= NOTABLE_SHARE}

    def example(word: str, copied: bool) -> ExamplePair | None:
        if (word, copied) not in examples or word in unlabelled:
            return None
        line = examples[word, copied]
        source, target = corpora.read_range(train.db, train.corpus, "source, target", line, line)
        return {"line": line, "source": source[0].as_py(), "target": target[0].as_py()}

    return [
        {
            "seen": counts[word].seen,
            "copied": counts[word].copied,
            "rate": None if word in unlabelled else counts[word].copied / counts[word].seen,
            "translations": usual(word),
            "copied_in": example(word, True),
            "not_copied_in": example(word, False),
        }
        for word in words
    ]


def _example_lines(words: Sequence[str], train: Annotated) -> dict[tuple[str, bool], int]:
    wanted = [train.ids[word] for word in words if word in train.ids]
    best: dict[tuple[str, bool], tuple[int, int]] = {}
    first = 1
    for text in train.texts("Looking for evidence") if wanted else ():
        at = np.flatnonzero(np.isin(text.ids.values, wanted))
        lines = np.searchsorted(text.ids.offsets, at, side="right") - 1
        distances = np.abs(text.ids.lengths[lines] - _READABLE_TOKENS)
        order = np.argsort(distances, kind="stable")
        word_and_label = text.ids.values[at] * 2 + text.copied[at]
        for nearest in order[np.unique(word_and_label[order], return_index=True)[1]]:
            key = train.vocabulary[text.ids.values[at[nearest]]], bool(text.copied[at[nearest]])
            found = int(distances[nearest]), first + int(lines[nearest])
            best[key] = min(found, best.get(key, found))
        first += len(text)
    return {key: line for key, (_, line) in best.items()}
