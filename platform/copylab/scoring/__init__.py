"""Scoring translations. A plug-in imports only the names in `__all__`."""

from copylab.scoring.metric import Batch, Metric

__all__ = ["Batch", "Metric"]
