"""How much more often to make the things that a probe found weak.

The weight of a context, class or casing is (its failure rate / the failure rate of all)². One that
the probe did not try has the weight 1.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

LEAST, MOST = 0.25, 4.0
_PRIOR = (
    10  # sentences at the overall rate are added to each group, so that a small one counts less
)


class Failures(NamedTuple):
    sentences: int
    failed: int


def tally(outcomes: Iterable[tuple[str | None, bool]]) -> dict[str, Failures]:
    """`outcomes` has each sentence's group, if any, and whether it failed."""
    counts = Counter(outcomes)
    return {
        group: Failures(counts[group, False] + counts[group, True], counts[group, True])
        for group in sorted({group for group, _ in counts if group is not None})
    }


def weights(groups: Mapping[str, Failures]) -> dict[str, float]:
    failed = sum(group.failed for group in groups.values())
    if not failed:
        return dict.fromkeys(groups, 1.0)
    overall = failed / sum(group.sentences for group in groups.values())
    rates = {
        name: (group.failed + _PRIOR * overall) / (group.sentences + _PRIOR)
        for name, group in groups.items()
    }
    return {name: min(max((rate / overall) ** 2, LEAST), MOST) for name, rate in rates.items()}
