"""A metric: the percentage of the source's numbers that the output keeps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from copylab.scoring import Batch, Metric


def numbers(text: str) -> Counter[str]:
    """Separators are ignored, so that 1,000.5 and 1.000,5 are the same number."""
    return Counter(re.sub(r"[.,]", "", found) for found in re.findall(r"\d+(?:[.,]\d+)*", text))


class NumberRecall(Metric):
    title = "Numbers"
    needs_reference = False

    def signature(self) -> str:
        return "separators:ignored"

    def statistics(self, batch: Batch) -> Iterator[tuple[int, int]]:
        for source, output in zip(batch.sources, batch.outputs, strict=True):
            wanted = numbers(source)
            kept = wanted & numbers(output)
            yield kept.total(), wanted.total()

    def score(self, totals: Sequence[float]) -> float:
        kept, wanted = totals
        return 100 * kept / wanted if wanted else 100
