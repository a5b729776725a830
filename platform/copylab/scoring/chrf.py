"""The statistics of chrF, over characters with spaces left out, and of chrF++, which adds words."""

import string
from collections.abc import Sequence

import numpy as np

from copylab.arrays.ragged import Array, Ragged
from copylab.scoring import formulas
from copylab.scoring.tokens import numbered, overlap

CHARACTER_ORDER, WORD_ORDER = 6, 2

References = Sequence[Sequence[str]]  # one list of segments a reference


def sentence_chrf(outputs: Sequence[str], references: References) -> Array:
    return formulas.chrf(_best(_of_characters(outputs, references)))


def statistics(outputs: Sequence[str], references: References) -> tuple[Array, Array]:
    """Of chrF and of chrF++, each against the reference that scores best."""
    characters = _of_characters(outputs, references)
    output, *others = numbered(map(_words, texts) for texts in (outputs, *references))
    words = np.array([overlap(output, reference, WORD_ORDER) for reference in others])
    return _best(characters), _best(np.concatenate([characters, words], axis=-1))


def _of_characters(outputs: Sequence[str], references: References) -> Array:
    output = _characters(outputs)
    return np.array([overlap(output, _characters(texts), CHARACTER_ORDER) for texts in references])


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
    """One mark is split off each word: its last character, or else its first."""
    words: list[str] = []
    for word in text.split():
        if word[-1] in string.punctuation and len(word) > 1:
            words += word[:-1], word[-1]
        elif word[0] in string.punctuation and len(word) > 1:
            words += word[0], word[1:]
        else:
            words.append(word)
    return words
