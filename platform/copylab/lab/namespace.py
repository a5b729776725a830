"""The base of `Lab` and its groups of methods, which runs their steps."""

from collections.abc import Mapping, Sequence
from typing import Any

from copylab.errors import GateFailed
from copylab.lab import texts
from copylab.lab.core import Core
from copylab.model.records import Result
from copylab.steps.registration import Commands
from copylab_schemas.params.base import Params
from copylab_schemas.params.experiments import RunExperiment
from copylab_schemas.summaries.checks import Gated


class Namespace(Commands):
    def __init__(self, core: Core) -> None:
        self._core = core

    def _as_files(
        self, model: type[Params], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Any, Any]:
        return texts.as_files(self._core.db, model, args, kwargs)

    def _run(self, params: Params) -> Result:
        if isinstance(params, RunExperiment):
            from copylab.runs.experiments.running import run_file

            result = run_file(params, self._core.runner)
        else:
            result = self._core.runner.run(params)
        if failed := result.summary_as(Gated).get("failed_gates"):
            raise GateFailed("\n".join(failed), result)
        return result
