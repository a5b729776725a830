"""The lab's tokeniser on one core, as a ratio to sacremoses on the same spliced sentences.

python benchmarks/tokenizing.py DATA [--lines 500000]

Splicing repeats words, so it is timed on the real sentences that were spliced too.
"""

import argparse
import time
import unicodedata
from pathlib import Path

from sacremoses import MosesTokenizer
from spliced import halves, spliced

from copylab.text.moses import Moses


def timed(tokenize, lines):
    started = time.process_time()
    tokens = [" ".join(tokenize(unicodedata.normalize("NFC", line))) for line in lines]
    return time.process_time() - started, tokens


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lines", type=int, default=500_000)
    arguments, moses = parser.parse_args(), MosesTokenizer("en")
    for kind, lines in (
        ("spliced", list(spliced(arguments.data, "en", arguments.lines))),
        ("real", [" ".join(pair) for pair in halves(arguments.data, "en", str.split)]),
    ):
        theirs, expected = timed(lambda line: moses.tokenize(line, escape=False), lines)
        ours, tokens = timed(Moses("en").tokens, lines)
        assert tokens == expected
        times = f"{ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times"
        print(f"{len(lines):,} {kind} sentences: {times}")


if __name__ == "__main__":
    main()
