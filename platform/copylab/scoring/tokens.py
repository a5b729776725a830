"""BLEU over tokens that are given as ids, with one reference."""

import numpy as np
from sacrebleu.metrics.bleu import BLEU, MAX_NGRAM_ORDER

from copylab.ragged import Ragged
from copylab.scoring.matches import matches


def bleu(output: Ragged, reference: Ragged) -> float:
    shared = matches(output, reference, MAX_NGRAM_ORDER).sum(axis=0)
    written = np.maximum(output.lengths[:, None] - np.arange(MAX_NGRAM_ORDER), 0).sum(axis=0)
    lengths = len(output.values), len(reference.values)
    return float(BLEU.compute_bleu(shared.tolist(), written.tolist(), *lengths, "exp").score)
