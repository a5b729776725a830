"""`compare`, which imports a test set and its outputs, and then ranks them."""

from copylab.model.records import Result
from copylab.steps.base import StepRunner
from copylab.steps.shared import importing
from copylab.store.database import Database
from copylab_schemas.params.scores import Compare, Rank


def _test_set(db: Database, params: Compare) -> str:
    """--replace takes the usual name, unless an earlier command has already used the other one."""
    usual = importing.usual_name(params.source, params.langs)
    free = importing.free_name(db, usual, bool(params.reference))
    return usual if params.replace and not importing.stored(db, "corpus", free) else free


def compare(params: Compare, runner: StepRunner) -> Result:
    name = params.name or _test_set(runner.db, params)
    names, baseline = importing.import_all(params, runner, name, params.outputs, params.baseline)
    whole, options = not params.scores_only, importing.shared(params, Rank, "baseline")
    return runner.run(
        Rank(names, baseline=baseline, audit=whole, check=whole, differences=whole, **options)
    )
