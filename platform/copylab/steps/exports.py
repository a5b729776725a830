"""Writing corpora, translations and reports to files. These are not runs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from copylab.corpus import writing
from copylab.errors import LabError, UsageError, counted
from copylab.records import Result
from copylab.reports import catalogue, files
from copylab.store import corpora, runs, translations, upkeep
from copylab.store.database import Database
from copylab.work import Progress, tracked


def export_corpus(
    db: Database,
    corpus: Result,
    progress: Progress,
    *,
    file: Path | None,
    source: Path | None,
    targets: Sequence[Path],
    tokenized: bool,
) -> None:
    if (file is not None) == bool(source or targets):
        raise UsageError("Give either one TSV FILE, or --source and --target files.")
    if len(targets) > corpus.summary["references"]:
        held = counted(corpus.summary["references"], "target")
        raise LabError(f"{corpus.name!r} has {held} a line, too few for the --target files.")

    def rows() -> Iterator[tuple[str, ...]]:
        for batch in tracked(corpora.pairs(db, corpus), progress, "Exporting", corpus.lines):
            columns = batch.columns
            if tokenized:
                tokens = [[" ".join(line.tokens) for line in s.segments()] for s in batch.sides]
                columns[: len(tokens)] = tokens
            yield from zip(*columns[0 if file or source else 1 :], strict=True)

    if file:
        writing.write_tsv(file, rows())
    else:
        writing.write_aligned([source, *targets] if source else targets, rows())


def export_translation(db: Database, translation: Result, file: Path) -> None:
    writing.write_aligned([file], ([text] for text in translations.texts(db, translation)))


def export_report(db: Database, numbers: Sequence[int], folder: Path | None) -> Path:
    if not numbers:
        raise UsageError("Give the number of a run. See `copylab runs list`.")
    upkeep.mark_dead_runs(db)
    reported = []
    for run in (runs.numbered(db, number) for number in dict.fromkeys(numbers)):
        file = db.folder.summary(run.run)
        summary = (
            json.loads(file.read_bytes()) if run.status == "finished" and file.exists() else None
        )
        points = [(point.name, point.step, point.value) for point in runs.points(db, run.run)]
        reported.append(catalogue.Reported(run, summary, points))
    folder = folder or Path(
        f"report-{numbers[0]}" + (f"-{numbers[-1]}" if len(reported) > 1 else "")
    )
    return files.write_report(catalogue.of_runs(reported), folder)
