"""One score for a line, by which the likeliest hallucinations come first.

The cosine misses two sorts of hallucination. A loop keeps the source's meaning, and a copy of the
source has a cosine of 1. So the score is the cosine, less a penalty for each of these.
"""

from collections.abc import Iterable
from itertools import pairwise

from copylab.checks.interface import Pair
from copylab.checks.text import Text
from copylab.model.findings import Finding

_REPETITION = 0.3
_COPY = 0.5  # for an output that is all copied words
_SHORTEST_CONTENT_WORD = 4  # bytes, which leaves out most articles and particles


def adequacy(pair: Pair, findings: Iterable[Finding]) -> float | None:
    if pair.similarity is None:
        return None
    kinds = {finding.kind for finding in findings}
    # Repeats that are too few for a finding still make a hallucination likelier.
    penalty = max(0.0, _repeats(pair.output) - _repeats(pair.source))
    if "repetition" in kinds:
        penalty += _REPETITION
    if "untranslated" in kinds and (words := pair.output.folded_words):
        penalty += _COPY * len(words & pair.source.folded_words) / len(words)
    return pair.similarity - min(penalty, 1.0)


def _repeats(text: Text) -> float:
    """The share of its words that occurred before, plus that share of its bigrams."""
    words = [word.folded for word in text.words]
    content = [word for word in words if len(word.encode()) >= _SHORTEST_CONTENT_WORD]
    return sum(1 - len(set(units)) / len(units) for units in (content, [*pairwise(words)]) if units)
