"""The word aligner's error rate against gold links, with the lexicon of one of a lab's corpora.

python benchmarks/aligner.py LAB CORPUS gold.en gold.de gold.talp --reversed

Gold links count from 1: `i-j` is sure, and `ipj` is possible.
"""

import argparse
import re
from pathlib import Path

from copylab import Lab
from copylab.store import lexicons
from copylab.store.database import Database
from copylab.text.linking import link


def error_rate(lexicon, sources, targets, gold, reverse):
    """Och and Ney's alignment error rate, with precision and recall."""
    made, sure, possible = set(), set(), set()
    for line, (source, target, links) in enumerate(zip(sources, targets, gold, strict=True)):
        for i, linked in enumerate(link(source.split(), target.split(), lexicon)):
            made |= {(line, j + 1, i + 1) if reverse else (line, i + 1, j + 1) for j in linked}
        for i, kind, j in re.findall(r"(\d+)([-p])(\d+)", links):
            (sure if kind == "-" else possible).add((line, int(i), int(j)))
    found, allowed = len(made & sure), len(made & (sure | possible))
    return 1 - (found + allowed) / (len(made) + len(sure)), allowed / len(made), found / len(sure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("files", type=Path, nargs=3, help="source, target and gold links")
    parser.add_argument("--reversed", action="store_true", help="the links name the target first")
    arguments = parser.parse_args()
    with Lab(arguments.lab) as lab:
        lexicon = lexicons.read(Database(lab.path), lab.corpus.align(arguments.corpus))
    texts = [path.read_text(encoding="utf-8").splitlines() for path in arguments.files]
    figures = error_rate(lexicon, *texts, arguments.reversed)
    print("error rate {:.1%}, precision {:.1%}, recall {:.1%}".format(*figures))


if __name__ == "__main__":
    main()
