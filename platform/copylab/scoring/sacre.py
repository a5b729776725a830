"""Counting the statistics of the default metrics, with sacrebleu's tokenizers and signatures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from copylab.arrays.ragged import Array, Ragged
from copylab.errors import LabError
from copylab.scoring import chrf, formulas, ter
from copylab.scoring.chrf import References
from copylab.scoring.formulas import BLEU_ORDER
from copylab.scoring.metric import Batch
from copylab.scoring.tokens import bleu_statistics, numbered, overlap
from copylab_schemas.summaries.scores import BleuDetails

_UNSPACED = ("zh", "ja")  # TER would take a whole sentence for one word
_BLEU_WIDTH = 2 + 2 * BLEU_ORDER


def looks_tokenized(batch: Batch) -> bool:
    """As in sacrebleu, the sign is a final " .". Over a tenth of a text's lines must have it."""
    texts = batch.outputs, *batch.references
    return any(sum(line.endswith(" .") for line in text) > len(text) / 10 for text in texts)


@cache
def _bleu_metric(language: str, tokenize: str | None, lowercase: bool) -> BLEU:
    """The default tokenizer depends on the language, as with `sacrebleu -l`."""
    try:
        return BLEU(lowercase, tokenize=tokenize, trg_lang="" if tokenize else language)
    except RuntimeError:
        extra = (tokenize or language)[:2]
        raise LabError(
            f"BLEU for {extra!r} needs MeCab: pip install 'sacrebleu[{extra}]'. "
            "Or score characters, with --tokenize char."
        ) from None


@lru_cache(1 << 18)
def _word_by_13a(word: str) -> list[str]:
    """No rule of the 13a tokenizer looks across a space, so each word is tokenized only once."""
    tokens: list[str] = (
        [word] if word.isalnum() else _bleu_metric("", "13a", False).tokenizer(word).split()
    )
    return tokens


@dataclass(frozen=True)
class Scorer:
    language: str
    tokenize: str | None = None
    lowercase: bool = False
    cased_ter: bool = False

    @property
    def _bleu(self) -> BLEU:
        return _bleu_metric(self.language, self.tokenize, self.lowercase)

    @property
    def _ter(self) -> TER:
        split = self.language in _UNSPACED
        return TER(normalized=split, asian_support=split, case_sensitive=self.cased_ter)

    def bleu_tokens(self, columns: Sequence[Sequence[str]]) -> list[Ragged]:
        if self._bleu.tokenizer_signature != "13a":
            return _tokens(self._bleu.tokenizer, columns)
        return numbered(
            (chain.from_iterable(map(_word_by_13a, text.split())) for text in texts)
            for texts in columns
        )

    def _cased(self, batch: Batch) -> Batch:
        return _lowercased(batch) if self.lowercase else batch

    def bleu_signature(self, references: int) -> str:
        return _signature(self._bleu, references)

    def chrf_signature(self, references: int, word_order: int) -> str:
        return _signature(CHRF(word_order=word_order, lowercase=self.lowercase), references)

    def ter_signature(self, references: int) -> str:
        return _signature(self._ter, references)

    def bleu(self, outputs: Sequence[str], references: References) -> float:
        output, *others = self.bleu_tokens([outputs, *references])
        return float(formulas.bleu(bleu_statistics(output, others).sum(axis=0)))

    def bleu_statistics(self, batch: Batch) -> Array:
        return _token_counts(self, self._cased(batch))[:, :_BLEU_WIDTH]

    def chrf_statistics(self, batch: Batch, word_order: int) -> Array:
        return chrf.statistics(self._cased(batch), word_order)

    def ter_statistics(self, batch: Batch) -> Array:
        """The fewest edits and the mean reference length, both times the number of references."""
        tokenizer = self._ter.tokenizer
        # sacrebleu tokenizes a reference twice, which can matter when it also normalizes.
        twice = ([tokenizer(text.rstrip()) for text in texts] for texts in batch.references)
        output, *others = _tokens(tokenizer, [batch.outputs, *twice])
        fewest = np.min([ter.edits(output, other) for other in others], axis=0)
        return np.column_stack([fewest * len(others), sum(other.lengths for other in others)])

    def order_totals(self, batch: Batch) -> Array:
        """The counts that `details` needs: one row for cased text, and one for lowercased."""
        return np.array([_token_counts(self, b).sum(axis=0) for b in (batch, _lowercased(batch))])

    def details(self, totals: Array) -> BleuDetails:
        orders, used = range(1, BLEU_ORDER + 1), totals[int(self.lowercase)]
        bleu = [[float(formulas.bleu(row, n)) for n in orders] for row in totals]
        f1 = [[float(formulas.f1(row[_BLEU_WIDTH:], n)) for n in orders] for row in totals]
        return BleuDetails(
            brevity_penalty=float(formulas.brevity_penalty(used)),
            length_ratio=float(used[0] / used[1]) if used[1] else 0.0,
            bleu_orders=bleu[0],
            f1_orders=f1[0],
            bleu_orders_lc=bleu[1],
            f1_orders_lc=f1[1],
        )


def _tokens(tokenizer: Callable[[str], str], columns: Iterable[Sequence[str]]) -> list[Ragged]:
    return numbered((tokenizer(text.rstrip()).split() for text in texts) for texts in columns)


def _signature(metric: Metric, references: int) -> str:
    metric.num_refs = references
    return str(metric.get_signature())


# Several scores need the next two for the same batch, so the last results are kept.
@lru_cache(1)
def _lowercased(batch: Batch) -> Batch:
    outputs, *references = ([*map(str.lower, text)] for text in (batch.outputs, *batch.references))
    return Batch(batch.sources, outputs, references)


@lru_cache(2)
def _token_counts(scorer: Scorer, batch: Batch) -> Array:
    """The statistics of BLEU, followed by those of F1 against the first reference."""
    output, *references = scorer.bleu_tokens([batch.outputs, *batch.references])
    f1_statistics = overlap(output, references[0], BLEU_ORDER)
    return np.hstack([bleu_statistics(output, references), f1_statistics])
