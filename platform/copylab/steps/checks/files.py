"""The command `check`. Given files, it first imports them as `compare` does."""

import os
from pathlib import Path

from copylab.errors import UsageError
from copylab.model.records import Kind, Result
from copylab.steps.base import StepRunner
from copylab.steps.shared import checkers, importing
from copylab.store import results
from copylab.store.database import Database
from copylab_schemas.params.checks import Check, CheckFiles


def _stored(db: Database, kind: Kind, name: str) -> Result | None:
    return results.find(db, kind, name) if db.folder.database.exists() else None


def _is_file(name: str) -> bool:
    return os.path.exists(name) and not os.path.isdir(name)  # noqa: PTH110, PTH112 - any length


def _test_set(db: Database, params: CheckFiles, usual: str) -> str:
    """Users check first without a reference and then with one, so those get different names."""
    holder = _stored(db, "corpus", usual)
    if (
        not holder
        or "systems" in holder.summary
        or bool(holder.references) == bool(params.reference)
    ):
        return usual
    return f"{usual}.{'ref' if params.reference else 'noref'}"


def check(params: CheckFiles, runner: StepRunner) -> Result:
    db, names, baseline = runner.db, params.translations, params.baseline
    options = importing.shared(params, Check, "baseline")
    if params.source is None or params.langs is None:
        for name in (n for n in names if _is_file(n) and not _stored(db, "translation", n)):
            raise UsageError(f"To check the file {name}, also give --langs and --source.")
        return runner.run(Check(names, baseline=baseline, **options))
    # Mistakes in the options should show before any file is imported.
    checkers.require_kinds(Check("any", **options))
    if params.terms and str(params.terms) != "-":
        params.terms.stat()
    files = [*map(Path, names)]
    name = params.name or _test_set(db, params, importing.usual_name(params.source, params.langs))
    stored, earlier = _stored(db, "translation", baseline) if baseline else None, None
    if baseline and _is_file(baseline):
        files += [Path(baseline)] * (Path(baseline).absolute() not in map(Path.absolute, files))
    elif stored and results.parent_of(db, stored).name == name:
        earlier, baseline = baseline, None
    names, baseline = importing.import_all(params, runner, name, files, baseline)
    return runner.run(Check(names, baseline=earlier or baseline, **options))
