"""`compare`, which imports a test set and its outputs, and then ranks them."""

from copylab.model.records import Result
from copylab.steps.base import StepRunner
from copylab.steps.shared import importing
from copylab_schemas.params.scores import Compare, Rank


def compare(params: Compare, runner: StepRunner) -> Result:
    name = params.name or importing.usual_name(params.source, params.langs)
    names, baseline = importing.import_all(params, runner, name, params.outputs, params.baseline)
    whole, options = not params.scores_only, importing.shared(params, Rank, "baseline")
    return runner.run(
        Rank(names, baseline=baseline, audit=whole, check=whole, differences=whole, **options)
    )
