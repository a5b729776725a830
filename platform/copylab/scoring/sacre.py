"""From text to statistics, with sacrebleu's tokenisers and signatures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from copylab.arrays.ragged import Array, Ragged
from copylab.errors import LabError
from copylab.scoring import chrf, formulas, ter
from copylab.scoring.chrf import References
from copylab.scoring.formulas import BLEU_ORDER, METRICS
from copylab.scoring.tokens import bleu_statistics, numbered, overlap

_UNSPACED = ("zh", "ja")  # TER would take a whole sentence for one word


def looks_tokenized(texts: Sequence[str]) -> bool:
    """By sacrebleu's sign, a full stop with a space before it, in a tenth of the lines."""
    return sum(text.endswith(" .") for text in texts) > len(texts) / 10


class Counted(NamedTuple):
    sentences: Array  # a row of statistics each, with the columns of `formulas.METRICS`
    orders: Array  # the sums for BLEU and then for F1, in a row for each of cased and lowercased


@cache
def _bleu_metric(language: str, tokenize: str | None, lowercase: bool) -> BLEU:
    """Unless one is named, the language chooses the tokeniser, as with `sacrebleu -l`."""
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
    """No rule of that tokeniser looks across a space, so each word needs tokenising only once."""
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

    def _bleu_tokens(self, columns: Sequence[Sequence[str]]) -> list[Ragged]:
        if self._bleu.tokenizer_signature != "13a":
            return _tokens(self._bleu.tokenizer, columns)
        return numbered(
            (chain.from_iterable(map(_word_by_13a, text.split())) for text in texts)
            for texts in columns
        )

    def signatures(self, references: int) -> dict[str, str]:
        metrics = {
            "signature": self._bleu,
            "chrf_signature": CHRF(lowercase=self.lowercase),
            "chrfpp_signature": CHRF(word_order=chrf.WORD_ORDER, lowercase=self.lowercase),
            "ter_signature": self._ter,
        }
        for metric in metrics.values():
            metric.num_refs = references
        return {name: str(metric.get_signature()) for name, metric in metrics.items()}

    def bleu(self, outputs: Sequence[str], references: References) -> float:
        output, *others = self._bleu_tokens([outputs, *references])
        return float(formulas.bleu(bleu_statistics(output, others).sum(axis=0)))

    def count(self, columns: Sequence[Sequence[str]]) -> Counted:
        """The columns are the outputs, then each reference."""
        cases = columns, [[text.lower() for text in texts] for texts in columns]
        bleus, orders = [], []
        for output, *references in map(self._bleu_tokens, cases):
            bleus.append(bleu_statistics(output, references))
            orders.append(np.hstack([bleus[-1], overlap(output, references[0], BLEU_ORDER)]))
        outputs, *others = cases[self.lowercase]
        statistics = bleus[self.lowercase], *chrf.statistics(outputs, others), self._edits(columns)
        return Counted(np.hstack(statistics).astype(np.int32), np.sum(orders, axis=1))

    def _edits(self, columns: Sequence[Sequence[str]]) -> Array:
        """The fewest edits and the references' mean length, both times their number."""
        tokenizer = self._ter.tokenizer
        outputs, *references = columns
        # sacrebleu tokenises a reference twice, which can matter where it normalises.
        twice = ([tokenizer(text.rstrip()) for text in texts] for texts in references)
        output, *others = _tokens(tokenizer, [outputs, *twice])
        fewest = np.min([ter.edits(output, other) for other in others], axis=0)
        return np.column_stack([fewest * len(others), sum(other.lengths for other in others)])


def _tokens(tokenizer: Callable[[str], str], columns: Iterable[Sequence[str]]) -> list[Ragged]:
    return numbered((tokenizer(text.rstrip()).split() for text in texts) for texts in columns)


def of_sentences(statistics: Array) -> dict[str, Array]:
    scores = {name: m.formula(statistics[:, m.columns]) for name, m in METRICS.items()}
    return scores | {"bleu": formulas.bleu(statistics, of_sentences=True)}


def of_corpus(sums: Array, orders: Array) -> dict[str, Any]:
    scores: dict[str, Any] = {
        name: float(m.formula(sums[m.columns])) for name, m in METRICS.items()
    }
    scores["brevity_penalty"] = float(formulas.brevity_penalty(sums))
    scores["length_ratio"] = float(sums[0] / sums[1]) if sums[1] else 0.0
    ns, f1_from = range(1, BLEU_ORDER + 1), METRICS["bleu"].columns.stop
    for suffix, row in zip(("", "_lc"), orders, strict=True):
        scores[f"bleu_orders{suffix}"] = [float(formulas.bleu(row, n)) for n in ns]
        scores[f"f1_orders{suffix}"] = [float(formulas.f1(row[f1_from:], n)) for n in ns]
    return scores
