"""The phrase and reordering tables, from aligned text.

These are steps 5 to 7 of train-model.perl, which would carry on after a program had failed.
"""

import os
from pathlib import Path

from xopen import xopen

from copylab.errors import LabError
from copylab.runtime.work import Progress
from copylab.systems.interface import Resources
from copylab.systems.moses import programs

ALIGNMENT, REORDERING = "grow-diag-final-and", "wbe-msd-bidirectional-fe"
PHRASES, ORIENTATIONS = "phrase-table.gz", f"reordering-table.{REORDERING}.gz"

_PHRASE_WORDS, _SMOOTHING = 7, 0.5


def _rows(path: Path) -> int:
    with xopen(path, "rb", threads=0) as file:
        return sum(1 for _ in file)


def make(model: Path, pairs: int, resources: Resources, progress: Progress) -> int:
    """Write both tables in train-model.perl's folder `model`, and count the phrase pairs."""
    log, aligned = resources.log, f"aligned.{ALIGNMENT}"

    def run(name: str, *arguments: object) -> None:
        programs.run(name, arguments, log, cwd=model, env=os.environ | {"LC_ALL": "C"})

    def sort(name: str) -> str:
        run("sort", "-T", ".", "-o", name, name)
        return name

    if _rows(model / aligned) != pairs:
        raise LabError(f"Word alignment lost pairs on the way. Its log is {log}")
    progress("Extracting phrases", 0, None)
    text = "../train.target", "../train.source", aligned
    run("extract", *text, "pairs", _PHRASE_WORDS, "orientation", "--model", "wbe-msd")
    progress("Scoring phrases", 0, None)
    run("score", sort("pairs"), "lex.f2e", "forward", "--GoodTuring")
    run("score", sort("pairs.inv"), "lex.e2f", "backward", "--Inverse")
    run("consolidate", "forward", sort("backward"), PHRASES, "--GoodTuring", "forward.coc")
    progress("Learning the reordering model", 0, None)
    kind = "--model", f"wbe msd {REORDERING}"
    run("lexical-reordering-score", sort("pairs.o"), _SMOOTHING, "reordering-table.", *kind)
    phrase_pairs = _rows(model / PHRASES)
    if not 0 < phrase_pairs == _rows(model / ORIENTATIONS):
        raise LabError(f"Moses's tables are incomplete. Is the disk full? Its log is {log}")
    return phrase_pairs
