"""A run in a few words and in full, as both the command line and the browser show it."""

from collections.abc import Callable, Mapping

from copylab.model.records import Run
from copylab.model.run_facts import inputs
from copylab.model.shares import ENOUGH_TOKENS
from copylab.reports.terminal import duration, figure, percent, size

# The first of these that a run has is its headline.
_HEADLINES: dict[str, Callable[[float], str]] = {
    "bleu": lambda value: f"BLEU {value:.1f}",
    "best_valid_bleu": lambda value: f"dev BLEU {value:.1f}",
    "valid_bleu": lambda value: f"dev BLEU {value:.1f}",
    "loss": lambda value: f"loss {value:.2f}",
    "name_recall": lambda value: f"name recall {percent(value)}",
    "copy_recall": lambda value: f"recall {percent(value)}",
    "sentences": lambda value: f"{value:,.0f} probed",
    "source_rate": lambda value: f"{percent(value)} copied",
    "tcov_2": lambda value: f"TCOV2 {value:.3f}",
    "scov_2": lambda value: f"SCOV2 {value:.3f}",
    "steps": lambda value: f"{value:,.0f} steps",
    "flagged": lambda value: f"{value:,.0f} flagged",
    "lines": lambda value: f"{value:,.0f} lines",
}
_DENOMINATORS = {"name_recall": "source_names", "copy_recall": "expected"}


def _leading(run: Run) -> str | None:
    """An audit leads with name recall only if it had no reference or list."""
    names = (name for name in _HEADLINES if name in run.metrics)
    is_exact = "wrong" in run.metrics or run.parameters.get("expect")
    return next((name for name in names if not (is_exact and name == "name_recall")), None)


def leading_metric(run: Run) -> tuple[int, float] | None:
    """A key that sorts runs by their headline: first by its metric, and then by the value."""
    name = _leading(run)
    return (-[*_HEADLINES].index(name), run.metrics[name]) if name else None


def headline(run: Run) -> str:
    if not (name := _leading(run)):
        return ""
    text = _HEADLINES[name](run.metrics[name])
    tokens = run.metrics.get(_DENOMINATORS.get(name, ""), ENOUGH_TOKENS)
    return f"{text} of {tokens:.0f}*" if tokens < ENOUGH_TOKENS else text


def sections(run: Run) -> dict[str, dict[str, str]]:
    """Titled groups of labelled facts. A fact or a group with nothing to say is left out."""
    facts = {
        "status": run.status,
        "error": run.error,
        "started": f"{run.started.astimezone():%Y-%m-%d %H:%M:%S}",
        "time": duration(run.seconds) if run.finished else None,
        "peak memory": run.peak_memory and size(run.peak_memory),
        "reused": run.reused_run and f"the result of run {run.reused_run}",
        "asked for by": run.experiment and f"the experiment of run {run.experiment}",
        "MLflow run": run.mlflow_run_id,
    }
    groups: dict[str, Mapping[str, object]] = {
        f"Run {run.run}: {run.step} {run.subject}": facts,
        "Metrics": run.metrics,
        "Inputs": inputs(run),
        "Parameters": run.parameters,
        "Versions": run.libraries,
    }
    return {
        title: {name: figure(value) for name, value in group.items() if value not in (None, "", [])}
        for title, group in groups.items()
        if group
    }
