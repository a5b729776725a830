"""A training text's coverage of a test set, as more and more of its lines are taken."""

from copylab.pairs import SideName
from copylab.ragged import Ragged
from copylab.reading import Growth
from copylab.records import COVERAGE_ORDER, Result
from copylab.selection import coverage
from copylab.selection.ngrams import Ngrams
from copylab.steps.checks import require_fit
from copylab.store import corpora
from copylab.store.database import Database
from copylab.work import Progress, tracked

_POINTS = 100


def growth(db: Database, train: Result, test: Result, progress: Progress) -> Growth:
    steps = range(1, _POINTS + 1)
    sizes = sorted({-(-train.lines * step // _POINTS) for step in steps})
    test_words, train_words = (corpora.vocabulary(db, corpus) for corpus in (test, train))
    curves = {}
    for side, train_side in coverage_sides(train, test).items():
        text = Ragged.concatenate(corpora.token_ids(db, test, side))
        batches = corpora.token_ids(db, train, train_side)
        curves[coverage.NAMES[side].upper()] = coverage.grow(
            Ngrams(text, test_words, COVERAGE_ORDER),
            tracked(batches, progress, f"Matching {side} n-grams", train.lines),
            train_words,
            sizes,
        )
    words = next(iter(curves.values()))[0]
    return Growth(sizes, words, {name: shares for name, (_, shares) in curves.items()})


def coverage_sides(train: Result, test: Result) -> dict[SideName, SideName]:
    """For each side of the test set, the side of the training text that is in its language."""
    has_target = test.summary["references"] > 0
    if has_target and train.langs == test.target_language != test.source_language:
        return {"target": "source"}
    require_fit(test, train)
    if has_target and train.summary["references"]:
        return {"source": "source", "target": "target"}
    return {"source": "source"}
