"""The phrase and reordering tables, from aligned text.

These are steps 5 to 7 of train-model.perl, which would carry on after a program had failed.
"""

import os
from pathlib import Path

from xopen import xopen

from copylab.errors import LabError
from copylab.runtime.stages import Stages
from copylab.runtime.work import Progress
from copylab.systems.moses import programs

ALIGNMENT, REORDERING = "grow-diag-final-and", "wbe-msd-bidirectional-fe"
PHRASES, ORIENTATIONS = "phrase-table.gz", f"reordering-table.{REORDERING}.gz"

_PHRASE_WORDS, _SMOOTHING = 7, 0.5


def _rows(path: Path) -> int:
    with xopen(path, "rb", threads=0) as file:
        return sum(1 for _ in file)


def make(stages: Stages, pairs: int, log: Path, progress: Progress) -> int:
    """Write both tables in train-model.perl's folder `model`, and count the phrase pairs."""
    model, aligned = stages.folder / "model", f"aligned.{ALIGNMENT}"

    def run(name: str, *arguments: object) -> None:
        programs.run(name, arguments, log, cwd=model, env=os.environ | {"LC_ALL": "C"})

    def sort(name: str) -> str:
        """Not in place, where a kill would lose rows."""
        run("sort", "-T", ".", "-o", "sorted", name)
        (model / "sorted").rename(model / name)
        return name

    def extract() -> None:
        if _rows(model / aligned) != pairs:
            raise LabError(f"Word alignment lost pairs on the way. Its log is {log}")
        progress("Extracting phrases", 0, None)
        text = "../train.target", "../train.source", aligned
        run("extract", *text, "pairs", _PHRASE_WORDS, "orientation", "--model", "wbe-msd")

    def score() -> int:
        progress("Scoring phrases", 0, None)
        run("score", sort("pairs"), "lex.f2e", "forward", "--GoodTuring")
        run("score", sort("pairs.inv"), "lex.e2f", "backward", "--Inverse")
        run("consolidate", "forward", sort("backward"), PHRASES, "--GoodTuring", "forward.coc")
        return _rows(model / PHRASES)

    def learn_reordering() -> None:
        progress("Learning the reordering model", 0, None)
        kind = "--model", f"wbe msd {REORDERING}"
        run("lexical-reordering-score", sort("pairs.o"), _SMOOTHING, "reordering-table.", *kind)
        if not 0 < phrase_pairs == _rows(model / ORIENTATIONS):
            raise LabError(
                f"Moses's tables are incomplete. If the disk was full, delete {stages.folder} and "
                f"train again. Its log is {log}"
            )

    stages.once("phrase extraction", extract)
    phrase_pairs = stages.once("phrase table", score)
    stages.once("reordering model", learn_reordering)
    return phrase_pairs
