"""Words as Moses reads them, and the lines that it writes."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from copylab.errors import LabError
from copylab.systems.interface import Hypothesis

COPIED = "<copied>"  # which Moses is asked to put before an unknown word

_NAMES = {"&": "amp", "<": "lt", ">": "gt", "'": "apos", '"': "quot"}
_NAMED = {name: character for character, name in _NAMES.items()}
# Moses drops the word *EPS*, and its lexical tables have NULL for no word.
_MARKUP = r"[|<>\[\]\x00-\x20]|^\*(?=EPS\*$)"
_USUAL = re.compile(rf"""{_MARKUP}|[&'"]|^N(?=ULL$)""")
_NEEDED = re.compile(rf"{_MARKUP}|&(?=#?\w+;)")
_ENTITY = re.compile(rf"&(?:({'|'.join(_NAMED)})|#([0-9]{{1,3}}));")
_LABEL = re.compile(r"(?<!\S)(\S+)=")
_FIELD = " ||| "


def escape(word: str, usual: bool = True) -> str:
    """Escape as Moses's tokeniser does. Without `usual`, escape only what breaks the decoder."""
    pattern = _USUAL if usual else _NEEDED
    return pattern.sub(lambda found: f"&{_NAMES.get(found[0]) or f'#{ord(found[0])}'};", word)


def unescape(word: str) -> str:
    return _ENTITY.sub(lambda found: _NAMED.get(found[1]) or chr(int(found[2])), word)


def labelled(text: str) -> dict[str, float]:
    """From `LM0= -9 TM0= 1 2`, the values of LM0, TM0.1 and TM0.2."""
    values, (_, *parts) = {}, _LABEL.split(text)
    for name, listed in zip(parts[::2], parts[1::2], strict=True):
        numbers = listed.split()
        for at, number in enumerate(numbers, 1):
            values[f"{name}.{at}" if len(numbers) > 1 else name] = float(number)
    return values


def _links(alignment: str, words: int, unknown: Sequence[int]) -> list[int]:
    """Link each word to its first source word. An unaligned word takes a neighbour's link."""
    pairs = (point.split("-") for point in alignment.split())
    points = sorted((int(target), int(source)) for source, target in pairs)
    # An unknown word has its link even where the table has none.
    if words > len(unknown) and all(target in unknown for target, _ in points):
        raise LabError("Moses gave no word links. Its phrase table must have word alignments.")
    return [points[min(bisect_left(points, (at,)), len(points) - 1)][1] for at in range(words)]


def _hypothesis(text: str, features: list[float], alignment: str) -> Hypothesis:
    marked = [word for word in text.split(" ") if word]
    unknown = [at for at, word in enumerate(marked) if word.startswith(COPIED)]
    words = [unescape(word.removeprefix(COPIED)) for word in marked]
    return Hypothesis(words, features, _links(alignment, len(words), unknown), unknown)


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise LabError(f"Moses wrote a line that is no translation with links ({error}).") from None


def best(lines: Iterable[str]) -> Iterator[list[Hypothesis]]:
    """Parse the output of -print-alignment-info."""
    for line in lines:
        text, _, alignment = line.rstrip("\n").partition(_FIELD.lstrip())
        with _understood():
            found = _hypothesis(text, [], alignment)
        yield [found]


def lists(lines: Iterable[str], features: Sequence[str]) -> Iterator[list[Hypothesis]]:
    """Parse the output of -n-best-list, with -print-alignment-info-in-n-best."""
    entries = (line.split(_FIELD) for line in lines)
    for _, of_a_sentence in groupby(entries, lambda fields: fields[0]):
        found = []
        with _understood():
            for _, text, scores, _, links in of_a_sentence:
                values = labelled(scores)
                found.append(_hypothesis(text, [values.get(name, 0) for name in features], links))
        yield found
