"""Counting the statistics of the default metrics, with sacrebleu's tokenizers and signatures."""

import math
import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

from copylab.arrays.ragged import Array, Ragged
from copylab.errors import LabError
from copylab.languages.caches import text_cache
from copylab.languages.language import Language
from copylab.scoring import chrf, formulas, ter, tokenizers
from copylab.scoring.formulas import BLEU_ORDER
from copylab.scoring.metric import Batch
from copylab.scoring.references import References, filled
from copylab.scoring.tokens import Split, against, bleu_statistics, overlap
from copylab_schemas.summaries.scores import BleuDetails

# In a word without digits, entities or <skipped>, 13a only splits off these marks.
_MARKS = re.escape(string.punctuation.replace("'", "").replace("-", ""))
_TOKEN_BY_13A, _NEEDS_13A = re.compile(f"[{_MARKS}]|[^{_MARKS}]+"), re.compile("[0-9&<]")
_BLEU_WIDTH = 2 + 2 * BLEU_ORDER
_SIGN_LINES = 10_000
_LONG_TEXT, _REMEMBERED_CHARACTERS = 300, 4_000_000
_VARIABLE = -1  # sacrebleu's number of references for nrefs:var
_LARGEST_SCALE = 20_160  # times the words of the longest segment, it still fits in 32 bits


class TokenizedSigns:
    """As in sacrebleu, the sign is a final " .". Over a tenth of the first lines have it."""

    def __init__(self) -> None:
        self._lines, self._signs = 0, Counter[int]()

    def add(self, batch: Batch) -> None:
        if (wanted := min(_SIGN_LINES - self._lines, len(batch))) > 0:
            self._lines += wanted
            for at, text in enumerate((batch.outputs, *filled(batch.references))):
                self._signs[at] += sum(line.endswith(" .") for line in text[:wanted])

    def __bool__(self) -> bool:
        return any(count > self._lines / 10 for count in self._signs.values())


_OR_CHARACTERS = " Or score characters, with --tokenize char."


@cache
def _bleu_metric(tokenize: str, lowercase: bool, advice: str = _OR_CHARACTERS) -> BLEU:
    try:
        return BLEU(lowercase, tokenize=tokenize)
    except RuntimeError:
        extra = tokenize[:2]
        raise LabError(
            f"BLEU for {extra!r} needs MeCab: pip install 'sacrebleu[{extra}]'.{advice}"
        ) from None


@text_cache(1 << 18)
def _word_by_13a(word: str) -> list[str]:
    """No rule of the 13a tokenizer looks across a space, so each word is tokenized only once."""
    if word.isalnum():
        return [word]
    if _NEEDS_13A.search(word):
        return _forgetful(_bleu_metric("13a", False).tokenizer)(word).split()
    return _TOKEN_BY_13A.findall(word)


def _line_by_13a(text: str) -> list[str]:
    return [*chain.from_iterable(map(_word_by_13a, text.split()))]


@cache
def _ter_metric(split: bool, cased: bool) -> TER:
    """Its tokenizer remembers the references."""
    return TER(normalized=split, asian_support=split, case_sensitive=cased)


