"""BLEU, chrF, chrF++ and TER, with the same scores and signatures as sacrebleu."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from copylab.arrays.ragged import Array
from copylab.scoring import formulas
from copylab.scoring.metric import Batch, Metric
from copylab_schemas.summaries.scores import DEFAULT_TITLES

if TYPE_CHECKING:
    from copylab.scoring.sacre import Scorer


@dataclass
class _Default(Metric):
    tokenize: str | None = None
    lowercase: bool = False
    cased_ter: bool = False
    references_vary: bool = False  # whether some lines have fewer than `reference_count`

    @property
    def _references(self) -> int | None:
        return None if self.references_vary else self.reference_count

    @property
    def _scorer(self) -> "Scorer":
        # It loads numba and sacrebleu, which a ranking from stored statistics does not need.
        from copylab.scoring.sacre import Scorer

        return Scorer(self.target_language, self.tokenize, self.lowercase, self.cased_ter)

    def score(self, totals: Sequence[float]) -> float:
        return float(self.scores(np.array([totals]))[0])


class Bleu(_Default):
    title = DEFAULT_TITLES["bleu"]

    def signature(self) -> str:
        return self._scorer.bleu_signature(self._references)

    def statistics(self, batch: Batch) -> Array:
        return self._scorer.bleu_statistics(batch)

    def scores(self, totals: Array) -> Array:
        return formulas.bleu(totals)

    def sentence_scores(self, statistics: Array) -> Array:
        return formulas.bleu(statistics, of_sentences=True)


class Chrf(_Default):
    title = DEFAULT_TITLES["chrf"]
    word_order = 0

    def signature(self) -> str:
        return self._scorer.chrf_signature(self._references, self.word_order)

    def statistics(self, batch: Batch) -> Array:
        return self._scorer.chrf_statistics(batch, self.word_order)

    def scores(self, totals: Array) -> Array:
        return formulas.chrf(totals)


class ChrfPlusPlus(Chrf):
    title = DEFAULT_TITLES["chrfpp"]
    word_order = 2


class Ter(_Default):
    title = DEFAULT_TITLES["ter"]
    lower_is_better = True

    def signature(self) -> str:
        return self._scorer.ter_signature(self._references)

    def statistics(self, batch: Batch) -> Array:
        return self._scorer.ter_statistics(batch)

    def scores(self, totals: Array) -> Array:
        return formulas.ter(totals)
