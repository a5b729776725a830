"""`doctor`: what can run on this machine, and whether a lab is intact. It is not a run."""

from collections.abc import Iterator
from typing import Any

from copylab.errors import LabError, counted, lacking
from copylab.model.records import Result
from copylab.reports.terminal import size
from copylab.runtime.work import Progress, installed
from copylab.scoring.programs.base import ProgramMetric
from copylab.scoring.registry import METRICS
from copylab.store import compacting, integrity, results, runs, upkeep
from copylab.store.database import Database
from copylab.systems import doctor
from copylab.systems.interface import folder_digest
from copylab_schemas import FORMAT_VERSION

# For each command, the distribution that it needs and the extra that installs it.
_EXTRAS = {
    "--scheduler": ("distributed", "cluster"),
    "corpus download (mtdata)": ("mtdata", "download"),
    "check --encoder": ("sentence-transformers", "encoder"),
    "corpus tag --model": ("spacy", "spacy"),
}
_WORTH_A_NOTE_BYTES = 50_000_000
_WAY_OUT = "Restore the lab from a copy, or remove the result and make it again."


def examine(db: Database, progress: Progress) -> dict[str, Any]:
    lab = of_lab(db, progress) if db.folder.database.exists() else None
    extras = [*map(_extra, _EXTRAS), *_metrics()]
    return {"engines": doctor.engines(), "extras": extras, "lab": lab}


def _metrics() -> Iterator[dict[str, object]]:
    """The built-in metrics that need another program."""
    for name in METRICS.built_in:
        if issubclass(metric := METRICS[name], ProgramMetric):
            yield doctor.checked(f"--metric {name}", metric.readiness)


def _extra(command: str) -> dict[str, Any]:
    name, extra = _EXTRAS[command]
    version = installed(name)
    detail = f"{name} {version}" if version else str(lacking(name, extra))
    return {"command": command, "ready": bool(version), "detail": detail}


def of_lab(db: Database, progress: Progress) -> dict[str, Any]:
    problems, notes = [], []
    try:
        upkeep.mark_dead_runs(db)
        for done, problem in enumerate(integrity.unreadable(db)):
            progress("Reading the tables", done, None)
            problems += [problem] if problem else []
        if not problems:
            problems, notes = [*_broken_results(db, progress)], [*_notes(db)]
    except LabError as error:
        problems.append(str(error))
    return {"path": db.folder.root, "problems": problems, "notes": notes}


def _broken_results(db: Database, progress: Progress) -> Iterator[str]:
    by_id = {result.id: result for result in db.ask(results.read)}
    for done, result in enumerate(by_id.values()):
        progress("Checking the results", done, len(by_id))
        found = [*integrity.faults(db, result, by_id), *_model_faults(db, result)]
        if found and results.made_by(db, result.run):  # else it has just been removed
            what = f"The {result.kind} of run {result.run} ({result.name})"
            yield f"{what} {' and '.join(found)}. {_WAY_OUT}"


def _model_faults(db: Database, result: Result) -> Iterator[str]:
    folder = db.folder.system(result.data_id)
    if result.kind == "system" and folder_digest(folder) != result.digest:
        yield f"has files in {folder} that are missing, changed or added"


def _notes(db: Database) -> Iterator[str]:
    every = runs.every(db)
    yield (
        f"Format {FORMAT_VERSION}, {counted(len(every), 'run')}, "
        f"{size(compacting.bytes_in(db.folder.root))}." + " It is read-only." * (not db.writable)
    )
    if behind := sum(run.status != "running" and not run.mirrored_to for run in every):
        yield f"MLflow lacks {counted(behind, 'run')}. Run `copylab runs sync`."
    if (free := compacting.free_bytes(db)) > _WORTH_A_NOTE_BYTES:
        yield f"`copylab compact` would free about {size(free)}."
    if old := len(compacting.kept_superseded(db)):
        yield f"`copylab compact --superseded` would remove {counted(old, 'superseded result')}."
    if stopped := db.folder.idle_checkpoints():
        yield (
            f"{counted(len(stopped), 'stopped training')} can be resumed. "
            "`copylab compact --unfinished` deletes the checkpoints."
        )