@dataclass(frozen=True)
class Scorer:
    language: str
    tokenize: str | None = None
    lowercase: bool = False
    cased_ter: bool = False

    @classmethod
    def for_training(cls, language: str) -> "Scorer":
        """The usual one, but by characters where sacrebleu cannot find the language's words."""
        is_wordless = "bleu" in tokenizers.wordless_metrics(Language.of(language), None)
        return cls(language, "char" if is_wordless else None)

    def require_tokenizer(self) -> None:
        """Fail now if it needs MeCab, and that is not installed."""
        _bleu_metric(self._tokenizer_name, self.lowercase, advice="")  # training has no --tokenize

    @property
    def _tokenizer_name(self) -> str:
        return self.tokenize or tokenizers.default_for(Language.of(self.language))

    @property
    def _bleu(self) -> BLEU:
        return _bleu_metric(self._tokenizer_name, self.lowercase)

    @property
    def _ter(self) -> TER:
        split = Language.of(self.language).is_cjk_unspaced  # or a sentence would be one word
        return _ter_metric(split, self.cased_ter)

    def _bleu_tokens(self, outputs: Sequence[str], references: References) -> list[Ragged]:
        is_13a = self._bleu.tokenizer_signature == "13a"
        split = _line_by_13a if is_13a else _splitting(_forgetful(self._bleu.tokenizer))
        return against(split, outputs, filled(references))

    def _cased(self, batch: Batch) -> Batch:
        return _lowercased(batch) if self.lowercase else batch

    def bleu_signature(self, references: int | None) -> str:
        return _signature(self._bleu, references)

    def chrf_signature(self, references: int | None, word_order: int) -> str:
        return _signature(CHRF(word_order=word_order, lowercase=self.lowercase), references)

    def ter_signature(self, references: int | None) -> str:
        return _signature(self._ter, references)

    def bleu(self, outputs: Sequence[str], references: References) -> float:
        output, *others = self._bleu_tokens(outputs, references)
        return float(formulas.bleu(bleu_statistics(output, others).sum(axis=0)))

    def bleu_statistics(self, batch: Batch) -> Array:
        return _token_counts(self, self._cased(batch))[:, :_BLEU_WIDTH]

    def chrf_statistics(self, batch: Batch, word_order: int) -> Array:
        return chrf.statistics(self._cased(batch), word_order)

    def ter_statistics(self, batch: Batch) -> Array:
        """The fewest edits and the mean reference length, both scaled to whole numbers."""
        tokenizer = _forgetful(self._ter.tokenizer)
        # sacrebleu tokenizes a reference twice, which can matter when it also normalizes.
        twice = ([tokenizer(text.rstrip()) for text in texts] for texts in filled(batch.references))
        output, *others = against(_splitting(tokenizer), batch.outputs, twice)
        fewest = np.min([ter.edits(output, other) for other in others], axis=0)
        present = np.array([[text is not None for text in texts] for texts in batch.references])
        mean = np.mean([other.lengths for other in others], axis=0, where=present)
        scaled: Array = np.rint(np.column_stack([fewest, mean]) * _scale(len(others)))
        return scaled.astype(np.int64)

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


@cache
def _forgetful(tokenizer: Callable[[str], str]) -> Callable[[str], str]:
    """sacrebleu's tokenizers remember 65,536 texts, however long they are."""
    held = 0

    def tokenize(text: str) -> str:
        nonlocal held
        if len(text) > _LONG_TEXT and (held := held + len(text)) > _REMEMBERED_CHARACTERS:
            held = 0
            for kind in (type(tokenizer), TokenizerRegexp):
                if forget := getattr(kind.__call__, "cache_clear", None):
                    forget()
        return tokenizer(text)

    return tokenize


@cache
def _splitting(tokenizer: Callable[[str], str]) -> Split:
    return lambda text: tokenizer(text.rstrip()).split()


def _scale(references: int) -> int:
    """A multiple of each number of references that a line can have, as far as the store allows.

    With over 10 references, of which some are missing, a mean length is rounded to 4 decimals.
    """
    return min(
        math.lcm(*range(1, references + 1)), references * (_LARGEST_SCALE // references or 1)
    )


def _signature(metric: Metric, references: int | None) -> str:
    """`references` is None if their number differs between lines."""
    metric.num_refs = references or _VARIABLE
    return str(metric.get_signature())


# Several scores need the next two for the same batch, so the last results are kept.
@lru_cache(1)
def _lowercased(batch: Batch) -> Batch:
    references = [[text and text.lower() for text in texts] for texts in batch.references]
    return Batch(batch.sources, [*map(str.lower, batch.outputs)], references)


@lru_cache(2)
def _token_counts(scorer: Scorer, batch: Batch) -> Array:
    """The statistics of BLEU, followed by those of F1 against the first reference."""
    output, *references = scorer._bleu_tokens(batch.outputs, batch.references)
    f1_statistics = overlap(output, references[0], BLEU_ORDER)
    return np.hstack([bleu_statistics(output, references), f1_statistics])
