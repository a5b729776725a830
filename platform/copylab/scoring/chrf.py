"""The statistics of chrF, over characters with spaces left out, and of chrF++, which adds words."""

import re
import string
from collections.abc import Sequence
from itertools import chain

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.languages.caches import text_cache
from copylab.scoring import formulas
from copylab.scoring.metric import Batch
from copylab.scoring.references import References, filled
from copylab.scoring.tokens import against, overlap

CHARACTER_ORDER = 6
PART_LINES = 500

_MARK = f"[{re.escape(string.punctuation)}]"
# A word up to its final mark, or else its initial mark, or else all of it.
_WORD = re.compile(rf"\S+(?={_MARK}(?!\S))|(?<!\S){_MARK}|\S+")


def sentence_chrf(outputs: Sequence[str], references: References) -> Array:
    return formulas.chrf(_best(_character_overlap(outputs, references)))


def statistics(batch: Batch, word_order: int) -> Array:
    """Each sentence is counted against the reference that gives it the best score."""
    characters = _character_overlap(batch.outputs, batch.references)
    if not word_order:
        return _best(characters)
    output, *others = against(_words, batch.outputs, filled(batch.references))
    words = np.array([overlap(output, reference, word_order) for reference in others])
    return _best(np.concatenate([characters, words], axis=-1))


def _character_overlap(outputs: Sequence[str], references: References) -> Array:
    columns = outputs, *filled(references)
    parts = (
        _part_overlap(tuple(tuple(texts[at : at + PART_LINES]) for texts in columns))
        for at in range(0, len(outputs) or 1, PART_LINES)
    )
    return np.concatenate([*parts], axis=1)


@text_cache(64, lambda columns: sum(map(len, chain(*columns))), most=16_000_000)
def _part_overlap(columns: tuple[tuple[str, ...], ...]) -> Array:
    """Storing an output, chrF and chrF++ all need these counts, so recent ones are kept."""
    output, *others = map(_characters, columns)
    return np.array([overlap(output, other, CHARACTER_ORDER) for other in others])


def _best(by_reference: Array) -> Array:
    best: Array = by_reference[
        formulas.chrf(by_reference).argmax(axis=0), np.arange(by_reference.shape[1])
    ]
    best[:, 0::3] *= best[:, 1::3] > 0  # an order that the reference lacks costs no precision
    return best


def _characters(texts: Sequence[str]) -> Ragged:
    bare = ["".join(text.split()) for text in texts]
    codes = np.frombuffer("".join(bare).encode("utf-32-le", "surrogatepass"), np.int32)
    return Ragged.from_lengths(codes, np.fromiter(map(len, bare), np.int64))


def _words(text: str) -> list[str]:
    """Split one punctuation mark off each word: its last character, or else its first."""
    return _WORD.findall(text)
