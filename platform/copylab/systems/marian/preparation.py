"""Before training: learning truecasers, subwords and a vocabulary, and writing Marian's files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from copylab.pairs import SIDES, Segment
from copylab.systems.marian import vocabulary
from copylab.systems.marian.pipeline import Pipeline
from copylab.systems.marian.setup import Setup, SideSetup
from copylab.text.casing import Truecaser
from copylab.text.subwords import MARKER, Bpe, learn_codes

Pair = tuple[Segment, Segment]
# Reads a corpus through once more. It is given the name of the task, for showing progress.
Reader = Callable[[str], Iterable[Pair]]

MODEL = "model.npz"
_CODES, _VOCABULARY = "bpe.codes", "vocabulary.txt"


@dataclass
class Encoded:
    """What became of a corpus's pairs."""

    used: int = 0
    empty: int = 0
    too_long: int = 0


def _complete(pairs: Iterable[Pair]) -> Iterator[Pair]:
    return (pair for pair in pairs if pair[0].tokens and pair[1].tokens)


def learn_preprocessing(
    read: Reader, languages: tuple[str, str], merges: int, casing: str, folder: Path
) -> Setup:
    """A truecaser a side, then one set of BPE codes and one vocabulary for both."""
    sides = []
    for index, side in enumerate(SIDES):
        pairs = _complete(read(f"Learning the {side}'s casing"))
        truecaser = Truecaser.learn((pair[index].tokens for pair in pairs), languages[index])
        truecaser.save(folder / f"{side}.truecaser")
        sides.append(SideSetup(languages[index], _VOCABULARY, f"{side}.truecaser"))
    setup = Setup(sides[0], sides[1], models=[MODEL], architecture=None, casing=casing)

    words: Counter[str] = Counter()
    source, target = (Pipeline(folder, setup, side) for side in sides)
    for pair in _complete(read("Learning subwords")):
        words.update(source.words(pair[0]))
        words.update(target.words(pair[1]))
    learn_codes(words, merges, folder / _CODES)
    vocabulary.write(folder / _VOCABULARY, _subwords(words, Bpe(folder / _CODES)))
    return replace(setup, bpe=_CODES)


def _subwords(words: Counter[str], bpe: Bpe) -> list[str]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for subword in bpe([word]):
            counts[subword] += count
    # With each character both inside a word and at its end, any word of them can be spelt.
    for character in sorted({character for word in words for character in word}):
        counts.update({character: 0, character + MARKER: 0})
    return [subword for subword, _ in counts.most_common()]


def encode(
    pairs: Iterable[Pair], folder: Path, setup: Setup, stem: Path, max_length: int
) -> Encoded:
    """Write `stem.source` and `stem.target` in subwords, and `stem.reference` as it was read.

    Pairs are left out here, not by Marian, so that they are counted and nothing can shift.
    """
    source, target = Pipeline(folder, setup, setup.source), Pipeline(folder, setup, setup.target)
    encoded = Encoded()
    with (
        stem.with_suffix(".source").open("w", encoding="utf-8") as sources,
        stem.with_suffix(".target").open("w", encoding="utf-8") as targets,
        stem.with_suffix(".reference").open("w", encoding="utf-8") as references,
    ):
        for pair in pairs:
            sides = source.encode(pair[0]), target.encode(pair[1])
            if not all(sides):
                encoded.empty += 1
            elif max(map(len, sides)) >= max_length:  # Marian counts the end-of-sentence
                encoded.too_long += 1
            else:
                encoded.used += 1
                sources.write(" ".join(sides[0]) + "\n")
                targets.write(" ".join(sides[1]) + "\n")
                references.write(" ".join(pair[1].text.split()) + "\n")
    return encoded
