"""The paired bootstrap (Koehn 2004), corrected for the number of comparisons.

Every system is scored on the same samples of sentences. In each sample, a comparison's error is
the distance between its sampled and its real difference, in standard errors. The plain p-value
compares the real difference with that comparison's errors. The corrected p-value and interval use
the largest error of any comparison: the single-step max-T of Westfall and Young (1993).
"""

from collections.abc import Sequence

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.work import Progress
from copylab_schemas.summaries.scores import PairedTest

LEVEL = 0.05
_DRAWS = 1 << 22  # lines that are drawn at a time


def resampled_sums(statistics: Array, samples: int, seed: int, progress: Progress) -> Array:
    """Sum the rows of each bootstrap sample. The samples are the same as sacrebleu's."""
    random, lines, sums = np.random.default_rng(seed), len(statistics), []
    size = max(_DRAWS // lines, 1)
    for done in range(0, samples, size):
        progress("Resampling", done, samples)
        drawn = random.integers(lines, size=(min(size, samples - done), lines))
        times = np.array([np.bincount(rows, minlength=lines) for rows in drawn], np.float64)
        sums.append(times @ statistics)
    return np.concatenate(sums)


def interval(resampled: Array) -> list[float]:
    """The middle 95% of one system's scores."""
    ordered, tail = np.sort(resampled), int(len(resampled) * LEVEL / 2)
    return [float(ordered[tail]), float(ordered[-1 - tail])]


def compare(scores: Array, resampled: Array, pairs: Sequence[tuple[int, int]]) -> list[PairedTest]:
    """Test each pair of systems. The difference is the first one's score minus the second's.

    `resampled` has a row for each sample, and a column for each system.
    """
    if not pairs:
        return []
    ones, others = np.array(pairs).T
    differences = scores[ones] - scores[others]
    errors = resampled[:, ones] - resampled[:, others] - differences
    spread = np.maximum(np.sqrt((errors**2).mean(axis=0)), 1e-9)
    errors, sizes = np.abs(errors) / spread, np.abs(differences) / spread
    largest = errors.max(axis=1, keepdims=True)
    # If all samples agree, as with a single sentence, the bootstrap gives no evidence.
    sizes[spread <= 1e-9] = 0
    plain, corrected = ((1 + (e >= sizes).sum(axis=0)) / (1 + len(e)) for e in (errors, largest))
    margins = spread * np.sort(largest[:, 0])[-int(LEVEL * (len(largest) + 1))]
    return [
        {"difference": d, "interval": [d - margin, d + margin], "p": p, "p_corrected": sure}
        for d, margin, p, sure in np.column_stack([differences, margins, plain, corrected]).tolist()
    ]
