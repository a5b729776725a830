"""Word categories (Knowles and Koehn 2018, Table 6 and Appendix B).

A word is *observed* if it is frequent in training and *novel* if it never occurs there. It is a
*copy* word if it is copied at least 70% of the time and a *non-copy* word if at most 30%: in
training if it is observed, and in the test set if it is novel. Any other word has no category.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from copylab.copying.thresholds import thresholds
from copylab_schemas.params.copies import Audit, CategorizeWords
from copylab_schemas.params.probes import WordProbe
from copylab_schemas.summaries.copies import CategoryThresholds

CATEGORIES = ("observed-copy", "observed-non-copy", "novel-copy", "novel-non-copy")
LISTED = "listed"  # the category of a word from the user's list that fits none of the four


class Counts(NamedTuple):
    seen: int
    copied: int


UNSEEN = Counts(0, 0)


@dataclass(frozen=True)
class Categorizer:
    min_observed: int
    copy_from: float = 0.7
    non_copy_to: float = 0.3

    @classmethod
    def of(cls, params: Audit | CategorizeWords | WordProbe, training_pairs: int) -> Self:
        observed = params.min_observed or thresholds(params.preset, training_pairs).min_observed
        return cls(observed, params.copy_from, params.non_copy_to)

    @property
    def thresholds(self) -> CategoryThresholds:
        return CategoryThresholds(
            min_observed=self.min_observed, copy_from=self.copy_from, non_copy_to=self.non_copy_to
        )

    def novelty(self, in_training: Counts) -> str:
        if in_training.seen >= self.min_observed:
            return "observed"
        return "rare" if in_training.seen else "novel"

    def __call__(self, in_training: Counts, in_test: Counts) -> str | None:
        novelty = self.novelty(in_training)
        seen, copied = in_test if novelty == "novel" else in_training
        if novelty == "rare" or not seen:
            return None
        if copied / seen >= self.copy_from:
            return f"{novelty}-copy"
        return f"{novelty}-non-copy" if copied / seen <= self.non_copy_to else None


def usual_tags(tagged: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each word's most frequent tag. In a tie, the tag that was seen first wins."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for word, tag in tagged:
        tags[word][tag] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in tags.items()}
