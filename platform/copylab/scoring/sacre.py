"""BLEU and chrF, by sacrebleu."""

from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from copylab.errors import LabError

References = Sequence[Sequence[str]]  # one list of segments a reference


def _bleu_metric(outputs: Sequence[str], references: References, language: str) -> BLEU:
    """The language chooses the tokeniser, as `sacrebleu -l` does."""
    # sacrebleu would silently cut the longer input.
    if any(len(reference) != len(outputs) for reference in references):
        raise LabError("The output and the references differ in length.")
    try:
        return BLEU(trg_lang=language, force=True)  # `looks_tokenized` does its check
    except RuntimeError:
        raise LabError(
            f"BLEU for {language!r} needs a tokeniser: pip install 'sacrebleu[{language}]'"
        ) from None


def looks_tokenized(texts: Sequence[str]) -> bool:
    """By sacrebleu's sign, a full stop with a space before it, in a tenth of the lines."""
    return sum(text.endswith(" .") for text in texts) > len(texts) / 10


def bleu(outputs: Sequence[str], references: References, language: str) -> float:
    metric = _bleu_metric(outputs, references, language)
    return float(metric.corpus_score(outputs, references).score)


def score(outputs: Sequence[str], references: References, language: str) -> dict[str, Any]:
    bleu_metric, chrf_metric = _bleu_metric(outputs, references, language), CHRF()
    bleu = bleu_metric.corpus_score(outputs, references)
    chrf = chrf_metric.corpus_score(outputs, references)
    return {
        "bleu": bleu.score,
        "chrf": chrf.score,
        "signature": str(bleu_metric.get_signature()),
        "chrf_signature": str(chrf_metric.get_signature()),
        "brevity_penalty": bleu.bp,
        "length_ratio": bleu.ratio,
    }
