"""`copies label`, stored, as a ratio to a plain Python loop that only counts.

python benchmarks/labelling.py LAB CORPUS

The loop gets its tokens in memory. Start-up is left out by labelling once before the clock starts.
It works on a copy of the lab's database.
"""

import argparse
import gc
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from copylab import Lab
from copylab.store import corpora
from copylab.store.database import Database


def plain_labels(pairs):
    labels = []
    for pair in pairs:
        source, target = map(Counter, pair)
        labels.append([[len(t) >= 3 and source[t] == target[t] for t in side] for side in pair])
    return labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path)
    parser.add_argument("corpus")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(arguments.lab / "lab.duckdb", folder)
        lab = Lab(folder, tracking=False)
        lab.copies.label(arguments.corpus, min_characters=4)
        started = time.perf_counter()
        labels = lab.copies.label(arguments.corpus)
        ours = time.perf_counter() - started
        assert not labels.reused
        pairs = [
            (source.tokens, target.tokens)
            for batch in corpora.pairs(Database(lab.path), lab.corpus.show(arguments.corpus))
            for source, target in zip(batch.source.segments(), batch.target.segments(), strict=True)
        ]
    gc.disable()  # which would spend longer on these lists than the loop does
    started = time.perf_counter()
    expected = plain_labels(pairs)
    theirs = time.perf_counter() - started
    assert sum(sum(source) for source, _ in expected) == labels.summary["source"]["copied"]
    print(f"{len(pairs):,} pairs: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
