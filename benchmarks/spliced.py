"""Large corpora, made by joining the first half of one real sentence to the second of another."""

import gzip
import random
from collections.abc import Callable, Iterator
from pathlib import Path

Split = Callable[[str], list[str]]

_PROSE = ("europarl", "news", "news-commentary", "mixed")


def halves(data: Path, language: str, split: Split) -> list[tuple[str, str]]:
    found = []
    for name in _PROSE:
        with gzip.open(data / f"en-de/train/{name}.{language}.gz", "rb") as file:
            for line in file:
                words = split(line.decode())
                middle = len(words) // 2
                found.append((" ".join(words[:middle]), " ".join(words[middle:])))
    return found


def spliced(data: Path, language: str, count: int, split: Split = str.split) -> Iterator[str]:
    """Each language gets the same draws, so that the lines of two make pairs."""
    parts, chance = halves(data, language, split), random.Random(1)
    for _ in range(count):
        yield f"{chance.choice(parts)[0]} {chance.choice(parts)[1]}"
