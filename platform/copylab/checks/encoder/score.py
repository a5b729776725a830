"""One score for a line, by which the likeliest hallucinations come first."""

from collections.abc import Iterable

from copylab.model.findings import Finding

# A loop can keep the source's meaning, so the similarity alone misses it.
_PENALTIES = {"repetition": 0.3, "addition": 0.1}


def adequacy(similarity: float | None, findings: Iterable[Finding]) -> float | None:
    if similarity is None:
        return None
    kinds = {finding.kind for finding in findings}
    return similarity - sum(penalty for kind, penalty in _PENALTIES.items() if kind in kinds)
