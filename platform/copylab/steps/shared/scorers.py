"""The metrics that --comet-model and --metric-command define, and the runs that compute them."""

from collections.abc import Sequence
from typing import Any

from copylab.checks.registry import CHECKS
from copylab.errors import LabError, UsageError, some
from copylab.model.records import Result
from copylab.runtime.sites import GIB, Needs
from copylab.scoring.metric import Metric
from copylab.scoring.programs.base import ProgramMetric
from copylab.scoring.programs.comet import Comet
from copylab.scoring.programs.command import CommandMetric
from copylab.scoring.registry import DEFAULTS, METRICS
from copylab.store import scores
from copylab.store.database import Database
from copylab_schemas.params import scorers
from copylab_schemas.params.checks import ANY_KIND
from copylab_schemas.params.scorers import Scorers
from copylab_schemas.params.scores import ComputeMetric, Score

_NEURAL_MEMORY = 4 * GIB  # COMET's usual model alone has 2.3 GB


def implementation(name: str, params: Scorers) -> tuple[type[Metric], dict[str, Any]]:
    """A metric's class, and the options that it is created with."""
    running = {"devices": params.devices, "chunk": params.metric_chunk}
    if command := scorers.commands(params).get(name):
        _require_free(name)
        lower = name in scorers.lower(params)
        return CommandMetric, running | {"command": command, "name": name, "lower": lower}
    if model := scorers.models(params).get(name):
        if name in METRICS and issubclass(METRICS[name], Comet):
            return METRICS[name], running | {"model": model}
        _require_free(name)
        return Comet, running | {"model": model, "name": name}
    return METRICS[name], running if issubclass(METRICS[name], ProgramMetric) else {}


def needs(params: Scorers, names: Sequence[str]) -> Needs:
    """Of a step that computes these metrics, and those that its options define."""
    built_in = (METRICS[name] for name in names if name in METRICS)
    if scorers.defined(params) or any(issubclass(one, ProgramMetric) for one in built_in):
        return Needs(_NEURAL_MEMORY, gpu=True)
    return Needs()


def _require_free(name: str) -> None:
    if name in METRICS or name in CHECKS or name == ANY_KIND:
        raise UsageError(f"A metric or a check is already named {name!r}. Choose another name.")


def computing(name: str, translations: Sequence[str], params: Scorers) -> list[ComputeMetric]:
    """A run for each translation. The first that computes scores the sentences of them all."""
    options: dict[str, Any] = {}
    if issubclass(implementation(name, params)[0], ProgramMetric):
        model, command = scorers.models(params).get(name), scorers.commands(params).get(name)
        options = {
            "comet_model": [f"{name}={model}"] if model else (),
            "metric_command": [f"{name}={command}"] if command else (),
            "lower_is_better": [name] if name in scorers.lower(params) else (),
            "devices": params.devices,
            "metric_chunk": params.metric_chunk,
        }
    return [
        ComputeMetric(name, one, together=translations[at + 1 :] if options else (), **options)
        for at, one in enumerate(translations)
    ]


def added(params: Score) -> list[str]:
    """The metrics that `score` computes besides the default ones."""
    named = (name for name in params.metric if name not in DEFAULTS)
    return [*dict.fromkeys([*named, *scorers.defined(params)])]


def computing_added(params: Score, translations: Sequence[str]) -> list[ComputeMetric]:
    return [run for name in added(params) for run in computing(name, translations, params)]


def require_not_imported(db: Database, name: str, translations: Sequence[Result]) -> None:
    """Imported scores are never hidden, and never ranked against computed ones."""
    imported = scores.imported_metrics(db)
    if having := [one.name for one in translations if (name, one.id) in imported]:
        raise LabError(
            f"{some(having)} {'has' if len(having) == 1 else 'have'} imported scores named "
            f"{name!r}, which computed ones would hide. To use those, import scores for every "
            "translation and rank them. To compute the metric, give it another name, as in "
            "--comet-model NAME=MODEL, or import the output again under another name."
        )
