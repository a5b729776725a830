"""How often a context or a word must occur to be studied.

The paper's thresholds suit millions of pairs. With r = min(1, pairs / 8 million), the default
multiplies occurrence counts by r and counts of distinct words by √r, but never goes below _FLOORS.
"""

import math
from typing import NamedTuple

_PAPER_PAIRS = 8_000_000


class Thresholds(NamedTuple):
    min_seen: int  # a context, before a proper noun
    min_seen_other: int  # a context, before any other tag
    min_types: int  # distinct words after a context
    min_observed: int  # a word


_PAPER, _FLOORS = Thresholds(1_000, 500, 150, 1_000), Thresholds(20, 20, 10, 10)


def thresholds(preset: str, pairs: int) -> Thresholds:
    r = 1.0 if preset == "paper" else min(1.0, pairs / _PAPER_PAIRS)
    scaled = zip(_PAPER, (r, r, math.sqrt(r), r), _FLOORS, strict=True)
    return Thresholds(*(max(math.ceil(round(n * by, 6)), floor) for n, by, floor in scaled))
