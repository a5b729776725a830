"""Writing corpora, translations and reports to files. These are not runs."""

from collections.abc import Iterator, Sequence
from itertools import starmap, zip_longest
from pathlib import Path

from copylab.corpus import writing
from copylab.corpus.records import Record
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
    kind: str | None,
) -> None:
    if (file is not None) == bool(source or targets):
        raise UsageError("Give either one FILE, or --source and --target files.")
    if kind and not file:
        raise UsageError("--format is for one FILE.")
    if len(targets) > corpus.summary["references"]:
        held = counted(corpus.summary["references"], "target")
        raise LabError(f"{corpus.name!r} has {held} a line, too few for the --target files.")

    def records() -> Iterator[Record]:
        for batch in tracked(corpora.pairs(db, corpus), progress, "Exporting", corpus.lines):
            columns = batch.columns
            if tokenized:
                tokens = [[" ".join(line.tokens) for line in s.segments()] for s in batch.sides]
                columns[: len(tokens)] = tokens
            rows = zip(*columns[0 if file or source else 1 :], strict=True)
            yield from starmap(Record, zip_longest(rows, batch.documents))

    if file:
        languages = corpus.langs.split("-")[: 1 + corpus.summary["references"]]
        writing.write_file(file, kind, records(), languages)
    else:
        writing.write_aligned(
            [source, *targets] if source else targets, (r.texts for r in records())
        )


def export_translation(db: Database, translation: Result, file: Path) -> None:
    writing.write_aligned([file], ([text] for text in translations.texts(db, translation)))


def export_report(db: Database, numbers: Sequence[int], folder: Path | None) -> Path:
    if not numbers:
        raise UsageError("Give the number of a run. See `copylab runs list`.")
    upkeep.mark_dead_runs(db)
    every = {run.run: run for run in runs.every(db)}
    wanted = [runs.numbered(db, number) for number in dict.fromkeys(numbers)]
    # An experiment brings the findings of its steps.
    steps = [
        step
        for run in wanted
        if run.step == "run"
        for step in (runs.summary(db, run) or {}).get("steps", ())
    ]
    members = [every[step["run"]] for step in steps if step["run"]]
    reported = []
    for run in {
        r.run: r for r in wanted + [m for m in members if catalogue.has_findings(m.step)]
    }.values():
        points = [(point.name, point.step, point.value) for point in runs.points(db, run.run)]
        reported.append(catalogue.Reported(run, runs.summary(db, run), points))
    folder = folder or Path(f"report-{numbers[0]}" + (f"-{numbers[-1]}" if len(wanted) > 1 else ""))
    return files.write_report(catalogue.of_runs(reported), folder)
